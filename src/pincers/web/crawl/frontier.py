"""Every address that a crawl has met, and what became of it. SQLite keeps the memory flat."""

import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from pincers.web.crawl.fingerprint import Fingerprint

Reason = Literal["outside", "excluded", "robots", "nofollow", "duplicate", "endless", "not a page"]
"""Why an address is passed over."""
State = Reason | Literal["queued", "too deep", "taken", "redirected", "page", "broken", "failed"]

# Another link may give these a chance.
_OPEN = ("queued", "too deep", "nofollow", "endless")
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE addresses (key TEXT UNIQUE, url, depth, rank, barren_chain, title, state);
    CREATE INDEX queue ON addresses (rank) WHERE state = 'queued';
    CREATE TABLE texts (key TEXT PRIMARY KEY, digest, is_page, title, fingerprint, canonical);
    CREATE INDEX pages ON texts (digest) WHERE is_page;
"""
_FIELDS = "key, url, depth, rank, barren_chain, title"


class Entry(NamedTuple):
    key: str
    url: str
    depth: int = 0
    rank: float = 0
    """The lowest goes first."""
    barren_chain: int = 0
    title: str = ""
    """What a list of pages calls it."""


class Text(NamedTuple):
    title: str
    fingerprint: Fingerprint
    canonical: str
    """The key of the address that it names as its own, if that is another."""


class Frontier:
    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.executescript(_SCHEMA)
        self.counts: Counter[State] = Counter()

    def add(self, entry: Entry, state: State) -> None:
        """An address that is known keeps the best of the ways that lead to it."""
        row = self._one(f"SELECT state, {_FIELDS} FROM addresses WHERE key = ?", entry.key)
        if row is None:
            self._database.execute("INSERT INTO addresses VALUES (?, ?, ?, ?, ?, ?, ?)", (*entry, state))
            self.counts[state] += 1
        elif row[0] in _OPEN and state == "queued":
            known = Entry(*row[1:])
            best = *map(min, known[2:5], entry[2:5]), known.title or entry.title, entry.key
            update = "UPDATE addresses SET depth = ?, rank = ?, barren_chain = ?, title = ? WHERE key = ?"
            self._database.execute(update, best)
            self.mark(entry.key, state)

    def first(self) -> Entry | None:
        row = self._one(
            f"SELECT {_FIELDS} FROM addresses WHERE state = 'queued' ORDER BY rank, rowid LIMIT 1"
        )
        return Entry(*row) if row else None

    def pages_and_candidates(self) -> Iterator[tuple[str, str]]:
        """The address and the title of each."""
        return self._database.execute(
            "SELECT url, coalesce(texts.title, addresses.title) FROM addresses LEFT JOIN texts USING (key) "
            "WHERE state IN ('page', 'taken', 'queued') ORDER BY state != 'page', rank, addresses.rowid"
        )

    def state(self, key: str) -> State | None:
        row = self._one("SELECT state FROM addresses WHERE key = ?", key)
        return row[0] if row else None

    def mark(self, key: str, state: State) -> None:
        if before := self.state(key):
            self.counts[before] -= 1
            self.counts[state] += 1
            self._database.execute("UPDATE addresses SET state = ? WHERE key = ?", (state, key))

    def rank(self, key: str, rank: float) -> None:
        self._database.execute("UPDATE addresses SET rank = ? WHERE key = ?", (rank, key))

    def put_back(self, key: str, rank: float) -> None:
        self.rank(key, rank)
        self.mark(key, "queued")

    def claim(self, entry: Entry) -> bool:
        """Takes an address out of turn, as a redirect does. False when it has had its turn."""
        self.add(entry, "queued")
        if self.state(entry.key) != "queued":
            return False
        self.mark(entry.key, "redirected")
        return True

    def keep_text(self, key: str, text: Text, *, is_page: bool) -> None:
        encoded = msgspec.msgpack.encode(text.fingerprint)
        row = key, text.fingerprint.digest or None, is_page, text.title, encoded, text.canonical
        self._database.execute("REPLACE INTO texts VALUES (?, ?, ?, ?, ?, ?)", row)

    def text(self, key: str) -> Text | None:
        row = self._one("SELECT title, fingerprint, canonical FROM texts WHERE key = ?", key)
        return Text(row[0], msgspec.msgpack.decode(row[1], type=Fingerprint), row[2]) if row else None

    def original_of(self, text: Text) -> str | None:
        """The key of a page that says the same.

        A canonical address is believed only where the texts agree: many sites name their front page, or
        the first page of a series, everywhere.
        """
        if same := self._one("SELECT key FROM texts WHERE is_page AND digest = ?", text.fingerprint.digest):
            return str(same[0])
        named = self.text(text.canonical) if self.state(text.canonical) == "page" else None
        agrees = named and named.title == text.title and named.fingerprint.resembles(text.fingerprint)
        return text.canonical if agrees else None

    def _one(self, query: str, *values: str) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self._database.execute(query, values).fetchone()
        return row
