"""The order of the stages that turn an HTML page into its content."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import turbohtml
from turbohtml import Document, Element, Namespace

from pincers.html import css_selector
from pincers.html.addresses import Addresses
from pincers.html.content.blocks import Blocks
from pincers.html.content.features import Hints, Layout
from pincers.html.content.menus import remove_menus
from pincers.html.content.model import Model, shipped_model
from pincers.html.content.selection import choose, has_main_content, remove_others
from pincers.html.metadata import read_metadata
from pincers.html.normalise import preserve
from pincers.html.normalise.dom import Output
from pincers.html.recovery import articles
from pincers.html.recovery.products import add_product_facts
from pincers.html.render import render
from pincers.html.visibility.prune import count_letters, remove_invisible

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


@dataclass(frozen=True)
class ScoredBlock:
    """One block of text, with the model's estimate, from 0 to 1, that it is main content."""

    score: float
    kept: bool
    path: str
    text: str


class VisiblePage:
    """A parsed page whose `body` holds only what a person could see, and its menus only if asked."""

    def __init__(
        self,
        source: bytes | str,
        url: str = "",
        encoding: str | None = None,
        selector: str | None = None,
        exclude: str | None = None,
        *,
        menus: bool = True,
    ) -> None:
        document = _parse(source, encoding)
        self.facts = read_metadata(document, url)
        self.hints = Hints.of(document, self.facts, url)
        self.body = document.select_one("body") or Element("body")
        self.scripts = document.select("script:not([src])")
        excluded = css_selector.select(document, exclude) if exclude else []
        self.marked = css_selector.mark(document, self.body, selector) if selector else []
        for element in excluded:
            element.extract()
        if document not in self.body.ancestors:
            self.body.clear()
        self.menus = {} if menus else remove_menus(self.body)
        self.used_noscript = articles.unwrap_noscript(self.body)
        preserve(self.body)
        remove_invisible(document, self.body)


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
) -> Extraction:
    """The page's main content, or all that is visible, or what `selector` matches.

    `encoding` is the charset label that the server sent, and `exclude` selects elements to remove first.
    """
    page = VisiblePage(source, url, encoding, selector, exclude, menus=full_page or bool(selector))
    facts = page.facts
    if selector:
        root, extractor = css_selector.gather(page.body, page.marked, selector), "selector"
    elif full_page:
        root, extractor = page.body, "full-page"
    else:
        root, extractor = _main_content(page, model or shipped_model())
    headings: dict[str, int] = {}
    content = render(root, base_url=facts.base_url, title=facts.title, output=output, headings=headings)
    if not (content or selector or full_page):
        return extract(source, url=url, encoding=encoding, output=output, full_page=True, exclude=exclude)
    return Extraction(facts.title, content, extractor, facts.to_dict(), headings)


def explain(source: bytes | str, *, url: str = "", encoding: str | None = None) -> list[ScoredBlock]:
    """Every block of the page with its score, in page order. Menus that the model never sees score 0."""
    page = VisiblePage(source, url, encoding, menus=False)
    verdicts = {}
    if blocks := Blocks(page.body):
        layout = Layout(blocks, page.hints)
        scores = shipped_model().score(layout)
        chosen = choose(layout, scores) | (not has_main_content(scores))
        by_block = list(zip(scores.tolist(), chosen.tolist(), strict=True))
        verdicts = {run: by_block[block] for run, block in zip(blocks.tree.runs, blocks.of_run, strict=True)}
    for gap, menu in page.menus.items():
        remove_invisible(menu, menu)
        gap.replace_with(menu)
    blocks = Blocks(page.body)
    rows = []
    for block, run in enumerate(blocks.first_run):
        score, kept = verdicts.get(blocks.tree.runs[run], (0.0, False))
        rows.append(ScoredBlock(score, kept, blocks.path(block), " ".join(blocks.texts[block].split())))
    return rows


def links(source: bytes | str, *, url: str = "", encoding: str | None = None) -> list[str]:
    """Every distinct absolute http(s) link of the page, in order."""
    document = _parse(source, encoding)
    addresses = Addresses(read_metadata(document, url).base_url)
    targets = (
        addresses.absolute(anchor.attr("href") or "") for anchor in document.select("a[href], area[href]")
    )
    return list(dict.fromkeys(target for target in targets if _WEB_ADDRESS.match(target)))


def _main_content(page: VisiblePage, model: Model) -> tuple[Element, str]:
    """The chosen or recovered content, and its origin. It is empty when no part of the page stands out."""
    root, extractor = page.body, "noscript" if page.used_noscript else "main-content"
    if blocks := Blocks(root):
        layout = Layout(blocks, page.hints)
        scores = model.score(layout)
        if has_main_content(scores):
            remove_others(blocks, choose(layout, scores))
        else:
            root.clear()
    elif page.menus:
        root.clear()
    letters, data = count_letters(root), page.facts.structured_data
    if letters < articles.STUB_LETTERS and (found := articles.recover(data, page.scripts, letters)):
        return found
    if letters:
        add_product_facts(root, data)
    return root, extractor


def _parse(source: bytes | str, encoding: str | None) -> Document:
    parse = partial(
        turbohtml.parse, source, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
    )
    with suppress(LookupError, ValueError):  # A label that the standard does not know is ignored.
        turbohtml.parse(b"", encoding=encoding)
        parse = partial(parse, encoding=encoding)
    document = parse()
    # An unclosed frame in <noscript> swallows the rest of the page, unless scripts are on.
    if any("</noscript>" in frame.text for frame in document.iter_elements("iframe")):
        document = parse(scripting=True)
        document.remove("noscript")
    # A browser shows what a declarative shadow root holds.
    for template in document.select("template[shadowrootmode]"):
        if template.namespace is Namespace.HTML:
            template.replace_with(*template[0].children)
    return document
