"""Schröter and Du's classification: a logistic regression's accuracy over many balanced resamples.

Both classes are equally large in the training and in the test part, so chance is 0.5, and no book is in both parts.
A regression on one feature has two parameters, so Newton's method fits all resamples at once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

TEST_SHARE = 0.2
MOST_A_CLASS = 100  # in one part of one resample. Two parameters gain nothing from more, and it bounds the time
BASELINE_WORDS = 5000
BASELINE_RESAMPLES = 100  # each is a fit of 5,000 parameters
_AT_ONCE = 500


class Part(NamedTuple):
    """The training or the test part of many resamples. Resamples differ in size, so rows are padded."""

    items: np.ndarray  # resamples by places
    signs: np.ndarray  # 1 with the concept, -1 without, and 0 for padding


def balanced_splits(present: np.ndarray, books: np.ndarray, resamples: int) -> Iterator[tuple[Part, Part]]:
    """Hold out a fifth of the books that have only one class or the other, and of those that have both."""
    rng = np.random.default_rng(0)
    book = np.unique(books, return_inverse=True)[1]
    kind = np.sign(np.bincount(book, present)) - np.sign(np.bincount(book, ~present))
    for start in range(0, resamples, _AT_ONCE):
        held_out = np.zeros((min(_AT_ONCE, resamples - start), len(kind)), bool)
        for members in (np.flatnonzero(kind == each) for each in np.unique(kind)):
            count = (
                max(round(TEST_SHARE * len(members)), 1) if len(members) > 1 else rng.random((len(held_out), 1)) < 0.5
            )
            held_out[:, members] = rng.random((len(held_out), len(members))).argsort(axis=1) < count
        train, test = (_balanced(within[:, book], present, rng) for within in (~held_out, held_out))
        usable = train.signs.any(axis=1) & test.signs.any(axis=1)
        if usable.any():
            yield Part(train.items[usable], train.signs[usable]), Part(test.items[usable], test.signs[usable])


def _balanced(within: np.ndarray, present: np.ndarray, rng: np.random.Generator) -> Part:
    sides = [np.flatnonzero(present), np.flatnonzero(~present)]
    sizes = np.min([within[:, side].sum(axis=1) for side in sides], axis=0).clip(max=MOST_A_CLASS)
    filled = (np.arange(sizes.max()) < sizes[:, None]).astype(np.float32)
    keys = rng.random(within.shape, np.float32) + 2 * ~within
    drawn = [side[keys[:, side].argsort(axis=1)[:, : sizes.max()]] for side in sides]
    return Part(np.hstack(drawn), np.hstack([filled, -filled]))


def accuracies(scores: np.ndarray, present: np.ndarray, books: np.ndarray, resamples: int) -> np.ndarray:
    """The mean accuracy of each column of scores. NaN if the books can't be split."""
    spread = scores.std(axis=0)
    features = ((scores - scores.mean(axis=0)) / np.where(spread > 0, spread, 1)).T.astype(np.float32)
    total, count = np.zeros(len(features)), 0
    for train, test in balanced_splits(present, books, resamples):
        total += [split_accuracy(feature, train, test).sum(dtype=float) for feature in features]
        count += len(train.items)
    return total / (count or np.nan)


def split_accuracy(feature: np.ndarray, train: Part, test: Part) -> np.ndarray:
    """Each resample's accuracy, as scikit-learn's StandardScaler and LogisticRegression give it."""
    used = np.abs(train.signs)
    size = used.sum(axis=1, keepdims=True)
    origin = feature[train.items[:, :1]]  # subtracted first, so that equal scores differ by exactly nothing
    x = feature[train.items] - origin
    mean = (x * used).sum(axis=1, keepdims=True) / size
    x = (x - mean) * used
    scale = np.sqrt((x * x).sum(axis=1, keepdims=True) / size)
    scale[scale == 0] = 1
    intercept, slope = _fit(x / scale, train.signs)
    says_yes = intercept + slope * (feature[test.items] - origin - mean) / scale > 0
    return (np.where(says_yes, test.signs, -test.signs) > 0).sum(axis=1) / np.abs(test.signs).sum(axis=1)


def _fit(x: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With the usual penalty on the slope (C = 1). It uses that 2p - 1 is tanh(z / 2), which is quick."""

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", a, b)[:, None]

    used, squares = np.abs(signs), x * x
    pull, size, total = dot(signs, x), dot(used, used), dot(squares, used)
    intercept, slope = np.zeros_like(size), pull / 2 / (total / 4 + 1)  # the first step, from zero
    for _ in range(25):
        fitted = np.tanh(intercept / 2 + slope / 2 * x) * used
        g0, g1 = -dot(fitted, used) / 2, (pull - dot(fitted, x)) / 2 - slope
        fitted *= fitted
        h00, h01, h11 = (size - dot(fitted, used)) / 4, -dot(fitted, x) / 4, (total - dot(fitted, squares)) / 4 + 1
        steps = np.array([h11 * g0 - h01 * g1, h00 * g1 - h01 * g0]) / (h00 * h11 - h01**2)
        intercept, slope = intercept + steps[0], slope + steps[1]
        if np.abs(steps).max() < 3e-3:  # what is left of the error is about the square of this
            break
    return intercept, slope


def baseline_accuracy(texts: Sequence[str], present: np.ndarray, books: np.ndarray) -> float | None:
    """The accuracy that the commonest words' tf-idf gives, on splits of the same kind."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    words = TfidfVectorizer(max_features=BASELINE_WORDS, token_pattern=r"\w+").fit_transform(texts)
    found = []
    for train, test in balanced_splits(present, books, BASELINE_RESAMPLES):
        for row in range(len(train.items)):
            learn, check = (part.items[row][part.signs[row] != 0] for part in (train, test))
            model = LogisticRegression().fit(words[learn], present[learn])
            found.append(np.mean(model.predict(words[check]) == present[check]))
    return float(np.mean(found)) if found else None
