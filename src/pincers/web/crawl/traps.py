"""Recognises endless spaces: calendars, filters that combine, sessions and paths that loop.

All of them are families of like addresses whose pages say nothing new. A page that does say something is
always followed, so a large catalogue is not mistaken for one.
"""

import re
from collections import Counter

from pincers.url import Url
from pincers.web.crawl.addresses import site_of

# A month's name, a weekday's and a year are not news.
_LEAST_NEW_WORDS = 4
_STALE_AFTER_PAGES = 10
_MOST_BARREN_NUMBERS = 50
_MOST_REMEMBERED = 200_000
_SAMPLE_CHARS = 50_000
_LONGEST_TARGET = 2000
_MOST_SEGMENTS = 24
_MOST_REPEATS = 3

_NUMBERED = re.compile(r"(?<![^\W_])[^\W\d_]*+\d[^\W_]*+")
_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
# Chinese and Japanese have no spaces, and a whole sentence must not count as one word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]{{1,2}}")
_LOOP = re.compile(r"((?:/[^/]++){1,6}?)\1{2}(?![^/])")
_DATED = re.compile(
    r"(?<!\d)(?:19|2\d)\d\d(?:[-/_.]W?\d\d?|[01]\d(?:[0-3]\d)?)(?!\d)"
    r"|calendar|(?<![a-z])(?:year|month|week|day|date)[=/]",
    re.IGNORECASE,
)


def loops(url: Url) -> bool:
    """Whether the address has grown as a wrong relative link, or a parameter added again, makes it grow."""
    path, _, query = url.target.partition("?")
    if len(url.target) > _LONGEST_TARGET or path.count("/") > _MOST_SEGMENTS or "///" in path:
        return True
    # Three like numbers are a date or a version.
    repeats = any(not loop[1][1:].isdecimal() for loop in _LOOP.finditer(path))
    return repeats or max(Counter(query.split("&")).values()) >= _MOST_REPEATS


class Families:
    """Addresses are of one family when they differ only in numbers, or in their queries."""

    def __init__(self) -> None:
        self._words: set[int] = set()
        self._barren_in_a_row: Counter[str] = Counter()
        self._copies_in_a_row: Counter[str] = Counter()

    def is_barren(self, url: Url, content: str) -> bool:
        """Whether the page has next to no word that its family has not had."""
        if not (family := _family_of(url)):
            return False
        if len(self._words) > _MOST_REMEMBERED:
            self._words.clear()  # Forgetting errs on the side of reading on.
        words = _WORD.findall(_LINK_TARGET.sub(" ", content[:_SAMPLE_CHARS]))
        before = len(self._words)
        self._words.update(hash((family, word)) for word in set(words))
        return len(self._words) - before < _LEAST_NEW_WORDS

    def note(self, url: Url, *, is_barren: bool, is_copy: bool) -> None:
        family = _family_of(url)
        for in_a_row, goes_on in ((self._barren_in_a_row, is_barren), (self._copies_in_a_row, is_copy)):
            if len(in_a_row) > _MOST_REMEMBERED:
                in_a_row.clear()
            if goes_on and family:
                in_a_row[family] += 1
            else:
                del in_a_row[family]

    def is_stale(self, url: Url) -> bool:
        return self._barren_in_a_row[_family_of(url)] >= _STALE_AFTER_PAGES

    def is_endless(self, url: Url, barren_chain: int) -> bool:
        """`barren_chain` counts the barren pages that lie between this address and the last one with news."""
        if not (barren_chain and self.is_stale(url)):
            return False
        family = _family_of(url)
        if (
            "&" in url.target
            or _DATED.search(url.target)
            or self._copies_in_a_row[family] >= _STALE_AFTER_PAGES
        ):
            return True
        # A plain number may as well count real things, so it takes more evidence.
        return (self._barren_in_a_row[family] if "?" in url.target else barren_chain) >= _MOST_BARREN_NUMBERS


def _family_of(url: Url) -> str:
    """Empty for an address with nothing that could vary."""
    path, mark, _ = url.target.partition("?")
    shape, numbers = _NUMBERED.subn("0", path)
    return site_of(url) + shape + mark if numbers or mark else ""
