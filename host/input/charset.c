#include "input/charset.h"

#include "input/syntax.h"

/* Labels are in lower case, without their punctuation, and between spaces. */
static const struct {
    const char *encoding, *labels;
} charsets[] = {
    {"UTF-8", " utf8 unicode11utf8 unicode20utf8 xunicode20utf8 "},
    {"windows-1252", " iso88591 windows1252 usascii ascii latin1 l1 ansix341968 cp1252 xcp1252 cp819 ibm819 "
                     "csisolatin1 isoir100 iso885911987 xuserdefined "},
    {"windows-1250", " windows1250 cp1250 xcp1250 "},
    {"windows-1251", " windows1251 cp1251 xcp1251 "},
    {"windows-1253", " windows1253 cp1253 xcp1253 "},
    {"windows-1254", " windows1254 cp1254 xcp1254 iso88599 iso885991989 isoir148 latin5 l5 csisolatin5 "},
    {"windows-1255", " windows1255 cp1255 xcp1255 "},
    {"windows-1256", " windows1256 cp1256 xcp1256 "},
    {"windows-1257", " windows1257 cp1257 xcp1257 "},
    {"windows-1258", " windows1258 cp1258 xcp1258 "},
    {"windows-874", " windows874 dos874 tis620 iso885911 "},
    {"GB18030", " gb2312 gbk gb18030 xgbk gb231280 csgb2312 csiso58gb231280 isoir58 chinese "},
    {"BIG5-HKSCS", " big5 big5hkscs cnbig5 csbig5 xxbig5 "},
    {"CP932", " shiftjis sjis xsjis csshiftjis mskanji ms932 windows31j "},
    {"EUC-JP-MS", " eucjp xeucjp cseucpkdfmtjapanese "},
    {"ISO-2022-JP-3", " iso2022jp csiso2022jp "},
    {"CP949", " euckr cseuckr ksc5601 ksc56011987 ksc56011989 csksc56011987 isoir149 korean windows949 "},
    {"ISO-8859-2", " iso88592 iso885921987 isoir101 latin2 l2 csisolatin2 "},
    {"ISO-8859-3", " iso88593 iso885931988 isoir109 latin3 l3 csisolatin3 "},
    {"ISO-8859-4", " iso88594 iso885941988 isoir110 latin4 l4 csisolatin4 "},
    {"ISO-8859-5", " iso88595 iso885951988 isoir144 cyrillic csisolatincyrillic "},
    {"ISO-8859-6", " iso88596 iso88596e iso88596i iso885961987 isoir127 arabic asmo708 ecma114 csiso88596e "
                   "csiso88596i csisolatinarabic "},
    {"ISO-8859-7",
     " iso88597 iso885971987 isoir126 greek greek8 ecma118 elot928 suneugreek csisolatingreek "},
    {"ISO-8859-8", " iso88598 iso88598e iso88598i iso885981988 isoir138 hebrew visual logical csiso88598e "
                   "csiso88598i csisolatinhebrew "},
    {"ISO-8859-10", " iso885910 isoir157 latin6 l6 csisolatin6 "},
    {"ISO-8859-13", " iso885913 "},
    {"ISO-8859-14", " iso885914 "},
    {"ISO-8859-15", " iso885915 l9 csisolatin9 "},
    {"ISO-8859-16", " iso885916 "},
    {"KOI8-R", " koi8r koi8 koi cskoi8r "},
    {"KOI8-U", " koi8u koi8ru "},
    {"IBM866", " ibm866 cp866 866 csibm866 "},
    {"MACINTOSH", " macintosh mac xmacroman csmacintosh "},
    {"MAC-CYRILLIC", " xmaccyrillic xmacukrainian "},
    {"UTF-16LE", " utf16 utf16le unicode unicodefeff csunicode ucs2 iso10646ucs2 "},
    {"UTF-16BE", " utf16be unicodefffe "},
};

const char *charset_of_label(struct span label)
{
    char key[32] = " ";
    size_t size = 1;
    for (size_t i = 0; i < label.size && size < sizeof key - 2; i++)
        if (is_ascii_alphanumeric(label.data[i]))
            key[size++] = (char)(label.data[i] | 0x20);
    key[size] = ' ';
    for (size_t i = 0; i < COUNT_OF(charsets) && size > 1; i++)
        if (strstr(charsets[i].labels, key))
            return charsets[i].encoding;
    return NULL;
}

const char *charset_of_content_type(struct span value)
{
    for (struct span rest = value; rest.data;) {
        const struct span name = span_trim(span_split(&rest, '='));
        if (!rest.data || name.size < 7 || !span_equal_folded(span_after(name, name.size - 7), "charset"))
            continue;
        struct span label = span_trim(span_split(&rest, ';'));
        label = span_split(&label, ',');
        return charset_of_label(span_split(&label, ' '));
    }
    return NULL;
}
