"""`pincers fetch --input` and `--out`."""

import asyncio
import contextlib
import itertools
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from pincers.apps.cli import common
from pincers.apps.cli.page_folder import PageFolder
from pincers.apps.cli.url_list import read_urls
from pincers.client import AsyncClient
from pincers.errors import PincersError
from pincers.web.arguments import FetchArguments
from pincers.web.crawl.batch import Outcome, shown

_INTERRUPTED = 130
_BAR_WIDTH = 24
_REDRAW_SECONDS = 0.1


def run_batch(
    urls: Iterable[str], url_list: BinaryIO | None, out: Path | None, arguments: dict[str, Any]
) -> int:
    """The exit status: 0 when every page is there. `arguments` are those of `fetch_many`."""
    with common.failing():
        reading = {
            name: value for name, value in arguments.items() if name not in ("concurrency", "per_host")
        }
        checked = FetchArguments.parse(reading | {"url": "any"})
        backlog = _Backlog(itertools.chain(urls, read_urls(url_list.read()) if url_list else ()))
    folder = PageFolder(out, checked) if out else None
    tally = _Tally(len(backlog))

    def missing() -> Iterator[str]:
        return (url for url in backlog if not (folder and folder.has(url)))

    async def fetch_all(client: AsyncClient) -> None:
        async with contextlib.aclosing(client.fetch_many(missing(), **arguments)) as outcomes:
            async for outcome in outcomes:
                # In a thread: a slow reader of the output must not run the fetches under way out of time.
                await asyncio.to_thread(_deliver, outcome, folder, tally)

    with contextlib.closing(backlog):
        tally.skipped = tally.total - sum(1 for _ in missing())
        tally.draw()
        try:
            common.run(fetch_all)
        except KeyboardInterrupt:
            tally.say(f"Interrupted. {tally}" + (" Run the same command to go on." if folder else ""))
            return _INTERRUPTED
        finally:
            tally.erase()
    common.say(str(tally) + (" Run the same command to try those again." if folder and tally.failed else ""))
    return 1 if tally.failed else 0


def _deliver(outcome: Outcome, folder: PageFolder | None, tally: "_Tally") -> None:
    line = outcome.to_dict()
    if folder and outcome.page:
        del line["content"]
        line["file"] = str(folder.save(outcome.url, outcome.page))
    if not sys.stdout.isatty():
        common.print_json(line, one_line=True)
    elif not folder:
        tally.erase()
        common.print_json(line, one_line=True)
    elif outcome.error:
        tally.say(f"{line['url']}: {outcome.error.error} [{outcome.error.code}]")
    tally.count(failed=outcome.page is None)


class _Backlog:
    """The distinct URLs, in order. SQLite moves them to a temporary file when they are many."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE urls (address TEXT UNIQUE, url TEXT)")
        rows = ((shown(url), url.encode(errors="replace").decode()) for url in urls)
        self._count = self._database.executemany("INSERT OR IGNORE INTO urls VALUES (?, ?)", rows).rowcount
        if self._count < 1:
            self.close()
            raise PincersError("invalid_argument", "the list holds no URL", "Put one URL on each line.")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return (url for (url,) in self._database.execute("SELECT url FROM urls ORDER BY rowid"))

    def close(self) -> None:
        self._database.close()


class _Tally:
    """The counts, which a terminal shows as a bar."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.fetched = self.failed = self.skipped = 0
        self._on_terminal = sys.stderr.isatty()
        self._started = time.monotonic()
        self._next_draw = 0.0

    def __str__(self) -> str:
        earlier = f", {self.skipped:,} saved earlier" if self.skipped else ""
        return f"{self.fetched:,} of {self.total:,} fetched{earlier}, {self.failed:,} failed."

    def count(self, *, failed: bool) -> None:
        self.failed += failed
        self.fetched += not failed
        if time.monotonic() >= self._next_draw:
            self.draw()

    def draw(self) -> None:
        if not self._on_terminal:
            return
        self._next_draw = time.monotonic() + _REDRAW_SECONDS
        tried = self.fetched + self.failed
        done = tried + self.skipped
        bar = ("█" * (_BAR_WIDTH * done // self.total)).ljust(_BAR_WIDTH, "░")
        text = f"{bar} {done:,}/{self.total:,}" + (f", {self.failed:,} failed" if self.failed else "")
        if tried:
            left = (self.total - done) * (time.monotonic() - self._started) / tried
            text += ", {}:{:02} left".format(*divmod(round(left), 60))
        common.status_line(text)

    def erase(self) -> None:
        if self._on_terminal:
            self._next_draw = 0
            common.status_line("")

    def say(self, message: str) -> None:
        self.erase()
        common.say(message)
