"""Finds the score below which a page's blocks are dropped, weighing stray words against the risk of loss."""

import numpy as np

from pincers.html.content.tree import Array

#: What a page that lacks over a tenth of its words costs, in points of F1.
_LOSSY_PRICE = 0.12
#: Counted as right on every page, so that a stray line weighs little even on a page of a few lines.
_FREE_WORDS = 200
_LOSSY_BELOW, _SOFTNESS = 0.9, 0.015

# Blocks are sorted into bands of scores, from the surest down, so the work does not grow with the page.
_LOGITS = np.arange(4, -4.01, -0.25)
_EDGES = 1 / (1 + np.exp(-_LOGITS))


def _cases(count: int = 40, steepness: float = 3) -> Array:
    """Equally likely cases (rows) of how much of each band (columns) is content.

    The model errs on a page's doubtful blocks together: the comments are all content, or none is.
    So in each case the content is, nearly, all that scores above some level.
    """
    levels = (np.arange(count) + 0.5) / count
    shifts = np.log(levels / (1 - levels)) * (1 - steepness**-2) ** 0.5
    centres = np.array([6, *(_LOGITS[1:] + 0.125), -6])
    return 1 / (1 + np.exp(steepness * (shifts[:, None] - centres)))  # type: ignore[no-any-return]


_CASES = _cases()


def cheapest_cut(scores: Array, words: Array) -> Array:
    """The top blocks, as many as give the best expected F1 less the price of a lossy page."""
    band = (-_EDGES).searchsorted(-scores)
    words_in_band = np.bincount(band, words, len(_EDGES) + 1)
    found = (_CASES * words_in_band).cumsum(1)
    wanted = found[:, -1:]
    f1 = (2 * found + _FREE_WORDS) / (words_in_band.cumsum() + wanted + _FREE_WORDS)
    lossy = 1 / (1 + np.exp((found / wanted - _LOSSY_BELOW) / _SOFTNESS))
    return band <= (f1 - _LOSSY_PRICE * lossy).sum(0).argmax()  # type: ignore[no-any-return]
