"""Prepares a parsed page for the choice of its content."""

from turbohtml import Document, Element

from pincers.html import css_selector
from pincers.html.content.features import Hints
from pincers.html.content.menus import remove_menus
from pincers.html.metadata import read_metadata
from pincers.html.normalise import preserve
from pincers.html.recovery import articles
from pincers.html.visibility.prune import remove_invisible


class VisiblePage:
    """A parsed page whose `body` holds only what a person could see, and its menus only if asked.

    The model's pages come from here in training too, so that it is served what it learned from.
    """

    def __init__(
        self,
        document: Document,
        url: str = "",
        selector: str | None = None,
        exclude: str | None = None,
        *,
        menus: bool = False,
    ) -> None:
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
