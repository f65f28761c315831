"""Each labelled page as the model sees it: as it is, and in disguises."""

import random
import re
import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from turbohtml import Element

from pincers.html.content.blocks import Blocks
from pincers.html.content.features import Hints, Layout, as_matrix
from pincers.html.content.menus import remove_menus
from pincers.html.content.tokens import BUCKETS
from pincers.html.extract import VisiblePage
from training.labels import label_runs
from training.network import context_matrices
from training.scores import words
from training.vocabulary import token_tables

#: For each disguise of a page, the chance of each way of altering it.
_DISGUISES = (0.35, 0.5)
_MODERN_TAGS = "article, aside, figcaption, figure, footer, header, main, nav, section"


@dataclass
class Example:
    page: dict
    layout: Layout
    features: np.ndarray
    #: For each block: the share of it that is content, and how much it matters to the page's score.
    labels: np.ndarray
    weights: np.ndarray
    disguised: bool

    @cached_property
    def tables(self):
        return token_tables(self.layout, self.labels, self.weights)

    @cached_property
    def contexts(self):
        return context_matrices(self.layout)


def examples_of(page, seed):
    visible = VisiblePage(page["html"], page["url"])
    blocks = Blocks(visible.body)
    if not blocks:
        return []
    labels = label_runs(blocks, page)
    sizes = np.array([len(words(text)) for text in blocks.tree.texts]) + 0.01
    # When the right text is mostly not on the page, its labels would teach that content is noise.
    if labels @ sizes < max(5, 0.3 * len(words(page.get("text", "")))):
        return []

    place = {run: number for number, run in enumerate(blocks.tree.runs)}

    def example(hints, disguised):
        menus = remove_menus(visible.body)
        shown = Blocks(visible.body)
        for gap, menu in menus.items():
            gap.replace_with(menu)
        if not shown:
            return []
        layout, runs = Layout(shown, hints), [place[run] for run in shown.tree.runs]
        shares = shown.sum((labels * sizes)[runs]) / shown.sum(sizes[runs])
        weights = (layout.weight + 2) / (shares @ (layout.weight + 2) + 100)
        features = as_matrix(layout.features(), len(shown))
        return [Example(page, layout, features, shares, np.minimum(weights, 0.3), disguised)]

    examples = example(visible.hints, False)
    chance = random.Random(f"{seed} {page['id']}")
    # Each disguise is laid over the last: the second is the further from today's pages.
    for share in _DISGUISES:
        hints = visible.hints
        if chance.random() < share:
            _scramble_names(visible.body, chance)
            hints = Hints(hints.title, hints.description if chance.random() < 0.5 else "")
        if chance.random() < share:
            _age(visible.body, chance)
        if chance.random() < share:
            _thin_out(blocks.tree, labels, chance)
        for disguised in example(hints, True):
            if chance.random() < 0.7:
                # Every word becomes another, as in a language that the model has never seen.
                foreign = disguised.layout.words
                foreign.bucket = (foreign.bucket + chance.randrange(BUCKETS)) % BUCKETS
            examples.append(disguised)
    return examples


def _thin_out(tree, labels, chance):
    """Remove much of the boilerplate, so that a plain page is not taken for all content."""
    content, share = tree.total(tree.owner, labels > 0.2), chance.uniform(0.1, 0.6)
    boxes = (content == 0) & (tree.end - tree.index > 8)
    for element in (boxes & (content[tree.parent[tree.parent]] > 0)).nonzero()[0]:
        if chance.random() < share:
            tree.elements[element].clear()


def _scramble_names(body, chance):
    """Remove the classes and ids, or make most of their words meaningless."""
    salt, share, remove = chance.random(), chance.uniform(0.5, 1.3), chance.random() < 0.3

    def scrambled(word):
        code = zlib.crc32(f"{salt}{word[0]}".encode())
        return "".join(chr(97 + (code >> 4 * n) % 26) for n in range(7)) if code < share * 2**32 else word[0]

    for element in body.iter_elements(include_self=True):
        for name in "class", "id":
            if value := element.attr(name):
                element.attrs[name] = "" if remove else re.sub("[A-Za-z]+", scrambled, value)


def _age(body, chance):
    """Rewrite the page as it would have been written before HTML5. Its runs of text stay the same."""
    for element in body.select(_MODERN_TAGS):
        element.tag = "div"
    for element in body.select("[role], [itemprop]"):
        element.attrs.pop("role", None)
        element.attrs.pop("itemprop", None)
    if chance.random() < 0.5:
        tag = chance.choice(["div", "h2", "h3"])
        for heading in body.select("h1" if tag != "div" else "h1, h2, h3, h4"):
            heading.tag = tag
            heading.wrap_children(Element("b"))
    if chance.random() < 0.5:
        breaks = chance.choice([1, 2, 2, 2])
        for paragraph in body.select("p"):
            paragraph.insert_after(*(Element("br") for _ in range(breaks)))
            paragraph.unwrap()
    if chance.random() < 0.5:
        as_rows = chance.random() < 0.5
        for item in body.select("li"):
            item.insert_after(Element("br"))
            item.tag = "td" if as_rows else "span"
        for items in body.select("ul, ol"):
            items.tag = "div"
    if chance.random() < 0.5:
        for box in body.select("div:has(> div + div)"):
            box.tag = "td"
