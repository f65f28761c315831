"""Fits the vocabulary: logistic models over the hashed names and words that several sites share."""

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from pincers.html.content.tokens import BUCKETS
from pincers.html.content.vocabulary import (
    PAGE_ROWS,
    PATH_ROWS,
    WORD_ROWS,
    Vocabulary,
    name_scale,
    page_tokens,
)
from training.corpus import MANUALS

#: A token counts only when this many sites use it, so that no site is learned by its own names.
FEWEST_SITES = 4
_FORUMS, _CARDS, _OFFERS = {"forum", "forum-zh"}, {"listing", "collection"}, {"product", "service"}
#: The labelled kinds behind each name that a row of the vocabulary can have.
_KINDS = {
    "any": None,
    "forum": _FORUMS,
    "cards": _CARDS,
    "offer": _OFFERS,
    "manual": MANUALS,
    "shop": {"collection", "product"},
    "service": {"service"},
    "not_article": _FORUMS | _CARDS | _OFFERS,
}


def fit_vocabulary(examples):
    examples = [example for example in examples if not example.disguised]

    def learn(table, penalty, kinds=None, labels=None):
        chosen = [example for example in examples if not kinds or example.page["kind"] in kinds]
        tokens, shares, weights = zip(*(example.tables[table] for example in chosen), strict=True)
        sites = np.unique([example.page["site"] for example in chosen], return_inverse=True)[1]
        labels = np.concatenate(shares) if labels is None else np.array(labels)
        return _logistic(tokens, sites, labels, np.concatenate(weights), penalty)

    tables = [
        [learn("element", 0.3)],
        [learn("path", 1.0, _KINDS[row]) for row in PATH_ROWS],
        [learn("word", 0.05, _KINDS[row]) for row in WORD_ROWS],
        [learn("page", 0.02, labels=[e.page["kind"] in _KINDS[row] for e in examples]) for row in PAGE_ROWS],
    ]
    known = np.concatenate(tables).any(0)
    column = (known.cumsum() * known).astype(np.uint16)
    return Vocabulary(
        column, *(np.pad(np.array(table)[:, known], ((0, 0), (1, 0))).copy() for table in tables)
    )


def token_tables(layout, labels, weights):
    """For each part of the vocabulary: a page's rows of tokens, with their labels and weights."""
    blocks, tree = layout.blocks, layout.blocks.tree
    named = _rows(layout.names, name_scale(layout))

    runs = weights[blocks.of_run] * blocks.run_length / blocks.sum(blocks.run_length)[blocks.of_run]
    partial = blocks.count < len(blocks)
    mass, content = (
        np.bincount(blocks.name, tree.total(tree.owner, values) * partial)
        for values in (runs, runs * labels[blocks.of_run])
    )
    used = mass > 1e-6

    # Blocks under the same names share a row.
    steps, element = [blocks.name[np.zeros_like(blocks.leaf)]], blocks.leaf
    while element.any():
        steps.append(np.where(element > 0, blocks.name[element], -1))
        element = tree.parent[element]
    paths, path_of = np.unique(np.array(steps).T, axis=0, return_inverse=True)
    row, step = (paths >= 0).nonzero()
    above = sparse.csr_array(
        (np.ones(len(row), np.float32), (row, paths[row, step])), (len(paths), len(mass))
    )
    path_mass = np.bincount(path_of, weights)

    present = page_tokens(layout)
    page = sparse.csr_array(
        (np.full(len(present), len(present) ** -0.5), present, [0, len(present)]), (1, BUCKETS)
    )
    return {
        "element": (named[used], content[used] / mass[used], np.minimum(mass[used], 1) ** 0.5),
        "path": (above @ named, np.bincount(path_of, weights * labels) / path_mass, path_mass),
        "word": (_rows(layout.words, layout.weight**-0.5), labels, weights / layout.weight**0.3),
        "page": (page, [0], [1]),
    }


def _rows(tokens, scale):
    values = scale[tokens.string].astype(np.float32)
    return sparse.csr_array((values, (tokens.string, tokens.bucket)), (len(scale), BUCKETS))


def _logistic(tables, sites, labels, weights, penalty):
    """A weight for each bucket; zero unless enough sites use it."""
    rows = sparse.vstack(tables, "csr")
    site_of_row = sites.repeat([table.shape[0] for table in tables])
    by_site = (
        sparse.csr_array((np.ones(len(labels), np.float32), (site_of_row, np.arange(len(labels))))) @ rows
    )
    shared = (np.bincount(by_site.indices, minlength=BUCKETS) >= FEWEST_SITES).nonzero()[0]
    rows = rows[:, shared].astype(np.float64)
    # Scaling each weight by its curvature lets a few dozen steps converge. The last one is the intercept.
    scale = (np.append(rows.power(2).T @ weights, weights.sum()) / 6 + penalty) ** -0.5

    def loss(scaled):
        coefficients = scaled * scale
        logits = rows @ coefficients[:-1] + coefficients[-1]
        value = weights @ (np.logaddexp(0, logits) - labels * logits)
        errors = weights * (expit(logits) - labels)
        gradient = np.append(rows.T @ errors, errors.sum()) + penalty * coefficients
        return value + penalty * (coefficients @ coefficients) / 2, gradient * scale

    found = optimize.minimize(
        loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 20}
    )
    vocabulary = np.zeros(BUCKETS, np.float32)
    # Weights this coarse score the same, and compress to a fraction of the size.
    vocabulary[shared] = np.round((found.x * scale)[:-1] * 64) / 64
    return vocabulary
