"""A page before its layout is known."""

import msgspec

from pincers.readers.pdf.layout.grids import Rule
from pincers.readers.pdf.layout.lines import Span


class PageText(msgspec.Struct):
    spans: list[Span]
    height: float
    across: list[Rule] = []
    down: list[Rule] = []
    ordered: bool = True
    """False when the order of the spans says nothing about the order of reading."""
