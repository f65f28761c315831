"""The order of the stages that turn an HTML page into its content."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from turbohtml import Element

from pincers.html import css_selector
from pincers.html.addresses import Addresses
from pincers.html.content.explanation import ScoredBlock, scored_blocks
from pincers.html.content.model import Model
from pincers.html.content.selection import remove_others, select
from pincers.html.metadata import read_metadata
from pincers.html.normalise.dom import Output
from pincers.html.page import VisiblePage
from pincers.html.parse import parse
from pincers.html.recovery import articles
from pincers.html.recovery.products import add_product_facts
from pincers.html.render import render
from pincers.html.visibility.prune import count_letters

_WEB_ADDRESS = re.compile(r"https?://(?:[^/?#\[]|\[[0-9a-f:.]+\])", re.IGNORECASE)


@dataclass(frozen=True)
class Extraction:
    """What was read from a page. `extractor` says where `content` came from."""

    title: str
    content: str
    extractor: str
    metadata: dict[str, Any] = field(default_factory=dict)
    headings: dict[str, int] = field(default_factory=dict)
    """For text output, which has no marks: the level of each heading, by its words."""


def extract(
    source: bytes | str,
    *,
    url: str = "",
    encoding: str | None = None,
    output: Output = "markdown",
    full_page: bool = False,
    selector: str | None = None,
    exclude: str | None = None,
    model: Model | None = None,
    record: list[ScoredBlock] | None = None,
) -> Extraction:
    """The page's main content, or all that is visible, or what `selector` matches.

    `encoding` is the charset label that the server sent, and `exclude` selects elements to remove first.
    `record` gets the verdict on each block.
    """
    page = VisiblePage(parse(source, encoding), url, selector, exclude, menus=full_page or bool(selector))
    facts = page.facts
    if selector:
        root, extractor = css_selector.gather(page.body, page.marked, selector), "selector"
    elif full_page:
        root, extractor = page.body, "full-page"
    else:
        root, extractor = _main_content(page, model, record)
    headings: dict[str, int] = {}
    content = render(root, base_url=facts.base_url, title=facts.title, output=output, headings=headings)
    if not (content or selector or full_page):
        return extract(source, url=url, encoding=encoding, output=output, full_page=True, exclude=exclude)
    return Extraction(facts.title, content, extractor, facts.to_dict(), headings)


def explain(source: bytes | str, *, url: str = "", encoding: str | None = None) -> list[ScoredBlock]:
    """Every block of the page in order, with its score and the rule that kept or dropped it."""
    record: list[ScoredBlock] = []
    extractor = extract(source, url=url, encoding=encoding, record=record).extractor
    if extractor in ("main-content", "noscript"):
        return record
    return [replace(block, kept=extractor == "full-page", rule=extractor) for block in record]


def links(source: bytes | str, *, url: str = "", encoding: str | None = None) -> list[str]:
    """Every distinct absolute http(s) link of the page, in order."""
    document = parse(source, encoding)
    addresses = Addresses(read_metadata(document, url).base_url)
    targets = (
        addresses.absolute(anchor.attr("href") or "") for anchor in document.select("a[href], area[href]")
    )
    return list(dict.fromkeys(target for target in targets if _WEB_ADDRESS.match(target)))


def _main_content(
    page: VisiblePage, model: Model | None, record: list[ScoredBlock] | None
) -> tuple[Element, str]:
    """The chosen or recovered content, and its origin. It is empty when no part of the page stands out."""
    root, extractor = page.body, "noscript" if page.used_noscript else "main-content"
    selection = select(root, page.hints, model)
    if record is not None:
        record += scored_blocks(root, selection, page.menus)
    if selection and selection.kept.any():
        remove_others(selection.blocks, selection.kept)
    elif selection or page.menus:
        root.clear()
    letters, data = count_letters(root), page.facts.structured_data
    if letters < articles.STUB_LETTERS and (found := articles.recover(data, page.scripts, letters)):
        return found
    if letters:
        add_product_facts(root, data)
    return root, extractor
