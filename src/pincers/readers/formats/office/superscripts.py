"""Raised text in Office Open XML and EPUB, which anydoc would join to its number: 10² as 102."""

import io
import re
import zipfile
from contextlib import suppress

_TEXT_PART = re.compile(r"word/(?:document|\w+notes)\.xml|ppt/slides/[^/]+|xl/sharedStrings\.xml|.*\.x?html?")
_RAISED_RUN = re.compile(
    rb'("superscript"|baseline="[1-9])'
    rb"((?:(?!</(?:\w:)?[rp]>|</w:pPr>).){0,600}?<(?:\w:)?t(?: [^<>]*)?>)([^<]+)"
)
_SUP_ELEMENT = re.compile(rb"(<sup)((?: [^<>]*)?>)((?:(?!</?sup).){1,600}(?=</sup>))")
# Noncharacters: no document holds them, and they pass through the conversion unescaped.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MOST_BYTES = 200_000_000


def mark_raised(body: bytes) -> bytes:
    """The file with marks around its raised text. Reporting damage is left to the converter."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(body)) as package:
        if sum(part.file_size for part in package.infolist()) > _MOST_BYTES:
            return body
        marked = {}
        for name in filter(_TEXT_PART.fullmatch, package.namelist()):
            xml = package.read(name)
            pattern = _RAISED_RUN if name.endswith(".xml") else _SUP_ELEMENT
            if any(sign in xml for sign in (b'"superscript"', b'baseline="', b"<sup")):
                marked[name] = pattern.sub(rf"\1\2{_OPEN}\3{_CLOSE}".encode(), xml)
        if marked:
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as copy:
                for name in package.namelist():
                    copy.writestr(name, marked.get(name) or package.read(name))
            return buffer.getvalue()
    return body


def marks_to_tags(markdown: str) -> str:
    return markdown.replace(_CLOSE + _OPEN, "").replace(_OPEN, "<sup>").replace(_CLOSE, "</sup>")
