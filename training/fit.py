"""Fits the whole model."""

import numpy as np

from pincers.html.content.features import as_matrix
from pincers.html.content.model import Model
from pincers.html.content.vocabulary import vocabulary_features
from training.corpus import fold_of
from training.network import fit_network
from training.vocabulary import fit_vocabulary

INNER_FOLDS = 4


def fit(examples, seed):
    """The network learns how far to trust the vocabulary from what it says of sites that it has not seen."""
    unseen = [
        fit_vocabulary([example for example in examples if fold_of(example.page, INNER_FOLDS) != fold])
        for fold in range(INNER_FOLDS)
    ]
    features = [all_features(example, unseen[fold_of(example.page, INNER_FOLDS)]) for example in examples]
    return Model(fit_vocabulary(examples), fit_network(examples, features, seed))


def all_features(example, vocabulary):
    learned = as_matrix(vocabulary_features(example.layout, vocabulary), len(example.labels))
    return np.concatenate([example.features, learned])
