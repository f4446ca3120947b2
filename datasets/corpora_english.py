"""One manual in English, Russian and Greek, as JSON lines.

The text is that of LibreOffice's help pages, from Debian's packages.
"""

import html
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from corpora_plain import Builder, packaged, write_jsonl

LANGUAGES = ("en-US", "ru", "el")
# The manual has a few megabytes. Copies of it make a job long enough that start-up does not decide.
TARGET_BYTES = 300_000_000
PARAGRAPH = re.compile(r"<(p|h[1-6])\b[^>]*>(.*?)</\1>", re.DOTALL)
TAG = re.compile(r"<[^>]*>")


def is_in_script(text: str, language: str) -> bool:
    """The translations have gaps, which are filled with English."""
    return text.isascii() if language == "en-US" else len(text.encode()) > 1.5 * len(text)


def pages(language: str) -> Iterator[tuple[str, str]]:
    root = packaged(f"libreoffice-help-{language.lower()}", f"usr/share/libreoffice/help/{language}")
    for path in sorted(root.rglob("*.html")):
        body = path.read_text("utf-8").partition('id="DisplayArea"')[2]
        paragraphs = (html.unescape(TAG.sub("", match[2])).strip() for match in PARAGRAPH.finditer(body))
        if text := " ".join(paragraph for paragraph in paragraphs if is_in_script(paragraph, language)):
            yield str(path.relative_to(root)), text


def write_copies(language: str, out: Path) -> None:
    once = list(pages(language))
    copies = TARGET_BYTES // sum(len(text.encode()) for _, text in once)
    write_jsonl(((f"{copy}/{name}", text) for copy in range(copies) for name, text in once), out)


BUILDERS: dict[str, Builder] = {
    f"manual-{language}.jsonl": partial(write_copies, language) for language in LANGUAGES
}
