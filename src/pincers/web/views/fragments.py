"""Finds what a URL's fragment names: an anchor, a heading, a line, a page of a PDF or a quoted text."""

import re
from urllib.parse import parse_qs, unquote

from pincers.readers.document import Document

_LINE = re.compile(r"L([1-9]\d{0,8})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_PAGE = re.compile(r"(?:^|&)page=(\d{1,9})", re.IGNORECASE)
_NUMBERED = re.compile(r"(.+)[-_](\d{1,4})")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_USER_CONTENT = "user-content-"
_DIRECTIVE = ":~:"
# Only these readers keep the lines of their source.
_KEEP_LINES = ("text", "markdown", "raw")
_MOST_QUOTES = 8
_MOST_QUOTED_WORDS = 30
_LONGEST_LEAD = 1000


def place_name(fragment: str) -> str:
    """The fragment without its sign, or nothing when it is an application's route or names the top."""
    name = fragment.removeprefix("#")
    if name.startswith(("/", "!")):
        return parse_qs(name.partition("?")[2]).get("id", [""])[0]
    return "" if name.lower() == "top" else name


def locate(document: Document, name: str) -> int | None:
    """The offset that `name` points to, by what the document itself says."""
    name, _, directives = name.partition(_DIRECTIVE)
    quotes = [each.removeprefix("text=") for each in directives.split("&") if each.startswith("text=")]
    for quote in quotes[:_MOST_QUOTES]:
        if (offset := _quoted(document, quote)) is not None:
            return offset
    anchors = document.structure.anchors or {}
    for spelling in (name, unquote(name)):
        for each in (spelling, _USER_CONTENT + spelling, spelling.removeprefix(_USER_CONTENT)):
            if each in anchors:
                return anchors[each]
    if (line := _LINE.fullmatch(name)) and document.extractor in _KEEP_LINES:
        *_, rest = lines = document.content.split("\n", int(line[1]) - 1)
        return len(document.content) - len(rest) if len(lines) == int(line[1]) and rest else None
    return anchors.get(f"page={int(page[1])}") if (page := _PAGE.search(name)) else None


def guess(document: Document, name: str) -> int | None:
    """The offset of the heading that `name` was made from, by a site's renderer or by a script."""
    name = unquote(name.partition(_DIRECTIVE)[0]).removeprefix(_USER_CONTENT)
    if not (wanted := _key(name)):
        return None
    offsets: dict[str, list[int]] = {}
    for heading in document.structure.headings:
        offsets.setdefault(_key(heading.title), []).append(heading.offset)
    if wanted in offsets:
        return offsets[wanted][0]
    # The second heading with the same words gets the number 1.
    if (numbered := _NUMBERED.fullmatch(name)) and (
        same := offsets.get(_key(numbered[1]), [])[int(numbered[2]) :]
    ):
        return same[0]
    anchors = document.structure.anchors or {}
    return next((offset for each, offset in anchors.items() if each.casefold() == name.casefold()), None)


def _key(text: str) -> str:
    """Every renderer has its own rule for spaces and signs, and all keep the letters and digits."""
    return _NOT_ALPHANUMERIC.sub("", text).casefold()[:60]


def _quoted(document: Document, quote: str) -> int | None:
    """A text fragment is `prefix-,start,end,-suffix`, of which only `start` is needed."""
    parts = quote.split(",")
    prefix = parts.pop(0) if len(parts) > 1 and parts[0].endswith("-") else ""
    suffix = parts[1] if len(parts) == 2 and parts[1].startswith("-") else ""
    if not (start := _words(parts[0])):
        return None
    shown = document.structure.shown(document.content)
    gap = r"[\W_]*+"
    for pattern in (gap.join(filter(None, [_words(prefix), f"({start})", _words(suffix)])), f"({start})"):
        if found := re.search(pattern, shown, re.IGNORECASE):
            at = found.start(1)
            line = shown.rfind("\n", 0, at) + 1
            return line if at - line <= _LONGEST_LEAD else at
    return None


def _words(text: str) -> str:
    """A pattern for the words, whatever markup stands between them."""
    words = _NOT_ALPHANUMERIC.sub(" ", unquote(text)).split()[:_MOST_QUOTED_WORDS]
    return r"[\W_]*+".join(map(re.escape, words))
