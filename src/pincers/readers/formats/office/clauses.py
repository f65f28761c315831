"""Writes out the numbers of an OpenDocument text's clauses, which the converter would count wrongly."""

import re
from string import ascii_lowercase

from pincers.readers.formats.office.package import attribute, elements

_LIST_STYLE = elements("text:list-style")
_LEVEL = re.compile(r"<text:list-level-style-\w+ [^<>]*+>")
_PART = re.compile(r"<(/?)text:(list|list-item|list-header|p|h)(?: [^<>]*+)?>")
# A heading in a list, or an item that only leads to a deeper level.
_CLAUSE = re.compile(r"<text:list-item>\s*+<text:(?:h|list)[ >]")
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


def number_clauses(xml: str, styles: str) -> str:
    """Takes apart the lists of each style that holds clauses, and starts each item with its number."""
    if not _CLAUSE.search(xml):
        return xml
    levels = {attribute(style, "style:name"): _LEVEL.findall(style) for style in _LIST_STYLE.findall(styles)}
    first = _Counter(levels, set())
    _PART.sub(first.step, xml)
    return _PART.sub(_Counter(levels, first.with_clauses).step, xml)


class _Counter:
    def __init__(self, levels: dict[str, list[str]], rewritten: set[str]) -> None:
        self.levels, self.rewritten = levels, rewritten
        self.with_clauses: set[str] = set()
        self.open: list[str] = []
        """The style of each list that is open."""
        self.counts: dict[str, list[int]] = {}
        self.item = ""
        """The tag of an item that awaits its first paragraph."""

    def step(self, part: re.Match[str]) -> str:
        tag, is_end, name = part[0], part[1], part[2]
        if name == "list" and not is_end and not tag.endswith("/>"):
            self.open.append(self.open[0] if self.open else attribute(tag, "text:style-name"))
            if len(self.open) == 1 and "text:continue-" not in tag:
                self.counts[self.open[0]] = []
        if not self.open:
            return tag
        style, item = self.open[0], self.item
        self.item = tag if name == "list-item" and not is_end else ""
        if item and name in ("h", "list") and "num-format" in "".join(self.levels.get(style, [])[:1]):
            self.with_clauses.add(style)
        if name == "list" and is_end:
            self.open.pop()
        if style not in self.rewritten:
            return tag
        if name not in ("p", "h"):
            return ""
        label = self._label(style, len(self.open), attribute(item, "text:start-value")) if item else ""
        return tag if tag.endswith("/>") else tag + label

    def _label(self, style: str, depth: int, restart: str) -> str:
        levels, counts = self.levels[style], self.counts.setdefault(style, [])
        if depth > len(levels):
            return ""
        is_new = len(counts) < depth
        counts += [int(attribute(level, "text:start-value") or 1) for level in levels[len(counts) : depth]]
        counts[depth - 1 :] = [int(restart) if restart else counts[depth - 1] + (not is_new)]
        own = levels[depth - 1]
        if not attribute(own, "style:num-format"):
            return "• " * ("-bullet " in own)
        shown = range(max(depth - int(attribute(own, "text:display-levels") or 1), 0), depth)
        number = ".".join(_written(counts[n], attribute(levels[n], "style:num-format")) for n in shown)
        return f"{attribute(own, 'style:num-prefix')}{number}{attribute(own, 'style:num-suffix')} "


def _written(number: int, form: str) -> str:
    if form not in ("a", "A", "i", "I") or not 0 < number < 400:
        return str(number)
    text = ""
    if form in "aA":
        text = ascii_lowercase[(number - 1) % 26] * ((number + 25) // 26)
    for value, letters in _ROMAN if form in "iI" else ():
        text += letters * (number // value)
        number %= value
    return text.upper() if form.isupper() else text
