"""The places where a page states facts about itself, each read once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any

from turbohtml import Document, Element, Node, Text, unescape

from pincers.html.metadata.structured import read_objects, types_of
from pincers.printable import one_line

_NOT_WORD = re.compile(r"[\W_]+")
_ENTITY = re.compile(r"&(?:#\w{1,7}|amp|quot|apos|nbsp|[lr][sd]quo|[mn]dash|hellip);")
_NOT_SHOWN = frozenset(("script", "style", "noscript", "template", "title", "option", "textarea"))
_ARTICLE = re.compile(r"Article|Posting|Report|Blog$|Recipe|HowTo|Question")
_PAGE = re.compile(r"Page$")
_CATALOGUE = re.compile(r"Product|CollectionPage|ItemList|Service|SoftwareApplication")
_ELSEWHERE = (
    "footer:not(article footer), nav, aside, blockquote, #comments, :is(div, section, ul, ol, li):is("
    ".comment, .comments, [class*=comment-list], [class*=testimonial], [class*=reviews], [class*=related])"
)


def as_field(text: str, limit: int) -> str:
    """Page text as a bounded field. Entities are decoded again, as many sites escape them twice."""
    return one_line(_ENTITY.sub(lambda found: unescape(found[0]), text[: limit * 20]), limit)


@lru_cache(maxsize=64)
def key(text: str) -> str:
    """What is left to compare when case, spacing and punctuation differ."""
    return _NOT_WORD.sub("", text).casefold()


def is_elsewhere(element: Element) -> bool:
    """Whether a name or date in this element would belong to a comment, a teaser or the site."""
    return element.closest(_ELSEWHERE) is not None


@dataclass
class Byline:
    """The pieces of text that stand right after and right before the headline, nearest first."""

    headline: Element | None

    @cached_property
    def after(self) -> list[str]:
        return _pieces(self.headline.following, 30, 700) if self.headline else []

    @cached_property
    def before(self) -> list[str]:
        return _pieces(self.headline.preceding, 6, 150) if self.headline else []


class Sources:
    def __init__(self, document: Document, url: str) -> None:
        self.document = document
        self.url = url
        self.objects = read_objects(document)
        typed = [(types_of(item), item) for item in self.objects]
        self.articles = [item for types, item in typed if _ARTICLE.search(types)]
        self.pages = [item for types, item in typed if _PAGE.search(types)]
        self._meta: dict[str, list[str]] = {}
        for tag in document.find_all("meta"):
            if content := tag.attr("content"):
                name = (
                    tag.attr("property") or tag.attr("name") or tag.attr("itemprop") or tag.attr("http-equiv")
                )
                self._meta.setdefault((name or "").lower(), []).append(content)
        # The names and dates on such a page are those of its items and reviews.
        self.lists_or_sells = not self.articles and (
            "product" in self.meta("og:type") or any(_CATALOGUE.search(types) for types, _ in typed)
        )

    def meta(self, *names: str) -> str:
        """The content of the first of these meta tags that the page has."""
        return next(self.metas(*names), "")

    def metas(self, *names: str) -> Iterator[str]:
        return chain.from_iterable(self._meta.get(name, ()) for name in names)

    def name_of(self, value: Any) -> str:
        """The name of a JSON-LD person or organisation, which may be given in place or by reference."""
        if isinstance(value, dict):
            target = value.get("@id")
            twins = (item for item in self.objects if target and item.get("@id") == target)
            value = next((item["name"] for item in chain([value], twins) if item.get("name")), "")
        return value if isinstance(value, str) else ""


def _pieces(nodes: Iterator[Node], count: int, length: int) -> list[str]:
    pieces: list[str] = []
    for node in islice(nodes, count * 12):
        if type(node) is Text and (text := node.data.strip()):
            parent = node.parent
            if isinstance(parent, Element) and parent.tag not in _NOT_SHOWN:
                pieces.append(" ".join(text[:400].split()))
                length -= len(pieces[-1])
                if length < 0 or len(pieces) == count:
                    break
    return pieces
