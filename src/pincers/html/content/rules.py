"""Blocks that score low by themselves, and stay because of the content that they belong to."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pincers.html.content.blocks import ROLE
from pincers.html.content.features import PARENT, Layout
from pincers.html.content.tokens import BUCKETS, COPYRIGHT, Tokens
from pincers.html.content.tree import Array

_AUTHOR, _INSERT = 1, 2
_MEANING = np.zeros(BUCKETS, np.uint8)
_MEANING[Tokens(["author user username poster member nickname creator byline"], names=True).bucket] = _AUTHOR
_MEANING[
    Tokens(["figcaptiontag captiontag caption callout admonition note warning footnotes"], names=True).bucket
] = _INSERT

_PROFILE = re.compile(r"profile|member|user|author|uid|/u/|/people/", re.IGNORECASE)
_FURNITURE = ROLE["nav"] | ROLE["header"] | ROLE["footer"] | ROLE["aside"] | ROLE["form"] | ROLE["control"]
_NAME_LETTERS = 40
_BYLINE_LETTERS = 120
_CREDIT_LETTERS = 60
_SMALL_PAGE_LETTERS = 300
#: The share of an element's text that must be kept for the element to count as part of the content.
_MOSTLY = 0.7
_NONE = np.zeros(0, np.intp)


def companions(layout: Layout, scores: Array, chosen: Array) -> Iterator[tuple[str, Array]]:
    """Each rule's name, and the blocks without which `chosen` would mislead."""
    series, small_page = _series(layout, scores, chosen), _small_page(layout, scores)
    yield "series", series
    yield "small-page", small_page
    content = _Content(layout, scores, chosen | series | small_page)
    rules = {
        "gap": _gaps,
        "list": _list_items,
        "insert": _inserts,
        "heading": _headings,
        "author": _authors,
        "card-link": _card_links,
        "footnote": _footnotes,
    }
    for name, rule in rules.items():
        found = np.zeros(len(chosen), bool)
        found[rule(content)] = True
        yield name, found


def _series(layout: Layout, scores: Array, chosen: Array) -> Array:
    """The rest of a run of like blocks that is mostly kept, such as the short posts of a thread."""
    kept = layout.alike(chosen)
    # The paragraphs of one text are no series: the last of them is often an appeal to subscribe.
    spread = layout.blocks.total(chosen)[layout.ancestors[PARENT]] < 0.6 * kept
    found: Array = spread & (kept > 2) & (kept > 0.6 * layout.alike(None))
    found &= (layout.link_share < 0.9) & (scores > 0.1)
    return found


def _small_page(layout: Layout, scores: Array) -> Array:
    """A page of a few lines has nothing to spare, but for what it puts outside its own <main>."""
    inside = layout.inside[layout.blocks.leaf]
    plain: Array = (inside & _FURNITURE) == 0
    plain &= layout.size[plain].sum() < _SMALL_PAGE_LETTERS
    in_main = (inside & ROLE["main"]) != 0
    if (plain & in_main).any():
        plain &= in_main
    plain &= (scores > 0.15) | (layout.link_share + layout.kinds[COPYRIGHT] < 0.9)
    return plain


class _Content:
    """The blocks kept so far, seen from the elements around them."""

    def __init__(self, layout: Layout, scores: Array, kept: Array) -> None:
        self.layout, self.blocks, self.tree = layout, layout.blocks, layout.blocks.tree
        self.scores, self.kept = scores, kept
        self.kept_below = self.blocks.total(kept)
        #: For each element, how much of its text is kept.
        self.share = self.blocks.total(layout.size * kept) / (self.blocks.total(layout.size) + 1)

    @cached_property
    def post(self) -> Array:
        """For each element, the post or card that it lies in, or else the root."""
        layout, tree = self.layout, self.tree
        boxes = ((layout.shell == tree.index) & (self.kept_below > 0) & (self.blocks.count > 1)).nonzero()[0]
        stamps = np.sort(layout.stamp[boxes])
        twins = stamps.searchsorted(layout.stamp[boxes], "right") - stamps.searchsorted(layout.stamp[boxes])
        repeated = np.zeros(len(tree.index), bool)
        repeated[boxes[twins > 1]] = True
        return tree.nearest(repeated)

    def named(self, meaning: int) -> Array:
        names = self.layout.names
        found: Array = names.sum(_MEANING.take(names.bucket) == meaning) > 0
        return found[self.blocks.name]

    def under(self, elements: Array) -> Array:
        """Which blocks lie in one of these elements."""
        return self.tree.sum_above(elements).take(self.blocks.leaf) > 0


def _inserts(content: _Content) -> Array:
    """Captions, callouts, code and tables in the midst of the content."""
    blocks, layout = content.blocks, content.layout
    host = content.tree.nearest(content.kept_below > 0)[blocks.element]
    insert: Array = content.under(content.named(_INSERT) & (blocks.count < 12))
    insert |= (blocks.roles[blocks.element] & (ROLE["code"] | ROLE["table"])) != 0
    insert &= (host > 0) & (content.share[host] > _MOSTLY) & (layout.link_share < 0.9) & ~layout.repeated
    is_credit = (layout.size < _CREDIT_LETTERS) & (layout.kinds[COPYRIGHT] > 0)
    insert &= ~is_credit & (content.scores > 0.02)
    return insert


def _gaps(content: _Content) -> Array:
    """A few blocks of plain text between two kept ones of the same element."""
    layout = content.layout
    back, on = layout.distances(content.kept)
    parent = layout.ancestors[PARENT]
    same: Array = parent.take(layout.index - back, mode="clip") == parent
    same &= parent.take(layout.index + on, mode="clip") == parent
    same &= (back + on <= 4) & (layout.link_share + layout.control_share < 0.9) & (content.scores > 0.2)
    return same


def _list_items(content: _Content) -> Array:
    """What is missing from a list that is mostly kept."""
    blocks, lists = content.blocks, content.tree.parent
    items = blocks.has("item") & (blocks.count > 0)
    missing = items & (content.kept_below == 0) & (content.share[lists] > 0.5)
    # Items that are nearly all content are steps or terms; the rest are cards, whose buttons may go.
    completed = missing | (items & (content.share[lists] > 0.85))
    return content.under(completed) if completed.any() else _NONE


def _headings(content: _Content) -> Array:
    """A heading right above kept text, and the list that a kept heading announces."""
    blocks, layout, kept = content.blocks, content.layout, content.kept
    heading = layout.is_heading[:-1] & (layout.stop[PARENT, :-1] > layout.index[1:])
    found = np.zeros(len(kept), bool)
    found[:-1] = heading & kept[1:] & (content.scores[:-1] > 0.05)
    is_list = (blocks.roles[blocks.element[1:]] & ROLE["list"]) != 0
    found[1:] |= heading & kept[:-1] & is_list & (layout.index[:-1] != layout.headline)
    return found


def _authors(content: _Content) -> Array:
    """The first name in each of several posts."""
    blocks, tree = content.blocks, content.tree
    if not content.post.any():
        return _NONE
    names = content.named(_AUTHOR) & (blocks.count < 8) & (content.post > 0)
    if not names.any():
        dropped = (
            (content.post > 0)
            & (blocks.name > 0)
            & (tree.total(tree.owner, content.kept[blocks.of_run]) == 0)
        )
        links = (blocks.has("link") & dropped).nonzero()[0]
        names[links] = [bool(_PROFILE.search(tree.elements[n].attr("href") or "")) for n in links.tolist()]
    if not names.any():
        return _NONE
    runs = (
        (tree.sum_above(names)[tree.owner] > 0)
        & (blocks.run_length > 1)
        & (blocks.run_length <= _NAME_LETTERS)
    )
    runs &= content.layout.size[blocks.of_run] <= _BYLINE_LETTERS
    return _first_in_each(blocks.of_run[runs], content.post[tree.owner[runs]])


def _card_links(content: _Content) -> Array:
    """The link of each card in a listing that would otherwise be left with none."""
    blocks, layout = content.blocks, content.layout
    card = content.post[blocks.element]
    titles = (layout.link_share > 0.9) & (card > 0) & (layout.size > 15) & ~layout.repeated & ~content.kept
    if not titles.any():
        return _NONE
    unlinked = blocks.total(content.kept & (layout.link_share > 0))[card] == 0
    kept_before = content.kept.cumsum() - content.kept
    leads = kept_before == kept_before[blocks.first[card]]
    titles &= unlinked & leads
    return _first_in_each(titles.nonzero()[0], card[titles])


def _first_in_each(candidates: Array, posts: Array) -> Array:
    firsts = dict(zip(posts[::-1].tolist(), candidates[::-1].tolist(), strict=True))
    return np.array(list(firsts.values()) if len(firsts) > 1 else [], np.intp)


def _footnotes(content: _Content) -> Array:
    """The notes that kept text points to."""
    blocks, tree = content.blocks, content.tree
    root = tree.elements[0]

    def block_of(element: int) -> int:
        return int(blocks.of_run.take(tree.opened.searchsorted(element, "right"), mode="clip"))

    cited = {
        (mark.attr("href") or "")[1:]
        for mark in root.select('a[href^="#"]:is(sup > *, :has(> sup), [role=doc-noteref], [href^="#fn"])')
        if content.kept[block_of(tree.numbers[mark])]
    }
    if not cited:
        return _NONE
    found = np.zeros(len(blocks), bool)
    for note in root.select("[id], a[name]"):
        if (note.attr("id") or note.attr("name")) in cited:
            number = tree.numbers[note]
            found[block_of(number) :][: min(max(blocks.count[number], 1), 5)] = True
    return found
