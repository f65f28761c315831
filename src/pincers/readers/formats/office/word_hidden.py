"""Takes the hidden text out of a .docx, which the converter would show like any other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from pincers.readers.formats.office.package import Package, attribute, elements, spliced
from pincers.readers.formats.office.word_styles import Styles, value_of

_PARTS = r"word/(?:document\d?|\w+notes|comments|(?:header|footer)\d*)\.xml"
_KINDS = r"(?:w:p|[wm]:r|w:tbl)"
# An element's tag, and its own properties without those that a tracked change replaced.
_EDGE = re.compile(
    rf"</(?P<end>{_KINDS})>|<(?P<name>{_KINDS})(?: [^<>]*+)?(?<!/)>"
    rf"(?:[^<]++|<(?!/?{_KINDS}[ >]|/w:(?:p|r|tbl)Pr>|w:\w+Change|w:sdt))*+"
)
_STYLE_USED = re.compile(r'Style w:val="([^"]*+)"')
_BARE = re.compile(r"<w:vanish\s*+/?>")
_NOT_IN_FORCE = elements("w:tblStylePr"), elements("w:rPrChange")
_DEFAULT = re.compile(r'<w:style (?=[^<>]*?w:default="(?:1|true|on)")[^<>]*+>')
_CONTENT = re.compile(r"<[wm]:t(?: [^<>]*+)?>\s*+[^<]|<w:(?:sym|drawing|pict|object|\w+noteReference)\b")
# A field can begin in a hidden run and end in a visible one, and a comment is shown beside the text.
_STILL_NEEDED = re.compile(
    r"<w:(?:fldChar|commentReference) [^<>]*+>|<w:instrText[^<>]*+>[^<]*+</w:instrText>"
)
_NOTE_REFERENCE = re.compile(r"<w:(footnote|endnote)Reference [^<>]*+>")
_OFF = ("", "0", "false", "off")


@dataclass(slots=True)
class _Open:
    name: str
    start: int
    first_edit: int
    table_hides: bool = False
    styles_hide: bool = False
    """What the styles around a run come to."""
    is_hidden: bool = False
    """For a paragraph, that is said of its mark."""
    is_needed: bool = False


class HiddenText:
    def __init__(self, styles: str) -> None:
        self.was_found = False
        self._notes: set[tuple[str, str]] = set()
        styles = _with_values(styles) if "<w:vanish" in styles else ""
        for pattern in _NOT_IN_FORCE:
            styles = pattern.sub("", styles)
        self._has_styles = bool(styles)
        self._styles = Styles(styles)
        self._defaults = {
            attribute(tag, "w:type"): attribute(tag, "w:styleId") for tag in _DEFAULT.findall(styles)
        }
        self._is_default = value_of("".join(elements("w:rPrDefault").findall(styles)), "vanish") not in _OFF

    def remove_from(self, package: Package) -> None:
        package.rewrite(_PARTS, self._without_hidden)
        for kind in {kind for kind, _ in self._notes}:
            package.change(f"word/{kind}s.xml", partial(self._without_notes, kind))

    def _without_notes(self, kind: str, xml: str) -> str:
        """The converter also lists the notes that nothing refers to."""
        return elements(f"w:{kind}").sub(
            lambda note: "" if (kind, attribute(note[0], "w:id")) in self._notes else note[0], xml
        )

    def _hides(self, style: str) -> bool:
        return self._styles.value(style, "vanish") not in _OFF

    def _styles_in(self, xml: str) -> Iterator[str]:
        if self._has_styles:
            yield from {*self._defaults.values(), *_STYLE_USED.findall(xml)}

    def _without_hidden(self, xml: str) -> str:
        if not (self._is_default or "<w:vanish" in xml or any(map(self._hides, self._styles_in(xml)))):
            return xml
        xml = _with_values(xml)
        stack = [_Open("", 0, 0)]
        edits: list[tuple[int, int, str]] = []
        buried = 0  # How many elements are open inside a hidden run, as in a text box.
        for edge in _EDGE.finditer(xml):
            top = stack[-1]
            is_hidden_run = top.is_hidden and top.name != "w:p"
            if is_hidden_run and (buried or edge["name"]):
                buried += 1 if edge["name"] else -1
            elif edge["name"]:
                stack.append(self._opened(edge, top, len(edits)))
            elif edge["end"] == top.name:
                stack.pop()
                if is_hidden_run:
                    rest = self._rest_of(xml[top.start : edge.end()])
                    edits.append((top.start, edge.end(), rest))
                    top.is_needed = bool(rest)
                elif top.is_hidden and not top.is_needed:
                    # An empty paragraph would still take a number in its list.
                    edits[top.first_edit :] = [(top.start, edge.end(), "")]
                stack[-1].is_needed |= top.is_needed or not top.is_hidden
        return spliced(xml, edits)

    def _opened(self, edge: re.Match[str], parent: _Open, first_edit: int) -> _Open:
        """Direct formatting decides. Without it, each kind of style that hides turns the last one over."""
        opened = _Open(edge["name"], edge.start(), first_edit, parent.table_hides, parent.styles_hide)
        if opened.name == "w:tbl":
            opened.table_hides = self._style_hides(edge[0], "tblStyle", "table")
            return opened
        if opened.name == "w:p":
            opened.styles_hide = opened.table_hides ^ self._style_hides(edge[0], "pStyle", "paragraph")
        by_style = opened.styles_hide ^ self._style_hides(edge[0], "rStyle", "character")
        direct = value_of(edge[0], "vanish")
        opened.is_hidden = direct not in _OFF if direct else by_style or self._is_default
        return opened

    def _style_hides(self, properties: str, element: str, kind: str) -> bool:
        return self._has_styles and self._hides(value_of(properties, element) or self._defaults.get(kind, ""))

    def _rest_of(self, run: str) -> str:
        self.was_found = self.was_found or bool(_CONTENT.search(run))
        self._notes.update((note[1], attribute(note[0], "w:id")) for note in _NOTE_REFERENCE.finditer(run))
        tags = (
            tag if tag.endswith(("/>", "Text>")) else f"{tag[:-1]}/>" for tag in _STILL_NEEDED.findall(run)
        )
        return "".join(f"<w:r>{tag}</w:r>" for tag in tags)


def _with_values(xml: str) -> str:
    return _BARE.sub(lambda tag: '<w:vanish w:val="1"' + tag[0].removeprefix("<w:vanish"), xml)
