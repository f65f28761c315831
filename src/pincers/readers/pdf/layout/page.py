"""A page before its layout is known."""

import msgspec

from pincers.readers.pdf.layout.lines import Span
from pincers.readers.pdf.layout.rules import Rule


class PageText(msgspec.Struct):
    spans: list[Span]
    height: float
    across: list[Rule] = []
    down: list[Rule] = []
    shades: list[Rule] = []
    """The upper and lower edges of filled areas, such as the stripes of a table."""
    ordered: bool = True
    """False when the order of the spans says nothing about the order of reading."""
    unseen: bool = False
    """True when the text is not what the page shows, but what OCR made of it."""
