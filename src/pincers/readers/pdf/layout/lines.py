"""Positioned text, and its joining into lines. Positions grow rightwards and downwards."""

import math
import re
from collections.abc import Iterable
from itertools import groupby

import msgspec

from pincers.markdown.escapes import escape
from pincers.markdown.write import link

SOFT_HYPHEN = "\xad"
"""Stands where a line ended in a hyphen, until the document's own words tell whether it belongs."""

TICKED, UNTICKED = "[x]", "[ ]"

_UNSPACED = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ADDRESS = re.compile(r"://|www\.|@")
_LINK_START = re.compile(r"\[[^\]]+(\]\([^)]+\))")
_LEADER = re.compile(r"\.(?: ?\.){5,}")


class Span(msgspec.Struct, gc=False):
    """Text in one style. `y` is its baseline and `size` its em."""

    text: str
    x0: float
    x1: float
    y: float
    size: float
    bold: bool = False
    mono: bool = False
    spaced: bool = True
    """Whether a space parts it from the span before."""
    url: str = ""


class Line(msgspec.Struct, gc=False):
    """Spans side by side. Baseline and size are those of the main text, not of a footnote mark."""

    spans: list[Span]
    x0: float
    x1: float
    y: float
    size: float
    bold: bool
    mono: bool

    @property
    def text(self) -> str:
        if len(self.spans) == 1:
            return self.spans[0].text
        return "".join([" " + span.text if span.spaced else span.text for span in self.spans]).lstrip()

    @property
    def ems(self) -> float:
        return (self.x1 - self.x0) / self.size

    def markdown(self) -> str:
        if all(not span.url and abs(span.y - self.y) < 0.5 for span in self.spans):
            return _LEADER.sub("…", escape(self.text))
        pieces = []
        for (url, tag), group in groupby(self.spans, lambda span: (span.url, self._shift(span))):
            spans = list(group)
            text = "".join([" " + span.text if span.spaced else span.text for span in spans]).lstrip()
            piece = text if text == url else link(escape(text), url) if url else escape(text)
            pieces.append(" " * spans[0].spaced + (f"<{tag}>{piece}</{tag}>" if tag else piece))
        return _LEADER.sub("…", "".join(pieces).lstrip())

    def _shift(self, span: Span) -> str:
        """Marks raised and lowered text, so that note 2 on 83,190,556 does not make it 83,190,5562."""
        if span.text in (TICKED, UNTICKED):
            return ""
        rise = (self.y - span.y) / self.size
        if span.size > 0.95 * self.size:
            return "sup" if rise > 0.25 and span.text.isdigit() else ""
        return "sup" if rise > 0.15 else "sub" if rise < -0.1 else ""


def join_spans(spans: Iterable[Span], widest_gap: float = math.inf) -> list[Line]:
    """Joins spans that follow each other along a baseline, across gaps of up to `widest_gap` ems."""
    lines: list[Line] = []
    line = None
    longest = 0
    for span in spans:
        if line is not None:
            size = max(line.size, span.size)
            if abs(span.y - line.y) < 0.6 * size and (
                span.x0 - line.x1 < widest_gap * size
                if span.x0 - line.x1 > -1.5 * size
                else line.x0 - span.x1 < widest_gap * size and _runs_leftwards(line, span)
            ):
                line.spans.append(span)
                line.x0 = min(line.x0, span.x0)
                line.x1 = max(line.x1, span.x1)
                line.bold &= span.bold or not span.text.strip(".:")
                # Listings number their lines in a smaller, proportional type.
                numbered = len(line.spans) == 2 and line.size < span.size and line.spans[0].text.isdigit()
                line.mono = span.mono and (line.mono or numbered)
                if _outranks(span, line, longest):
                    line.y, line.size, longest = span.y, span.size, len(span.text)
                continue
        line = Line([span], span.x0, span.x1, span.y, span.size, span.bold, span.mono)
        longest = len(span.text)
        lines.append(line)
    return lines


def _runs_leftwards(line: Line, span: Span) -> bool:
    return any(RIGHT_TO_LEFT.search(near.text) for near in (span, line.spans[0], *line.spans[-8:]))


def _outranks(span: Span, line: Line, longest: int) -> bool:
    """Whether `span` is the main text of its line: the larger, unless it is only an initial or a symbol."""
    if span.size > 1.05 * line.size:
        return len(span.text) * 4 > longest
    if span.size < 0.95 * line.size:
        return len(span.text) > max(longest * 4, 12)
    return len(span.text) > longest


def unwrap(texts: Iterable[str]) -> str:
    """Joins the lines of a paragraph or a cell."""
    pieces: list[str] = []
    for line in filter(None, texts):
        text = line
        if pieces:
            last = pieces.pop()
            start = _LINK_START.match(text)
            if start and last.endswith(start[1]):  # One link, wrapped.
                last, text = last.removesuffix(start[1]), text[1:]
            pieces.append(_line_end(last, text))
        pieces.append(text)
    return "".join(pieces)


def _line_end(line: str, following: str) -> str:
    if line.endswith("-") and line[-2:-1].isalnum():
        splits_word = line[-2].isalpha() and following[0].islower()
        return line[:-1] + SOFT_HYPHEN if splits_word and not _ADDRESS.search(line.split()[-1]) else line
    return line if _UNSPACED.match(line[-1:]) and _UNSPACED.match(following) else line + " "


def overlapping(lines: Iterable[Line], margin: float = 0) -> list[list[float]]:
    """The stretches from left to right that the lines cover, joined when nearer than `margin`."""
    stretches: list[list[float]] = []
    for x0, x1 in sorted([(line.x0, line.x1) for line in lines]):
        if stretches and x0 < stretches[-1][1] + margin:
            stretches[-1][1] = max(stretches[-1][1], x1)
        else:
            stretches.append([x0, x1])
    return stretches
