"""From the blocks' scores to the blocks that stay, and a tree that holds only those."""

from itertools import pairwise

import numpy as np
from turbohtml import Element

from pincers.html.content.blocks import Blocks
from pincers.html.content.features import Hints, Layout
from pincers.html.content.model import Model, shipped_model
from pincers.html.content.repeats import copies
from pincers.html.content.rules import companions
from pincers.html.content.tree import Array

_SURE, _DOUBTFUL_LINKS, _DOUBTFUL, _HOPELESS = 0.9, 0.7, 0.4, 0.1
_ARTICLE_WORDS = 60
_BOOK_LETTERS = 100_000


class Selection:
    """Which blocks are main content, and the rules that made it so."""

    def __init__(self, blocks: Blocks, scores: Array, kept: Array) -> None:
        self.blocks, self.scores, self.kept = blocks, scores, kept
        self._steps = [("score", kept)]

    def revise(self, rule: str, kept: Array) -> None:
        self.kept = kept
        self._steps.append((rule, kept))

    def rules(self) -> list[str]:
        """For each block, the last rule that changed its verdict."""
        last = np.zeros(len(self.blocks), np.intp)
        for step, ((_, before), (_, after)) in enumerate(pairwise(self._steps), 1):
            last[before != after] = step
        return [self._steps[step][0] for step in last.tolist()]


def select(body: Element, hints: Hints, model: Model | None = None) -> Selection | None:
    """The verdict on each block of a page, if it has text. Nothing is kept when no block stands out."""
    blocks = Blocks(body)
    if not blocks:
        return None
    layout = Layout(blocks, hints)
    return choose(layout, (model or shipped_model()).score(layout))


def choose(layout: Layout, scores: Array) -> Selection:
    blocks, headline = layout.blocks, layout.headline
    if scores.max() <= _HOPELESS:
        return Selection(blocks, scores, np.zeros(len(blocks), bool))
    chosen = _best_expected_f1(scores, layout.weight)
    # A great mass of doubtful teasers can outweigh a short article, however sure that is.
    if layout.weight[scores > _SURE].sum() > _ARTICLE_WORDS:
        is_article = layout.prose[scores > _SURE].sum() > 0.3 * layout.size[chosen].sum()
        chosen &= scores > np.where(is_article & (layout.link_share > 0.7), _DOUBTFUL_LINKS, _DOUBTFUL)
    selection = Selection(blocks, scores, chosen)
    # The model has seen no page this long, and its doubts about one are worth little.
    if layout.prose_below[0] > _BOOK_LETTERS:
        selection.revise("book", chosen | (layout.prose > 0))
    for rule, found in companions(layout, scores, selection.kept):
        selection.revise(rule, selection.kept | found)
    selection.revise("repeat", selection.kept & ~copies(layout, scores, selection.kept))
    # Older pages have a bare line for a headline. The title that opens the content takes its place.
    is_bare = blocks.count[blocks.element[headline]] > 1 and blocks.texts[headline] == layout.title
    if is_bare and selection.kept.sum() > 1:
        selection.revise("title", selection.kept & (layout.index != headline))
    return selection


def _best_expected_f1(scores: Array, weights: Array) -> Array:
    order = (-scores).argsort()
    found = (scores * weights)[order].cumsum()
    f1 = found / (weights[order].cumsum() + found[-1])
    return scores >= scores[order[f1.argmax()]]  # type: ignore[no-any-return]


def remove_others(blocks: Blocks, kept: Array) -> None:
    """Take every block that is not kept out of the page, with the pictures that belong to it."""
    tree = blocks.tree
    run_kept = kept[blocks.of_run]
    runs, kept_runs = tree.total(tree.owner), tree.total(tree.owner, run_kept)
    cut = (kept_runs > 0) & (kept_runs < runs)
    # An element without text stays when it stands among kept text, or beside it in a mostly kept parent.
    following = tree.opened.searchsorted(tree.index, "right")
    padded = np.concatenate([[False], run_kept, [False]])
    before, after = padded[following], padded[following + 1]
    mostly_kept = tree.total(tree.owner, run_kept * blocks.run_length) > 0.7 * tree.total(
        tree.owner, blocks.run_length
    )
    mostly_kept[0] = False
    belongs = (runs == 0) & ((before & after) | ((before | after) & mostly_kept[tree.parent]))
    # So does a figure's picture, when only its credit was dropped.
    loses_text = cut
    credited = blocks.has("figure") & (blocks.count == 1) & (kept_runs == 0) & mostly_kept[tree.parent]
    if credited.any():
        credited &= (tree.sum_below(blocks.has("image")) > 0) & (tree.sum_below(blocks.has("link")) == 0)
        belongs |= credited
        loses_text = cut | (tree.sum_above(credited) > 0)
    for element in (cut[tree.parent] & (kept_runs == 0) & ~belongs).nonzero()[0].tolist():
        tree.elements[element].extract()
    for run in (~run_kept & loses_text[tree.owner]).nonzero()[0].tolist():
        tree.runs[run].extract()
    # A table that lost some of its text was the page's layout: data tables are kept whole.
    table = blocks.has("table")
    if (cut & table).any():
        parts = (table | blocks.has("row") | blocks.has("cell")) & (cut & table)[tree.nearest(table)]
        for element in parts.nonzero()[0].tolist():
            tree.elements[element].tag = "div"
