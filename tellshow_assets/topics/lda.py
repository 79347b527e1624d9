"""Latent Dirichlet allocation, by tomotopy's Gibbs sampler, with MALLET's default priors as in the paper."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tellshow_assets.topics.result import Fit

ALPHA_SUM = 5
ETA = 0.01
SEEDED = 20.0  # a seed word counts as if its topic had it this often already
PLACING_ROUNDS = 30


def default_k(passages: int) -> int:
    return min(max(round(math.sqrt(passages / 2)), 3), 50)


def train(
    bags: Iterable[str],
    k: int,
    seed: int,
    iterations: int,
    optimize_priors: bool = False,
    seed_words: Iterable[Sequence[str]] = (),
) -> Any:
    import tomotopy

    model = tomotopy.LDAModel(k=k, alpha=ALPHA_SUM / k, eta=ETA, seed=seed)
    model.optim_interval = 10 if optimize_priors else 0
    model.burn_in = iterations // 5 if optimize_priors else 0
    for topic, words in enumerate(seed_words):
        for word in words:
            model.set_word_prior(word.lower(), [SEEDED if other == topic else ETA / 100 for other in range(k)])
    for tokens in bags:
        model.add_doc(tokens.split())
    # A seed repeats only for a fixed number of workers. Cores go to several models at once instead.
    model.train(iterations, workers=1)
    return model


def fit_lda(
    bags: Mapping[str, str],
    k: int,
    seed: int,
    iterations: int,
    optimize_priors: bool,
    seed_words: Mapping[str, Sequence[str]] | None = None,
) -> Fit:
    """`bags` has each bag's words by its passages' ids, both with spaces between. No bag may be empty."""
    seeded = dict(list((seed_words or {}).items())[:k])
    model = train(bags.values(), k, seed, iterations, optimize_priors, seeded.values())
    word_weights = np.array([model.get_topic_word_dist(topic) for topic in range(k)])
    used = np.zeros(word_weights.shape, bool)
    for doc in model.docs:
        used[doc.topics, doc.words] = True
    # Short texts tie often. Settled here, a tie doesn't depend on how the topics are numbered later.
    weights = np.array([doc.get_topic_dist() for doc in model.docs], float) * (1 - 1e-10 * np.arange(k))
    labels = np.array([*seeded, *[""] * (k - len(seeded))])
    return Fit(np.array(list(model.used_vocabs)), np.where(used, word_weights, 0), *_by_passage(bags, weights), labels)


def place(fit: Fit, bags: Mapping[str, str]) -> Fit:
    """The fit with further passages, whose topics are estimated from its words without changing them."""
    columns = {word: column for column, word in enumerate(fit.words.tolist())}
    k = len(fit.word_weights)
    weights = np.full((len(bags), k), 1 / k, fit.weights.dtype)
    for shares, tokens in zip(weights, bags.values(), strict=True):
        likelihoods = fit.word_weights[:, [columns[word] for word in tokens.split()]] + 1e-9
        for _ in range(PLACING_ROUNDS):
            counts = shares * (likelihoods / (shares @ likelihoods)).sum(axis=1) + ALPHA_SUM / k
            shares[:] = counts / counts.sum()
    ids, weights = _by_passage(bags, weights)
    return replace(fit, passage_ids=np.concatenate([fit.passage_ids, ids]), weights=np.vstack([fit.weights, weights]))


def _by_passage(bags: Mapping[str, str], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The passages of a bag inherit its weights."""
    ids = [passage_ids.split() for passage_ids in bags]
    return np.concatenate(ids), np.repeat(weights, [len(each) for each in ids], axis=0)
