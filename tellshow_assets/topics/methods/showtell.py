"""Show and tell: clustering what passages show together with what a language model tells of them.

A passage is the sum of two embeddings, its own and its retelling's. Topics are soft clusters of those sums, started
from the consensus of several runs. Any passage, retold or not, can then be placed by its own embedding alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tellshow_assets.topics.embedding import unit
from tellshow_assets.topics.method import Material, Method, Outcome
from tellshow_assets.topics.result import Fit

SHARPNESS = 16  # a topic whose cosine is higher by 1/16 is e times as probable
RUNS = 12
ROUNDS = 20
BLOCK = 20_000  # passages placed at once, so that a library's embeddings are never copied whole
MERGED = 0.95  # the cosine at which two topics have become one


@dataclass(frozen=True)
class Embedded:
    passage_ids: np.ndarray
    shown: np.ndarray  # an embedding of every passage
    retold: np.ndarray  # the indices of those that the topics are fitted on
    told: np.ndarray  # an embedding of the retelling of each of those
    bags: Sequence[Sequence[str]]  # the words of each of those retellings

    @classmethod
    def of(cls, material: Material) -> Embedded:
        shown, told = material.embeddings, material.retold_embeddings
        retold = np.flatnonzero(shown.index.isin(told.index))
        ids = shown.index[retold]
        bags = [material.retold_words.get(each, "").split() for each in ids]
        return cls(shown.index.to_numpy(str), shown.to_numpy(), retold, told.loc[ids].to_numpy(np.float32), bags)


def fit_showtell(texts: Embedded, k: int, seed: int, seeded: Mapping[str, np.ndarray]) -> Fit:
    """`seeded` has the embedded seed words of the topics that the user starts, by name."""
    # Centring removes what all fiction, and all retellings, have in common.
    common, usual = texts.shown[texts.retold].mean(axis=0), texts.told.mean(axis=0)
    both = unit(unit(texts.shown[texts.retold] - common) + unit(texts.told - usual))
    anchors = unit(np.reshape(list(seeded.values()), (-1, len(usual))) - usual).astype(both.dtype)
    centres = cluster(both, k, seed, anchors)
    placed = _placed(texts.shown, common, centres)
    weights, inferred = placed.copy(), np.ones(len(placed), bool)
    weights[texts.retold], inferred[texts.retold] = memberships(both, centres), False
    words, word_weights = _topic_words(texts.bags, weights[texts.retold])
    labels = np.array([*seeded, *[""] * (k - len(seeded))])
    return Fit(
        words, word_weights, texts.passage_ids, weights, labels, placed, inferred, centres=centres, origin=common
    )


def _placed(shown: np.ndarray, common: np.ndarray, centres: np.ndarray) -> np.ndarray:
    blocks = np.array_split(shown, len(shown) // BLOCK + 1)
    return np.vstack([memberships(unit(block - common), centres) for block in blocks])


def memberships(vectors: np.ndarray, centres: np.ndarray, sharpness: float = SHARPNESS) -> np.ndarray:
    from scipy.special import softmax

    return softmax(sharpness * vectors @ centres.T, axis=1)


def cluster(vectors: np.ndarray, k: int, seed: int, anchors: np.ndarray) -> np.ndarray:
    """The topics' centres. The first are held near the anchors."""
    from scipy.optimize import linear_sum_assignment
    from sklearn.cluster import AgglomerativeClustering

    random = np.random.default_rng(seed)
    starts = (vectors[random.choice(len(vectors), k, replace=False)] for _ in range(RUNS))
    found = np.vstack([_refine(vectors, start, anchors[:0]) for start in starts])
    groups = AgglomerativeClustering(k).fit_predict(found)
    centres = unit(np.array([found[groups == group].mean(axis=0) for group in range(k)]))
    nearest = linear_sum_assignment(anchors @ centres.T, maximize=True)[1]
    return _refine(vectors, np.vstack([anchors, np.delete(centres, nearest, axis=0)]), anchors)


def _refine(vectors: np.ndarray, start: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Soft k-means on the sphere. Where it blurs two topics into one, it is done again more sharply."""
    for sharpness in SHARPNESS * 1.25 ** np.arange(6, dtype=vectors.dtype):
        centres = start
        for _ in range(ROUNDS):
            centres = unit(memberships(vectors, centres, sharpness).T @ vectors)
            centres[: len(anchors)] = unit(centres[: len(anchors)] + anchors)
        if np.triu(centres @ centres.T, 1).max() < MERGED:
            break
    return centres


def _topic_words(bags: Sequence[Sequence[str]], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A word weighs what it adds to the divergence of a topic's retellings from all: frequent, and typical of it."""
    from scipy.special import rel_entr
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=list, binary=True)
    present = counter.fit_transform(bags)
    counts = (present.T @ weights).T
    in_topic = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    scores = rel_entr(in_topic, counts.sum(axis=0) / counts.sum()).clip(min=0)
    scores /= np.maximum(scores.sum(axis=1, keepdims=True), 1e-12)
    return counter.get_feature_names_out().astype(str), scores.astype(np.float32)


def _fit(material: Material, k: int, seed: int) -> Fit | Outcome:
    texts = Embedded.of(material)
    if not (any(texts.bags) and len(material.seeds) <= k <= len(texts.retold)):
        return Outcome(None, [f"There is no model of {k} topics, with {len(texts.retold)} usable retellings."])
    return fit_showtell(texts, k, seed, material.seeds)


def _place(material: Material, fit: Fit) -> pd.DataFrame:
    assert fit.origin is not None and fit.centres is not None
    return pd.DataFrame(_placed(material.embeddings.to_numpy(), fit.origin, fit.centres), material.embeddings.index)


SHOWTELL = Method(
    _fit,
    "Show and tell: clusters of passages together with their retellings. Every passage gets topics.",
    reads=["embeddings", "retold_embeddings", "retold_words"],
    place=_place,
    places_by=["embeddings"],
)
