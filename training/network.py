"""Fits the network with AdamW. The gradients are written out, so that no framework is needed."""

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.special import expit

from pincers.html.content.model import SHARED_UNITS, Network, contexts, squash

FIRST_UNITS, SECOND_UNITS = 64, 32
EPOCHS = 9
LEARNING_RATE = 0.005
WEIGHT_DECAY = 0.25
DROPPED_WEIGHTS, DROPPED_FEATURES = 0.15, 0.25
PAGES_PER_BATCH = 8
#: A site with n pages counts n ** (1 - SITE_POWER) times.
SITE_POWER = 0.3
#: The small file has most of the corpus's scripts and forum engines.
FILE_WEIGHTS = {"wcxb": 1, "magic": 2, "snippets": 1}


class _Batch:
    """Several pages as one list of blocks, with their contexts as sparse matrices."""

    def __init__(self, examples, inputs, importance):
        self.inputs = np.concatenate(inputs)
        self.labels = np.concatenate([example.labels for example in examples])
        self.words = np.concatenate([example.layout.weight for example in examples])
        self.page = np.arange(len(examples)).repeat([len(example.labels) for example in examples])
        self.importance = np.array(importance)[self.page]
        means, heard = zip(*(example.contexts for example in examples), strict=True)
        self.means = sparse.block_diag(means, "csr")
        offsets = np.cumsum([0, *(mean.shape[0] for mean in means[:-1])])
        self.heard = np.concatenate([part + offset for part, offset in zip(heard, offsets, strict=True)])
        places = np.arange(self.heard.size)
        self.unheard = sparse.csc_array(
            (np.ones(len(places), np.float32), (self.heard.ravel(), places)),
            (self.means.shape[0], len(places)),
        )

    def errors(self, scores):
        """The gradient of a cross-entropy over words, in which each page counts alike, however wrong."""
        sizes = (self.words + 2) ** 0.8
        at_stake = np.bincount(self.page, sizes * np.maximum(self.labels, scores))[self.page]
        return ((scores - self.labels) * self.importance * sizes / (at_stake + 30)).astype(np.float32)


def context_matrices(layout):
    """A row of averaging weights for each distinct context, and the rows that each block listens to."""
    start, stop, loudness = contexts(layout)
    size = len(loudness)
    spans, heard = np.unique(np.vstack([start * (size + 1) + stop, np.full(size, size)]), return_inverse=True)
    first, last = np.divmod(spans, size + 1)
    bounds = np.append(0, (last - first).cumsum())
    members = np.arange(bounds[-1]) - (bounds[:-1] - first).repeat(last - first)
    sums = sparse.vstack(
        [
            sparse.csr_array((loudness[members], members, bounds), (len(spans), size)),
            sparse.csr_array((loudness, (layout.template, layout.index))),
        ]
    )
    means = (sparse.diags_array(1 / (sums.sum(1) + 0.001)) @ sums).astype(np.float32).tocsr()
    return means, np.vstack([heard.reshape(-1, size), len(spans) + layout.template]).T


def fit_network(examples, features, seed):
    chance = np.random.default_rng(seed)
    sample = np.hstack(
        [f[:, chance.random(f.shape[1]) < 10 * e.weights] for e, f in zip(examples, features, strict=True)]
    )
    scale = np.array([2 * np.median(np.abs(row[row != 0])) if row.any() else 1 for row in sample], np.float32)
    squash(sample, scale)
    mean, spread = sample.mean(1), sample.std(1) + 0.05
    pages_of_site = Counter(example.page["site"] for example in examples)
    importance = [
        FILE_WEIGHTS[e.page["file"]] * pages_of_site[e.page["site"]] ** -SITE_POWER for e in examples
    ]
    batches = [
        _Batch(
            [examples[n] for n in part],
            [np.ascontiguousarray((squash(features[n].copy(), scale).T - mean) / spread) for n in part],
            [importance[n] for n in part],
        )
        for part in np.array_split(chance.permutation(len(examples)), len(examples) // PAGES_PER_BATCH)
    ]
    first, first_bias, *rest = _descend(batches, chance)
    # The standardising of the inputs is folded into the first layer.
    first /= spread[:, None]
    return Network(scale, first, first_bias - mean @ first, *rest)


def _descend(batches, chance):
    inputs, heard = batches[0].inputs.shape[1], batches[0].heard.shape[1] * SHARED_UNITS
    weights = []
    for shape in (inputs, FIRST_UNITS), (FIRST_UNITS + heard, SECOND_UNITS), (SECOND_UNITS,):
        weights += [
            chance.standard_normal(shape, np.float32) / shape[0] ** 0.5,
            np.zeros(shape[1:] or 1, np.float32),
        ]
    momenta, variances = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    order = np.concatenate([chance.permutation(len(batches)) for _ in range(EPOCHS)])
    for step, batch in enumerate(order.tolist(), 1):
        mask = (chance.random((inputs, FIRST_UNITS)) > DROPPED_WEIGHTS) & (
            chance.random((inputs, 1)) > DROPPED_FEATURES
        )
        mask = mask / np.float32((1 - DROPPED_WEIGHTS) * (1 - DROPPED_FEATURES))
        rate = LEARNING_RATE * min(step / 100, 1 - step / len(order))
        gradients = _gradients(batches[batch], mask, *weights)
        for weight, gradient, momentum, variance in zip(weights, gradients, momenta, variances, strict=True):
            momentum += 0.1 * (gradient - momentum)  # noqa: PLW2901
            variance += 0.01 * (gradient**2 - variance)  # noqa: PLW2901
            weight -= rate * (momentum / (np.sqrt(variance) + 1e-6) + WEIGHT_DECAY * weight)  # noqa: PLW2901
    return weights


def _gradients(batch, mask, first, first_bias, second, second_bias, last, last_bias):
    own = np.maximum(batch.inputs @ (first * mask) + first_bias, 0)
    heard = (batch.means @ own[:, :SHARED_UNITS]).take(batch.heard, 0).reshape(len(own), -1)
    both = np.hstack([own, heard])
    judged = np.maximum(both @ second + second_bias, 0)

    errors = batch.errors(expit(judged @ last + last_bias))
    at_judged = np.outer(errors, last) * (judged > 0)
    at_own, at_heard = at_judged @ second[:FIRST_UNITS].T, at_judged @ second[FIRST_UNITS:].T
    at_own[:, :SHARED_UNITS] += batch.means.T @ (batch.unheard @ at_heard.reshape(-1, SHARED_UNITS))
    at_own *= own > 0
    return (
        (batch.inputs.T @ at_own) * mask,
        at_own.sum(0),
        both.T @ at_judged,
        at_judged.sum(0),
        errors @ judged,
        errors.sum(keepdims=True),
    )
