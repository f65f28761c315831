"""What holds of a selection whatever the scores say, judged from the DOM and not from the rules' arrays.

Each function gives a verdict on every case of its kind in the page: True where the promise is kept.
"""

from collections import defaultdict
from itertools import takewhile

from turbohtml import Element, Text

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class Verdicts:
    def __init__(self, selection):
        blocks = selection.blocks
        self.body = blocks.tree.elements[0]
        self._kept = dict(zip(blocks.tree.runs, selection.kept[blocks.of_run].tolist(), strict=True))

    def of(self, node):
        """The set of verdicts on a node's text. It is empty when there is no text."""
        nodes = [node] if isinstance(node, Text) else node.descendants
        return {self._kept[each] for each in nodes if each in self._kept}

    def is_even(self, parts):
        """Whether all of these parts keep some text, or none does."""
        return len({True in verdicts for verdicts in map(self.of, parts) if verdicts}) < 2


def _children(element, tags=None):
    return [
        child
        for child in element.children
        if isinstance(child, Element) and child.tag in (tags or [child.tag])
    ]


def bodies(page):
    """A kept heading, term or lead-in keeps some of what follows it."""
    for opener in page.body.select("h2, h3, h4, h5, h6, dt, summary, p"):
        if page.of(opener) != {True} or (opener.tag == "p" and not opener.text.strip().endswith((":", "："))):
            continue
        following = (node for node in opener.next_siblings if isinstance(node, Element | Text))
        section = takewhile(lambda node: getattr(node, "tag", "") not in HEADINGS, following)
        parts = [node for node in section if page.of(node) or _has_picture(node)]
        if parts and not _has_picture(parts[0]):
            yield any(True in page.of(part) for part in (parts if opener.tag in HEADINGS else parts[:1]))


def _has_picture(node):
    return isinstance(node, Element) and (node.tag == "img" or node.find("img") is not None)


def wholes(page):
    """A code block, a list and a table with a header stay or go whole."""
    for code in page.body.select("pre"):
        yield len(page.of(code)) < 2
    for items in page.body.select("ul, ol, dl"):
        yield page.is_even(_children(items, ("li", "dt", "dd")))
    for table in page.body.select("table:has(th + th):not(:has(table))"):
        yield page.is_even(table.select("td, th"))


def fields(page):
    """A field that most of the kept cards of one template keep is kept by all of them."""
    for box in page.body.select(":has(> [class] + [class] + [class])"):
        by_field = defaultdict(list)
        for card in _children(box):
            if card.attr("class") and True in page.of(card):
                for field in _children(card, ("div", "p", *HEADINGS)):
                    if field.attr("class") and not field.select_one("div, p, ul") and page.of(field):
                        by_field[card.tag, card.attr("class"), field.tag, field.attr("class")].append(
                            (card, True in page.of(field))
                        )
        for cases in by_field.values():
            kept = [is_kept for _, is_kept in cases]
            if len({card for card, _ in cases}) == len(cases) > 2 and 2 * sum(kept) > len(kept):
                yield all(kept)


PROMISES = (bodies, wholes, fields)
