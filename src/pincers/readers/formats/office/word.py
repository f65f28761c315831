"""Mends a .docx for the converter: hidden and raised text, symbols, clause numbers, comments and headers."""

import re
from collections.abc import Iterator
from html import escape, unescape

from pincers.readers.formats.office import marks
from pincers.readers.formats.office.comments import Piece, after_words, xml_text
from pincers.readers.formats.office.package import Package, attribute, elements, words
from pincers.readers.formats.office.word_hidden import HiddenText
from pincers.readers.formats.office.word_styles import Styles, value_of
from pincers.readers.symbols import signs_of

_RUN, _COMMENT = elements("w:r"), elements("w:comment")
_REFERENCE = re.compile(r"<w:commentReference [^<>]*+>")
_PIECE = re.compile(
    r"(?P<former><w:rPrChange[^<>]*+>\s*+)?(?P<format><w:rPr>(?:[^<]++|<(?!/?w:rPr))*+)"
    r"|(?P<open><w:t(?: [^<>]*+)?(?<!/)>)(?P<text>[^<]*+)|</?(?P<name>[\w:]++)[^<>]*+>|[^<]++|<"
)
# Elements that can stand inside a word. Any other may be dropped, and a comment must not move into it.
_WITHIN_WORDS = re.compile(
    r"w:(?:[rt]|rPr|rPrChange|ins|del|delText|hyperlink|smartTag|proofErr|lastRenderedPageBreak"
    r"|\w+Hyphen|(?:bookmark|commentRange)(?:Start|End))"
)
_MOST_FORMAT = 4000
_STYLED = re.compile(r'(<w:pStyle w:val="([^"]*+)" ?/>)((?:[^<]++|<(?!/?w:pPr|w:pStyle))*+)')
_TEXT = re.compile(r"(<w:t(?: [^<>]*+)?>)([^<]++)")
_SYMBOL = re.compile(r"<w:sym [^<>]*+>")
_SHIFTS = {"superscript": marks.RAISED, "subscript": marks.LOWERED}
_SIGNS_OF_WORK = ("vertAlign", "w:position", "rStyle", "Symbol", "dings", "<w:sym ")
_FIELD = re.compile(r"<w:instrText[^<>]*+>[^<]*+|<w:delText[^<>]*+>[^<]*+")
_PAGES = r"\s*+(?:NUM|SECTION)?PAGES?\b"
_PAGE_FIELD = re.compile(
    rf'<w:instrText[^<>]*+>{_PAGES}.{{0,4000}}?w:fldCharType="end"[^<>]*+>'
    rf'|<w:fldSimple [^<>]*?w:instr="{_PAGES}[^<>]*+(?:(?<=/)>|>.{{0,4000}}?</w:fldSimple>)',
    re.DOTALL,
)
_NUMBER = "\0"
_PAGE_LABEL = re.compile(
    rf"(?:[/,，] ?)?(?:[第共]|\b(?:Page|Seite|of|von))? ?{_NUMBER}(?: ?页)?"
    r"(?: ?(?:/|of|von|共) ?\d++(?: ?页)?)?",
    re.IGNORECASE,
)


def mend_word(package: Package) -> list[str]:
    definitions = package.read("word/styles.xml")
    styles, hidden = Styles(definitions), HiddenText(definitions)
    hidden.remove_from(package)
    comments = {
        attribute(note, "w:id"): marks.comment(attribute(note, "w:author"), _visible(note))
        for note in _COMMENT.findall(package.read("word/comments.xml"))
    }

    def mend(xml: str) -> str:
        if comments:
            xml = "</w:p>".join(
                after_words(_pieces(part)) if "<w:commentReference " in part else part
                for part in xml.split("</w:p>")
            )
        if any(sign in xml for sign in _SIGNS_OF_WORK):
            xml = _RUN.sub(lambda run: _mend_run(run[0], styles), xml)
        if comments:
            xml = _REFERENCE.sub(lambda at: _text(comments.get(attribute(at[0], "w:id"), "")), xml)
        return _with_levels(xml, styles).replace("<w:body>", "<w:body>" + _banners(package), 1)

    package.rewrite(r"word/(?:document\d?|\w+notes)\.xml", mend)
    return [marks.HIDDEN_TEXT] * hidden.was_found


def _text(text: str) -> str:
    return f'<w:t xml:space="preserve">{text}</w:t>'


def _visible(xml: str) -> str:
    return words(_FIELD.sub("", xml))


def _pieces(xml: str) -> Iterator[Piece]:
    """A comment that moves gets a run of its own, so the run that it lands in is opened again after it."""
    leave, resume = "</w:r><w:r>", "</w:r><w:r>"
    for piece in _PIECE.finditer(xml):
        name = piece["name"]
        if name == "w:r":
            resume = leave
        elif piece["format"] and not piece["former"] and len(piece[0]) < _MOST_FORMAT:
            resume = f"{leave}{piece[0]}</w:rPr>"
        if piece["open"]:
            yield Piece(piece["open"])
            yield from xml_text(piece["text"], (f"</w:t>{leave}", f'{resume}<w:t xml:space="preserve">'))
        elif name == "w:commentReference" and piece[0].endswith("/>"):
            yield Piece(piece[0], None)
        elif name == "w:sym" and piece[0].endswith("/>"):
            yield Piece(piece[0], "x", (leave, resume))
        else:
            yield Piece(piece[0], " " if name and not _WITHIN_WORDS.fullmatch(name) else "")


def _mend_run(run: str, styles: Styles) -> str:
    if "<w:sym " in run:
        run = _SYMBOL.sub(_symbol, run)
    elif ("Symbol" in run or "dings" in run) and (signs := signs_of(attribute(run, "w:ascii"))):
        run = _TEXT.sub(lambda text: text[1] + escape(unescape(text[2]).translate(signs)), run)
    shift = _SHIFTS.get(value_of(run, "vertAlign") or styles.value(value_of(run, "rStyle"), "vertAlign"))
    # Whole lines are also moved by a few points, to centre them, so only a short run counts.
    if (rise := value_of(run, "position")).isdecimal() and int(rise) > 3 and len(words(run)) < 5:
        shift = marks.RAISED
    if shift:
        run = _TEXT.sub(lambda text: text[1] + marks.enclosed(text[2], shift), run)
    return run


def _symbol(tag: re.Match[str]) -> str:
    code = int(attribute(tag[0], "w:char") or "FFFD", 16)
    signs = signs_of(attribute(tag[0], "w:font")) or {}
    return _text(escape(signs.get(code | 0xF000 if code < 0x100 else code, chr(code))))


def _with_levels(xml: str, styles: Styles) -> str:
    """Gives each paragraph the list and level that its style names, where the converter looks for them."""
    numbering = {
        name: f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
        for name in set(re.findall(r'<w:pStyle w:val="([^"]*+)"', xml))
        if (level := styles.value(name, "ilvl")) and (list_id := styles.value(name, "numId"))
    }

    def complete(match: re.Match[str]) -> str:
        return match[0] if "<w:numPr" in match[3] else match[1] + numbering.get(match[2], "") + match[3]

    return _STYLED.sub(complete, xml) if numbering else xml


def _banners(package: Package) -> str:
    """Each page header and footer once, without its page number: it can say "Draft" or give a date."""
    asides = {}
    for name in sorted(package.names(r"word/(?:header|footer)\d*\.xml"), key=lambda name: "footer" in name):
        paragraphs = elements("w:p").findall(package.read(name))
        texts = map(_without_page_number, paragraphs)
        if text := " ".join(dict.fromkeys(filter(None, texts))):
            asides[text] = marks.enclosed(f"Page {name[5:11]}: {text}", marks.ASIDE)
    return "".join(f"<w:p><w:r>{_text(aside)}</w:r></w:p>" for aside in asides.values())


def _without_page_number(xml: str) -> str:
    """The text of a paragraph. Only its fields count as page numbers, so "Rev 3" keeps its own."""
    text = _visible(_PAGE_FIELD.sub(_NUMBER, xml))
    return " ".join(_PAGE_LABEL.sub(" ", text).split()).strip(" |–—-") if _NUMBER in text else text
