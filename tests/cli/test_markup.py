"""Web pages and TREC files."""

import os
from collections import Counter
from html.entities import html5

import pytest
from helpers import TINY_PIECES, counted, invert, write

PAGES = {
    "<p>ant</p><p>b<b>e</b>e &lt;cow</p><script>dog</script>": "ant bee cow",
    "<title>ant <b></title>bee<br>cow<td>dog<img alt=no>eel<BLOCKQUOTE>fox": "ant b bee cow dog eel fox",
    "a<my-tag>n</my-tag><!-- no > no -->t b<wbr>e&shy;\xade c<script></script>ow": "ant bee cow",
    """<a title="no > no" href='no>' x=no'y>ant</a> <a x = "no>">bee""": "ant bee",
    "<!DOCTYPE no><?no?></ no><!-->ant <!--->bee <!-- no --!>cow <!-- no": "ant bee cow",
    "<script>if (a<b) x = '</p>no'</SCRIPT >ant<style>/* </no> */</style>": "ant",
    "<script><!-- write('<script>no</script>no') --></script>ant<script><!-- no </script> bee": "ant bee",
    "<script src=no />ant <title/><b>bee</b><script>no": "ant bee",
    "<template>no<template>no</template>no</template>ant<iframe>no</iframe><noscript>bee": "ant bee",
    "<textarea><b>&eacute;</textarea><xmp>&lt;</xmp><![CDATA[ant<i>]]><plaintext><u>": "b é lt ant i u",
    "<title>ant<p>b<b>e</b>e</html>cow <a href='no": "ant bee cow",
    "1 < 2 <3 AT&T &unknown; &#; caf&eacute &notit; ant&": "1 2 3 at t unknown café it ant",
    "&#97;&#x6E;&#X74 &#138;koda a&#0;b&#xD800;c&#99999999999999999999;d": "ant škoda a b c d",
}


def test_the_visible_words_of_a_page(upend, tmp_path):
    write(tmp_path, {f"in/{number}.html": page for number, page in enumerate(PAGES)})
    documents = invert(upend, "in")[0]
    assert {page: documents[f"{number}.html"] for number, page in enumerate(PAGES)} == counted(**PAGES)


def test_every_named_reference(upend):
    page = "".join(f"{number}&{name}|<p>" for number, name in enumerate(html5))
    text = "".join(f"{number}{value}| " for number, value in enumerate(html5.values())).replace("\xad", "")
    documents = invert(upend, "-", "--format", "html", "--analyzer", "whitespace", stdin=page.encode())[0]
    assert documents == {"stdin": Counter(word.decode() for word in text.encode().split())}


def test_a_page_opens_nothing(upend, tmp_path):
    os.mkfifo(tmp_path / "pipe")  # Opening it would wait for ever.
    page = '<!DOCTYPE html SYSTEM "pipe" [<!ENTITY x SYSTEM "pipe">]><p>&x;<iframe src="pipe"></iframe>'
    write(tmp_path, {"a.xhtml": page})
    assert invert(upend, "a.xhtml")[0] == {"a.xhtml": {"x": 1}}


def test_markup_that_never_closes_takes_linear_time(upend, tmp_path):
    openings = ["<title>", "<![CDATA[>", "<div>", "<template>", "<a b='", "<!--", "<script>", "&a"]
    files = {f"in/{n}.html": "ant " + opening * 300_000 for n, opening in enumerate(openings)}
    files |= {f"in/{n}.trec": f"<DOC>ant {opening * 300_000}</DOC>" for n, opening in enumerate(openings)}
    write(tmp_path, files)
    assert [terms["ant"] for terms in invert(upend, "in")[0].values()] == [1] * len(files)


LABELS = [
    ("ISO-8859-1", "cp1252", "œuvre"),
    ("us-ascii", "cp1252", "né"),
    ("latin2", "iso8859-2", "łódź"),
    ("iso-8859-9", "cp1254", "œğ"),
    ("tis-620", "cp874", "ไทย"),
    ("gb2312", "gb18030", "镕 𠀀"),
    ("big5", "cp950", "碁"),
    ("big5", "big5hkscs", "㗎"),
    ("Shift_JIS", "cp932", "髙"),
    ("euc-jp", "euc_jp", "語"),
    ("iso-2022-jp", "iso2022_jp", "語"),
    ("ks_c_5601-1987", "cp949", "똠"),
    ("x-mac-roman", "mac_roman", "né"),
    ("x-mac-cyrillic", "mac_cyrillic", "да"),
    ("utf-16", "utf-8", "né"),
    *((f"windows-{page}", f"cp{page}", "ant") for page in range(1250, 1259)),
    *((f"iso-8859-{part}", "ascii", "ant") for part in (3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16)),
    *((label, label, "да") for label in ("koi8-r", "koi8-u", "cp866", "windows-1251")),
]


def test_charset_labels_mean_what_they_do_in_browsers(upend, tmp_path):
    files = {f"{n}.html": f"<meta charset={row[0]}>{row[2]}".encode(row[1]) for n, row in enumerate(LABELS)}
    gaps = {"a.html": b"latin1>ant\x81", "b.html": b"big5>ant\xa1\xfe\xa2\x40", "c.html": b"gbk>ant\x80"}
    write(tmp_path, files | {name: b"<meta charset=%sbee" % page for name, page in gaps.items()})
    expected = {f"{n}.html": row[2] for n, row in enumerate(LABELS)} | dict.fromkeys(gaps, "ant bee")
    assert invert(upend, *expected, "--encoding", "UTF-16LE")[0] == counted(**expected)


def test_a_mark_beats_a_declaration_which_beats_the_option(upend, tmp_path):
    meta = "<meta charset='koi8-r'>"
    pages = [
        ("<meta content='text/html; Charset=\"koi8-r\"' HTTP-EQUIV=Content-Type>", "koi8-r"),
        ('<?xml version="1.0" encoding="koi8-r"?>', "koi8-r"),
        (f"<style>{' ' * 5000}</style><meta charset=unknown>{meta}", "koi8-r"),
        (meta, "utf-8-sig"),
        (meta, "utf-16"),
        (f"<!-- {meta} --><script>{meta}</script><meta name=x content='charset=koi8-r'>", "cp1251"),
        (f"<body>{' ' * 1024}{meta}", "cp1251"),
    ]
    files = {f"{n}.html": f"{page}да".encode(encoding) for n, (page, encoding) in enumerate(pages)}
    write(tmp_path, files)
    assert invert(upend, *files, "--encoding", "cp1251")[0] == {name: {"да": 1} for name in files}


def test_only_visible_text_must_be_valid(upend, tmp_path):
    files = {"a.html": b"<!-- \xa9 -->ant", "b.html": b"\nan\xe9t", "c.html": b"<meta charset=sjis>an\x81 t"}
    write(tmp_path, files)
    documents, said = invert(upend, *files, status=3)
    assert documents == {"a.html": {"ant": 1}}
    assert "b.html:2: not valid UTF-8 (byte 0xe9); name the file's encoding with --encoding" in said
    assert "c.html:1: not valid CP932, its declared charset" in said
    documents = invert(upend, *files, "--invalid-bytes", "separate")[0]
    assert documents["b.html"] == documents["c.html"] == {"an": 1, "t": 1}


def test_a_page_too_large_for_the_budget_names_the_memory_it_needs(upend, tmp_path):
    write(tmp_path, {"a.html": b"ant" + b" " * (33 << 20) + b"bee"})
    assert "needs --memory 265M" in upend("invert", "a.html", "--memory", "256M", status=1).stderr
    assert invert(upend, "a.html", "--memory", "265M")[0] == {"a.html": {"ant": 1, "bee": 1}}


TREC = b"""
<DOC><DOCNO>a</DOCNO><HL>ant</HL><TITLE><P>b<B>e</B>e</TITLE><F P=100>cow</F></DOC><!-- no -->
<doc id="b" title="no > no">x<y &amp; R&notes non&hyph;stop <!-- no --> z <!-- w
</doc >
<DOC>
<DOCOLDNO>old</DOCOLDNO><DOCNO>
c </DOCNO><DOCHDR>
http://example.org/no
HTTP/1.1 200 OK
Content-Type: text/html; charset=koi8-r
</DOCHDR>
<script>no\0</script><a onclick="no<no">\xc4\xc1</a></DOC>
<DOC><DOCNO>d</DOCNO><DOCHDR></DOCHDR><meta charset=latin1><X>n\xe9</X><Y>ant</Y></DOC>
<DOC>ant</DOC>
<DOC><DOCNO>x</DOCNO>no
<DOC>x</DOCNO>no</DOC>
no</DOC>
<DOC><DOCNO>e</DOCNO>\xd0\xb4</DOC>
<DOC><DOCNO>x</DOCNO>no
"""


@pytest.mark.parametrize("tuning", ["", TINY_PIECES])
def test_trec_documents(upend, tuning):
    documents, said = invert(upend, "-", stdin=TREC, status=3, tuning=tuning)
    expected = counted(a="ant bee cow", b="x y r notes non stop z w", c="old да", d="né ant", e="д")
    assert documents == expected | {"stdin:14": {"ant": 1}}
    for part in (
        ":15: the <DOC> has no",
        ":16: the document's <DOCNO>",
        ":17: text outside",
        ":19: the <DOC>",
    ):
        assert part in said
    assert "4 records rejected" in said


def test_trec_takes_the_option_where_a_page_declares_nothing(upend):
    trec = "<DOC><DOCNO>да</DOCNO>да</DOC>".encode("cp1251")
    trec += "<DOC><DOCNO>b</DOCNO><DOCHDR></DOCHDR><meta charset=koi8-r>да</DOC>".encode("koi8-r")
    assert invert(upend, "-", "--encoding", "cp1251", stdin=trec)[0] == counted(да="да", b="да")
    wide = "<DOC><DOCNO>b</DOCNO>да</DOC>".encode("utf-16-be")
    assert invert(upend, "-", "--encoding", "UTF-16BE", stdin=wide)[0] == counted(b="да")
