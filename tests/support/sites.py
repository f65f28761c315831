"""Small sites for a crawler."""

import hashlib

import pincers
from tests.support.pages import SENTENCE
from tests.support.server import Reply


def page(title, *links, head="", text=None):
    """Unless `text` is given, it has words that no page with another title has."""
    letters = hashlib.sha256(title.encode()).hexdigest().translate(str.maketrans("0123456789", "ghijklmnop"))
    text = text or " ".join(letters[start : start + 8] for start in range(0, 64, 8))
    menu = "".join(link if link.startswith("<") else f'<a href="{link}">More</a> ' for link in links)
    return (
        f"<!doctype html><title>{title}</title>{head}<nav>{menu}</nav>"
        f"<main><h1>{title}</h1><p>{SENTENCE}</p><p>{text}</p><p>{SENTENCE} So it ends.</p></main>"
    )


def add_pages(server, links):
    """`links` has, for each path, the links of its page. The path is the title."""
    for path, targets in links.items():
        server.add(path, page(path, *targets))


def plain(text, status=200):
    return Reply(text, "text/plain", status)


def sitemap(*addresses, root="urlset"):
    entry = "url" if root == "urlset" else "sitemap"
    entries = "".join(f"<{entry}><loc>{address}</loc></{entry}>\n" for address in addresses)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{namespace}">\n{entries}</{root}>'.encode()
    )


class Crawled:
    """One whole crawl on a new client, with no cache to hide a second request."""

    def __init__(self, server, start="/", settings=None, **options):
        usual = {"cache_ttl_minutes": 0, "retries": 1, "browser_enabled": False, "only_hosts": ["127.0.0.1"]}
        server.requests.clear()
        with pincers.Client(pincers.Settings(**usual | (settings or {}))) as client:
            crawl = client.crawl(server.origin + start if start[0] == "/" else start, **options)
            self.outcomes = list(crawl)
        self.report = crawl.report
        self.pages = sorted(each.url.removeprefix(server.origin) for each in self.outcomes if each.page)
        self.errors = {
            each.url.removeprefix(server.origin): each.error for each in self.outcomes if each.error
        }
        asked = (request.target for request in server.requests)
        self.asked = sorted(path for path in asked if not path.endswith(("robots.txt", "llms.txt", ".xml")))
