"""How far a crawl has come, and what it has left."""

from dataclasses import dataclass

from pincers.web.crawl.frontier import Reason

_SKIPPED: dict[Reason, str] = {
    "outside": "outside {scope}",
    "excluded": "excluded",
    "robots": "forbidden by robots.txt",
    "nofollow": "marked nofollow",
    "duplicate": "that repeat another page",
    "endless": "in a calendar or another endless space",
    "not a page": "that cannot be read as text",
}


@dataclass(frozen=True)
class CrawlReport:
    scope: str
    """Where the crawl stays: the address of a folder, or the `include` patterns."""
    pages: int
    """With those that an earlier run saved."""
    saved_earlier: int
    partial: int
    failed: int
    broken_links: int
    """The addresses that the site links to and does not have. They do not count as failed."""
    left: int
    """Addresses that are known and have not been read. They may lead to more."""
    too_deep: int
    """Those among `left` that lie beyond `depth`."""
    skipped: dict[Reason, int]
    delay: float
    """The longest Crawl-delay that applies, in seconds."""
    warnings: list[str]

    def lines(self) -> list[str]:
        counts = {
            "saved earlier": self.saved_earlier,
            "partial": self.partial,
            "failed": self.failed,
            "broken link" + "s" * (self.broken_links != 1): self.broken_links,
        }
        told = [_pages(self.pages), *(f"{count:,} {name}" for name, count in counts.items() if count)]
        return [", ".join(told) + ".", *self.gaps()]

    def gaps(self) -> list[str]:
        """What the site has and the crawl lacks, failures aside."""
        lines = []
        if waiting := self.left - self.too_deep:
            lines.append(f"Stopped with at least {_pages(waiting)} left.")
        if self.too_deep:
            lines.append(f"At least {_pages(self.too_deep)} left beyond the depth.")
        if self.skipped:
            reasons = (f"{n:,} {_SKIPPED[why].format(scope=self.scope)}" for why, n in self.skipped.items())
            lines.append(f"Addresses passed over: {'; '.join(reasons)}.")
        return lines + self.warnings


def _pages(count: int) -> str:
    return f"{count:,} page" + "s" * (count != 1)
