"""Decides which address a crawl reads next, and what each page that it has read counts as."""

from collections.abc import Callable, Iterator

from pincers.errors import PincersError
from pincers.html.facts import Outlinks
from pincers.printable import one_line
from pincers.url import Url, parse_url
from pincers.web.crawl.addresses import is_page, key_of, page_address, site_of, stem_of
from pincers.web.crawl.frontier import Entry, Frontier, Reason, State, Text
from pincers.web.crawl.journal import Record
from pincers.web.crawl.options import CrawlOptions
from pincers.web.crawl.scope import Scope
from pincers.web.crawl.traps import Families, loops

# An address's rank is its depth, so that a limit keeps the pages nearest to the start. These go beside it.
_LISTED_DEPTH = 3
_SAVED, _STALE, _LAST = -1e6, 1e6, 1e9
_LONGEST_TITLE = 200
_MOST_RECENT = 20_000


class Walk:
    """`is_forbidden` speaks for robots.txt, and `is_recorded` for an earlier run."""

    def __init__(
        self,
        start: Url,
        options: CrawlOptions,
        is_forbidden: Callable[[Url], bool],
        is_recorded: Callable[[str], bool],
    ) -> None:
        self._options = options
        self._is_forbidden = is_forbidden
        self._is_recorded = is_recorded
        self._families = Families()
        # Every page repeats the menu, and this spares the frontier most of those links.
        self._recent: dict[str, tuple[int, int]] = {}
        self._adds_slash = False
        """The site has redirected an address to the same with a slash, and so means one page by both."""
        self.scope = Scope(start, options)
        self.frontier = Frontier()
        self.start = Entry(key_of(start), start.href)
        self.frontier.add(self.start, "queued")
        self.under_way: dict[str, Entry] = {}

    def take(self) -> Entry | None:
        """None when nothing is queued, or when the next must wait for a page that is under way."""
        while (entry := self.frontier.first()) and not self._must_wait(entry):
            url = parse_url(entry.url)
            is_new = not self._is_recorded(entry.key)
            if self._is_copy(entry):
                self.frontier.mark(entry.key, "duplicate")
            elif is_new and self._families.is_endless(url, entry.barren_chain):
                self.frontier.mark(entry.key, "endless")
            elif (
                is_new
                and entry.rank < _STALE
                and self._options.depth is None
                and self._families.is_stale(url)
            ):
                self.frontier.put_back(entry.key, entry.rank + _STALE)
            else:
                self.frontier.mark(entry.key, "taken")
                self.under_way[entry.url] = entry
                return entry
        return None

    def check_redirect(self, entry: Entry, passed: set[str], target: Url) -> None:
        """Raises unless the crawl wants the page at `target`. `passed` has the keys of the way there."""
        url = page_address(target.href) or target
        key = key_of(url)
        self._adds_slash |= key == f"{entry.key}/"
        if entry == self.start or key in (entry.key, *passed):
            return
        if reason := self._reason_against(url):
            raise passed_over(reason)
        if not self.frontier.claim(entry._replace(key=key, url=url.href)):
            raise passed_over("duplicate")
        passed.add(key)

    def end(self, entry: Entry, state: State) -> None:
        """An address gave no page."""
        del self.under_way[entry.url]
        self.frontier.mark(entry.key, state)

    def is_barren(self, url: Url, content: str) -> bool:
        return not self.frontier.text(key_of(url)) and self._families.is_barren(url, content)

    def explore(self, entry: Entry, record: Record) -> Iterator[None]:
        """The first half of learning from a page: its links, one a step."""
        url = parse_url(record.url)
        if entry == self.start:
            self.scope.settle(url, record.outlinks.follow)
        if not self.frontier.text(key_of(url)):
            is_copy = bool(self.frontier.original_of(Text(record.title, record.fingerprint, "")))
            is_barren = record.is_barren or is_copy
            self._families.note(url, is_barren=is_barren, is_copy=is_copy)
            yield from self.follow(
                record.outlinks, entry.depth + 1, entry.barren_chain + 1 if is_barren else 0
            )

    def pass_through(self, entry: Entry, address: str, outlinks: Outlinks) -> Iterator[None]:
        """Follows the links of a page that gave no text."""
        if entry == self.start:
            self.scope.settle(page_address(address) or parse_url(entry.url), outlinks.follow)
        return self.follow(outlinks, entry.depth + 1, 0)

    def judge(self, entry: Entry, record: Record, *, is_saved: bool = False) -> bool:
        """The second half: whether it is a page of the crawl, rather than a copy."""
        self.end(entry, "redirected")
        is_start = entry == self.start
        entry = entry._replace(key=record.keys[-1], url=record.url)
        self.frontier.add(entry, "redirected")
        text = Text(record.title, record.fingerprint, self._canonical(entry, record))
        original = None if is_saved else self.frontier.original_of(text)
        is_first_look = not self.frontier.text(entry.key)
        awaits_original = is_first_look and not (is_saved or is_start) and self._is_due(text.canonical)
        is_kept = not (original or awaits_original or record.is_copy)
        self.frontier.keep_text(entry.key, text, is_page=is_kept)
        if is_kept or original:
            self.frontier.mark(entry.key, "page" if is_kept else "duplicate")
        elif awaits_original:
            self.frontier.rank(text.canonical, entry.rank - 1)
            self.frontier.put_back(entry.key, entry.rank)
        else:
            self.frontier.put_back(entry.key, _LAST)  # What it repeated on an earlier run may yet come.
        return is_kept

    def add_listed(self, title: str, link: str) -> bool:
        """A page from a sitemap or llms.txt. False when the crawl does not want it."""
        return self._offer(link, _LISTED_DEPTH, title=one_line(title, _LONGEST_TITLE)) == "queued"

    def follow(self, outlinks: Outlinks, depth: int, barren_chain: int) -> Iterator[None]:
        """One link a step, so that a page with a great many need not hold up other calls."""
        if self._options.sitemap == "only":
            return
        if len(self._recent) > _MOST_RECENT:
            self._recent.clear()
        for link in outlinks.follow:
            before = self._recent.get(link)
            if before is None or depth < before[0] or barren_chain < before[1]:
                self._recent[link] = depth, barren_chain
                self._offer(link, depth, barren_chain)
                yield
        for link in outlinks.nofollow:
            self._offer(link, depth, wanted="nofollow")
            yield

    def _offer(
        self, link: str, depth: int, barren_chain: int = 0, title: str = "", wanted: State = "queued"
    ) -> State | None:
        url = page_address(link)
        if url is None or not self.scope.has_host(url) or not is_page(url):
            return None
        folder, limit = self.scope.folder, self._options.depth
        if site_of(url) == site_of(folder) and (url.scheme == folder.scheme or folder.scheme == "https"):
            # Old links say http or lack the www, and each would cost a redirect.
            url = folder._replace(target=url.target)
        state = self._reason_against(url) or wanted
        if state == "queued" and limit is not None and depth > limit:
            state = "too deep"
        key, rank = key_of(url), float(depth)
        if state == "queued" and self._is_recorded(key):
            # Saved pages count against the limit before any is added. A depth needs the strict order.
            rank += _SAVED if limit is None else -0.5
        elif key.endswith(".md") and limit is None:
            rank += _LAST  # It may be the twin of a web page, which has the menus too.
        self.frontier.add(Entry(key, url.href, depth, rank, barren_chain, title), state)
        return state

    def _reason_against(self, url: Url) -> Reason | None:
        is_inside = self.scope.has(url)
        if self.scope.excludes(url):
            return "excluded"
        if not is_inside:
            return "outside"
        if self._is_forbidden(url):
            return "robots"
        return "endless" if loops(url) else None

    def _canonical(self, entry: Entry, record: Record) -> str:
        url = page_address(record.outlinks.canonical)
        if url is None or (key := key_of(url)) == entry.key or not self.scope.has(url):
            return ""
        if stem_of(key) == stem_of(entry.key) and self.frontier.claim(entry._replace(key=key, url=url.href)):
            return ""  # Only another spelling, which would most often redirect back here.
        if self._options.sitemap != "only":
            self._offer(url.href, entry.depth, entry.barren_chain)
        return key

    def _is_due(self, key: str) -> bool:
        return self.frontier.state(key) in ("queued", "taken") and not self.frontier.text(key)

    def _must_wait(self, entry: Entry) -> bool:
        others = self.under_way.values()
        if (text := self.frontier.text(entry.key)) and self.frontier.state(text.canonical) == "taken":
            return True
        if self._options.depth is not None:
            # A slow page may still show a shorter way to this one.
            return any(other.depth < entry.depth - 1 for other in others)
        return entry.rank >= _STALE and any(other.rank < _STALE for other in others)

    def _is_copy(self, entry: Entry) -> bool:
        if text := self.frontier.text(entry.key):
            return bool(self.frontier.original_of(text))
        if self._is_recorded(entry.key):
            return False
        twins = [f"{entry.key}/"] if self._adds_slash else []
        if entry.key.endswith(".md"):
            twins += [stem_of(entry.key) + ending for ending in ("", "/", ".html", ".htm")]
        return any(self.frontier.state(twin) == "page" for twin in twins)


def passed_over(reason: Reason) -> PincersError:
    """Ends the request for an address that the crawl does not want. Only the start page's is ever shown."""
    if reason == "robots":
        message, hint = "robots.txt forbids crawlers this address", "`pincers fetch` reads single pages."
    else:
        message, hint = f"the crawl passes this address over ({reason})", ""
    return PincersError("blocked_address", message, hint, passedOver=reason)
