"""Tells which parts of the full page the main content lacks."""

import re
from collections.abc import Iterator

from pincers.markdown.structure import Span
from pincers.readers.document import Document

# The same block may be numbered, indented or emphasised in another way when its neighbours are gone.
_FORM = re.compile(r"^[ >]*+\d++\. |[^\w\n]+|_", re.MULTILINE)
_TELLING_CHARS = 12


class Outside:
    """Compares the two views of one download, line by line."""

    def __init__(self, main: Document, page: Document) -> None:
        self.page = page
        self._in_main: dict[str, list[int]] = {}
        for words, (start, _) in _lines(main):
            self._in_main.setdefault(words, []).append(start)
        self._lines = list(_lines(page))

    def stretches(self) -> list[Span]:
        """The runs of the full page's lines that are not in the main content."""
        runs: list[Span] = []
        follows = False
        for words, (start, end) in self._lines:
            is_outside = words not in self._in_main
            # A line such as "Reply" or "}" stands in many places, and does not end a run.
            if is_outside or (follows and len(words) < _TELLING_CHARS):
                runs.append((runs.pop()[0] if follows else start, end))
                follows = True
            else:
                follows = False
        return runs

    def rejoins(self, offset: int) -> tuple[int, int | None]:
        """Where the full page next meets the main content: the offset in each. None when it never does."""
        passed = 0
        for words, (start, _) in self._lines:
            places = self._in_main.get(words, []) if len(words) >= _TELLING_CHARS else []
            if places and start >= offset:
                return start, next((place for place in places if place >= passed), places[0])
            passed = places[0] if len(places) == 1 else passed
        return len(self.page.content), None


def _lines(document: Document) -> Iterator[tuple[str, Span]]:
    """The letters and digits of each line that has any."""
    shown, start = document.structure.shown(document.content), 0
    for line, words in zip(shown.split("\n"), _FORM.sub("", shown).split("\n"), strict=True):
        end = start + len(line) + 1
        if words:
            yield words, (start, min(end, len(shown)))
        start = end
