"""Mends OpenDocument files for the converter: raised text, symbols, comments, slides and clause numbers."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from html import escape, unescape

from pincers.readers.formats.office import marks
from pincers.readers.formats.office.clauses import number_clauses
from pincers.readers.formats.office.comments import Piece, after_words, xml_text
from pincers.readers.formats.office.package import Package, attribute, elements, words
from pincers.readers.formats.office.sheets import sheet_warnings
from pincers.readers.symbols import Table, signs_of

_STYLE, _NOTE, _TABLE = elements("style:style"), elements("office:annotation"), elements("table:table")
_SPAN_PART = re.compile(
    r"(<text:span\b[^<>]*+(?<!/)>|</text:span>|<text:note\b[^<>]*+>|</text:note>)|<[^<>]*+>|([^<]++)"
)
_ABOUT_NOTE = re.compile(r"<((?:dc|meta|loext|text):(?:creator|date|sender)[\w-]*+)>([^<]*+)</\1>")
_PIECE = re.compile(r"(\ufdd4[^\ufdd4\ufdd5]*+\ufdd5)|([^<\ufdd4]++)|<[^<>]*+>|.")
_WITHIN_WORDS = re.compile(r"</?(?:office:annotation-end|text:(?:span|a|bookmark|soft-page-break|change))\b")
_PAGE_NUMBER = re.compile(r"<text:page-number>&lt;[^<]*+</text:page-number>")


def mend_opendocument(package: Package) -> list[str]:
    shared = package.read("styles.xml")
    hidden: list[str] = []

    def mend(xml: str) -> str:
        styles = shared + xml.partition("<office:body>")[0]
        by_name = {attribute(style, "style:name"): style for style in _STYLE.findall(styles)}
        xml = _with_shifts(xml, by_name)
        if "<office:annotation" in xml and "<office:text" in xml:
            xml = "</text:p>".join(
                after_words(_pieces(part)) if marks.ASIDE[0] in part else part
                for part in _NOTE.sub(_comment, xml).split("</text:p>")
            )
        if "<office:presentation" in xml:
            xml = _with_slides(_PAGE_NUMBER.sub("", xml))
        if 'table:display="false"' in styles:
            xml = _TABLE.sub(lambda table: _if_shown(table[0], by_name, hidden), xml)
        return number_clauses(xml, styles) if "<office:text" in xml else xml

    package.change("content.xml", mend)
    return sheet_warnings(Counter(), hidden)


def _comment(note: re.Match[str]) -> str:
    about = dict(_ABOUT_NOTE.findall(note[0]))
    return marks.comment(about.get("dc:creator", ""), words(_ABOUT_NOTE.sub("", note[0])))


def _pieces(xml: str) -> Iterator[Piece]:
    for piece in _PIECE.finditer(xml):
        if piece[2]:
            yield from xml_text(piece[2])
        else:
            text = None if piece[1] else "" if _WITHIN_WORDS.match(piece[0]) else " "
            yield Piece(piece[0], text, ends_format=piece[0] in ("</text:span>", "</text:a>"))


def _with_slides(xml: str) -> str:
    numbers = itertools.count(1)
    frame = '<draw:frame presentation:class="title"><draw:text-box><text:p>{}</text:p>'
    frame += "</draw:text-box></draw:frame>"

    def mark(page: re.Match[str]) -> str:
        return f"{page[1]}>" + frame.format(f"{marks.SLIDE}{next(numbers)}") + "</draw:page>" * bool(page[2])

    return re.sub(r"(<draw:page(?: [^<>]*?)?)(/?)>", mark, xml)


def _if_shown(table: str, styles: dict[str, str], hidden: list[str]) -> str:
    if 'table:display="false"' not in styles.get(attribute(table, "table:style-name"), ""):
        return table
    hidden.append(unescape(attribute(table, "table:name")))
    return ""


def _with_shifts(xml: str, styles: dict[str, str]) -> str:
    """Marks the text of spans that are raised or lowered, and spells out that of symbol fonts."""
    shifts = {name: shift for name, style in styles.items() if (shift := _shift(style, styles))}
    fonts = {name: signs for name, style in styles.items() if (signs := _signs(style))}
    if not set(re.findall(r'<text:span text:style-name="([^"]*+)"', xml)) & {*shifts, *fonts}:
        return xml
    open_spans = [""]

    def mend(part: re.Match[str]) -> str:
        if tag := part[1]:
            if not tag.startswith("</"):
                name = attribute(tag, "text:style-name")
                # A footnote's own text is not raised with its mark.
                is_plain = name not in shifts and name not in fonts and tag.startswith("<text:span")
                open_spans.append(open_spans[-1] if is_plain else name)
            elif len(open_spans) > 1:
                open_spans.pop()
        elif part[2] and (name := open_spans[-1]):
            text = escape(unescape(part[2]).translate(fonts[name])) if name in fonts else part[2]
            return marks.enclosed(text, shifts.get(name))
        return part[0]

    return _SPAN_PART.sub(mend, xml)


def _signs(style: str) -> Table | None:
    """A font that is declared twice has a digit after its name."""
    return signs_of(re.sub(r"(?<=[a-z])\d$", "", attribute(style, "style:font-name")))


def _shift(style: str, styles: dict[str, str]) -> marks.Pair | None:
    parent = styles.get(attribute(style, "style:parent-style-name"), "")
    position = (
        attribute(style, "style:text-position") or attribute(parent, "style:text-position")
    ).partition(" ")[0]
    if not position.strip("0.%"):
        return None
    return marks.LOWERED if position.startswith(("sub", "-")) else marks.RAISED
