"""A list or a table stays or goes whole. Plain ones are one block; these rules are for the rich ones."""

import numpy as np

from pincers.html.content.rules.draft import Draft
from pincers.html.content.tree import Array

_DOUBTFUL = 0.5


def lists(draft: Draft) -> Array:
    blocks, parent = draft.blocks, draft.tree.parent
    items = blocks.has("item") & (blocks.count > 0) & blocks.has("list")[parent]
    return _mend(draft, items, parent)


def tables(draft: Draft) -> Array:
    """A table with rows of one width holds data. Any other lays out the page, and may be cut."""
    blocks, tree = draft.blocks, draft.tree
    torn = blocks.has("table") & (draft.kept_below > 0) & (draft.kept_below < blocks.count)
    if not torn.any():
        return draft.kept
    table, row, cell = tree.nearest(blocks.has("table")), blocks.has("row"), blocks.has("cell")
    width = np.bincount(tree.parent[cell], minlength=len(row))
    widest = np.zeros(len(row), np.intp)
    np.maximum.at(widest, table[row], width[row])
    full = row & (width > 1) & (width == widest[table])
    full_rows, rows = (np.bincount(table[marked], minlength=len(row)) for marked in (full, row))
    grids = torn & (full_rows > 2) & (full_rows > 0.7 * rows)
    return _mend(draft, cell & (blocks.count > 0) & grids[table], table)


def _mend(draft: Draft, parts: Array, whole: Array) -> Array:
    """Add the parts that a kept whole lacks, or drop it when its few kept blocks are all doubtful."""
    missing = parts & (draft.kept_below == 0) & (draft.kept_below[whole] > 0)
    if not missing.any():
        return draft.kept
    strays = np.zeros(len(parts), bool)
    strays[whole[missing]] = True
    strays &= (draft.share < 0.3) & (draft.blocks.total(draft.scores > _DOUBTFUL) == 0)
    return draft.keeping(draft.under(missing)) & ~draft.under(strays)
