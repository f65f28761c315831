"""A page's visible links, once each, with the part of the page that each stands in."""

import re
from collections.abc import Iterable

from turbohtml import Element

from pincers.html import regions
from pincers.html.addresses import Addresses
from pincers.html.facts import Link
from pincers.printable import one_line

_WEB_ADDRESS = re.compile(r"https?://(?:[^/?#\[]|\[[0-9a-f:.]+\])", re.IGNORECASE)
_LONGEST_TEXT = 200
_PARTS = {
    "Header": regions.HEADER,
    "Footer": regions.FOOTER,
    "Navigation": regions.NAVIGATION,
    "Sidebar": regions.SIDEBAR,
}


def visible_links(boxes: Iterable[Element], base_url: str) -> list[Link]:
    """`boxes` have been pruned."""
    addresses = Addresses(base_url)
    links: dict[str, Link] = {}
    for box in boxes:
        for anchor in box.select("a[href], area[href]"):
            url = addresses.absolute(anchor.attr("href") or "")
            if _WEB_ADDRESS.match(url) and not (url in links and links[url].text):
                links[url] = Link(_words(anchor), url, _part(anchor))
    return list(links.values())


def _words(anchor: Element) -> str:
    picture = anchor.select_one("img[alt]") or anchor
    text = anchor.text.strip() or anchor.attr("aria-label") or picture.attr("alt") or anchor.attr("title")
    return one_line(text or "", _LONGEST_TEXT)


def _part(anchor: Element) -> str:
    frame = anchor.closest(regions.SITE_FRAME)
    return (
        next((name for name, marked in _PARTS.items() if frame.matches(marked)), "Other")
        if frame
        else "Content"
    )
