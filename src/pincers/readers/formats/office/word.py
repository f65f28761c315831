"""Mends a .docx for the converter: raised text, symbols, clause numbers, comments and page headers."""

import re
from html import escape, unescape

from pincers.readers.formats.office import marks
from pincers.readers.formats.office.package import Package, attribute, elements, words
from pincers.readers.symbols import signs_of

_RUN, _STYLE, _COMMENT = elements("w:r"), elements("w:style"), elements("w:comment")
_TEXT = re.compile(r"(<w:t(?: [^<>]*+)?>)([^<]++)")
_SYMBOL = re.compile(r"<w:sym [^<>]*+>")
_SHIFTS = {"superscript": marks.RAISED, "subscript": marks.LOWERED}
_SIGNS_OF_WORK = ("vertAlign", "w:position", "rStyle", "Symbol", "dings", "<w:sym ")
_FIELD = re.compile(r"<w:instrText[^<>]*+>[^<]*+|<w:delText[^<>]*+>[^<]*+")


def mend_word(package: Package) -> list[str]:
    styles = package.read("word/styles.xml") if _needs_styles(package) else ""
    shifts = {
        attribute(style, "w:styleId"): shift
        for style in (_STYLE.findall(styles) if "vertAlign" in styles else ())
        if (shift := _value(style, "vertAlign"))
    }
    comments = {
        attribute(note, "w:id"): marks.comment(attribute(note, "w:author"), _visible(note))
        for note in _COMMENT.findall(package.read("word/comments.xml"))
    }

    def mend(xml: str) -> str:
        if any(sign in xml for sign in _SIGNS_OF_WORK):
            xml = _RUN.sub(lambda run: _mend_run(run[0], shifts), xml)
        if not comments:
            return xml
        return re.sub(
            r"<w:commentReference [^<>]*+>", lambda at: _text(comments.get(attribute(at[0], "w:id"), "")), xml
        )

    package.rewrite(r"word/(?:document\d?|\w+notes)\.xml", mend)
    if "<w:ilvl " in styles:
        package.rewrite(r"word/document\d?\.xml", lambda xml: _with_levels(xml, styles))
    if banners := _banners(package):
        package.rewrite(
            r"word/document\d?\.xml", lambda xml: xml.replace("<w:body>", "<w:body>" + banners, 1)
        )
    return []


def _needs_styles(package: Package) -> bool:
    return any("Style " in package.read(name) for name in package.names(r"word/document\d?\.xml"))


def _value(xml: str, element: str) -> str:
    start = xml.find(f"<w:{element} ")
    return "" if start < 0 else attribute(xml[start : xml.find(">", start)], "w:val")


def _text(text: str) -> str:
    return f'<w:t xml:space="preserve">{text}</w:t>'


def _visible(xml: str) -> str:
    return words(_FIELD.sub("", xml))


def _mend_run(run: str, shifts: dict[str, str]) -> str:
    if "<w:sym " in run:
        run = _SYMBOL.sub(_symbol, run)
    elif ("Symbol" in run or "dings" in run) and (signs := signs_of(attribute(run, "w:ascii"))):
        run = _TEXT.sub(lambda text: text[1] + escape(unescape(text[2]).translate(signs)), run)
    shift = _SHIFTS.get(_value(run, "vertAlign") or shifts.get(_value(run, "rStyle"), ""))
    # Whole lines are also moved by a few points, to centre them, so only a short run counts.
    if (rise := _value(run, "position")).isdecimal() and int(rise) > 3 and len(words(run)) < 5:
        shift = marks.RAISED
    if shift:
        run = _TEXT.sub(lambda text: text[1] + marks.enclosed(text[2], shift), run)
    return run


def _symbol(tag: re.Match[str]) -> str:
    code = int(attribute(tag[0], "w:char") or "FFFD", 16)
    signs = signs_of(attribute(tag[0], "w:font")) or {}
    return _text(escape(signs.get(code | 0xF000 if code < 0x100 else code, chr(code))))


def _with_levels(xml: str, styles: str) -> str:
    """Gives each paragraph the list and level that its style names, where the converter looks for them."""
    found = {attribute(style, "w:styleId"): style for style in _STYLE.findall(styles)}

    def inherited(name: str, element: str) -> str:
        for _ in range(10):
            style = found.get(name, "")
            if (value := _value(style, element)) or not style:
                return value
            name = _value(style, "basedOn")
        return ""

    numbering = {
        name: f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
        for name in set(re.findall(r'<w:pStyle w:val="([^"]*+)"', xml))
        if (level := inherited(name, "ilvl")) and (list_id := inherited(name, "numId"))
    }

    def complete(match: re.Match[str]) -> str:
        is_numbered = "<w:numPr" in match[3]
        return match[0] if is_numbered else match[1] + numbering.get(match[2], "") + match[3]

    return (
        re.sub(r'(<w:pStyle w:val="([^"]*+)" ?/>)((?:[^<]++|<(?!/?w:pPr|w:pStyle))*+)', complete, xml)
        if numbering
        else xml
    )


def _banners(package: Package) -> str:
    """Each page header and footer once, without its page number: it can say "Draft" or give a date."""
    asides = {}
    for name in sorted(package.names(r"word/(?:header|footer)\d*\.xml"), key=lambda name: "footer" in name):
        paragraphs = elements("w:p").findall(package.read(name))
        texts = [
            _without_page_number(_visible(xml)) if "PAGE" in xml else _visible(xml) for xml in paragraphs
        ]
        if text := " ".join(dict.fromkeys(filter(None, texts))):
            asides[text] = marks.enclosed(f"Page {name[5:11]}: {text}", marks.ASIDE)
    return "".join(f"<w:p><w:r>{_text(aside)}</w:r></w:p>" for aside in asides.values())


def _without_page_number(text: str) -> str:
    number = r"(?:第|共|Page|Seite|of|von)? ?\b\d{1,3}\b ?页?|[第共] ?\d+ ?页|Page\b"
    edge = rf"(?:(?:{number})[ /|–—,，-]*+)++"
    return re.sub(rf"^[ –—-]*{edge}|(?<!\S){edge}$", "", text[:1000]).strip(" |–—-")
