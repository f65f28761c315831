"""Where the parts of a text stand. Offsets count characters."""

from collections.abc import Callable

import msgspec

Span = tuple[int, int]
"""From the start of a block's first line to past the end of its last."""

# No real document has more, and a hostile one must not make each slice slow. The rest is cut as plain text.
MOST_LANDMARKS = 30_000
LONGEST_TITLE = 100


class Heading(msgspec.Struct, frozen=True):
    level: int
    title: str
    offset: int


class Structure(msgspec.Struct):
    """Every list is in the order of the text."""

    headings: list[Heading] = []
    code: list[Span] = []
    tables: list[Span] = []
    anchors: dict[str, int] = {}
    """Where each name that a URL's fragment may give points."""

    def moved(self, to: Callable[[int], int]) -> "Structure":
        """The same parts, in a text in which each offset has become `to(offset)`."""
        return Structure(
            [Heading(each.level, each.title, to(each.offset)) for each in self.headings],
            [(to(start), to(end)) for start, end in self.code],
            [(to(start), to(end)) for start, end in self.tables],
            {name: to(offset) for name, offset in self.anchors.items()},
        )
