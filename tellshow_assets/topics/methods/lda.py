"""Latent Dirichlet allocation, by tomotopy's Gibbs sampler, with MALLET's default priors as in the paper."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.topics.method import Material, Method
from tellshow_assets.topics.result import Fit

ALPHA_SUM = 5
ETA = 0.01
SEEDED = 20.0  # a seed word counts as if its topic had it this often already
PLACING_ROUNDS = 30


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


def place(bags: Mapping[str, str], fit: Fit) -> pd.DataFrame:
    """The topics of further passages, estimated from the fit's words without changing them."""
    columns = {word: column for column, word in enumerate(fit.words.tolist())}
    known = {ids: [columns[word] for word in tokens.split() if word in columns] for ids, tokens in bags.items()}
    known = {ids: words for ids, words in known.items() if words}
    k = len(fit.word_weights)
    weights = np.full((len(known), k), 1 / k, fit.weights.dtype)
    for shares, words in zip(weights, known.values(), strict=True):
        likelihoods = fit.word_weights[:, words] + 1e-9
        for _ in range(PLACING_ROUNDS):
            counts = shares * (likelihoods / (shares @ likelihoods)).sum(axis=1) + ALPHA_SUM / k
            shares[:] = counts / counts.sum()
    ids, weights = _by_passage(known, weights)
    return pd.DataFrame(weights, ids)


def _by_passage(bags: Iterable[str], weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The passages of a bag inherit its weights."""
    ids = [passage_ids.split() for passage_ids in bags]
    return np.array([each for own in ids for each in own], str), np.repeat(weights, [len(each) for each in ids], axis=0)


def _fit(bags: Mapping[str, str], k: int, seed: int, settings: Any, *, optimize_priors: bool) -> Fit:
    if len(bags) < 2:
        raise StudyError("Too few words are left to model. Add books, or loosen [vocabulary].")
    return fit_lda(bags, k, seed, settings.topics.iterations, optimize_priors, settings.topics.seed_words)


def _of_passages(material: Material, k: int, seed: int) -> Fit:
    return _fit(material.words, k, seed, material.settings, optimize_priors=material.settings.lda.optimize_priors)


def _of_retellings(material: Material, k: int, seed: int) -> Fit:
    return _fit(material.retold_words, k, seed, material.settings, optimize_priors=False)


LDA = Method(
    _of_passages,
    "The baseline: LDA on the passages' own words.",
    reads=["words"],
    settings=["topics.iterations", "topics.seed_words", "lda.optimize_priors"],
    place=lambda material, fit: place(material.words, fit),
    is_slow=True,
)
RETELL = Method(
    _of_retellings,
    "Retell: LDA on the retellings.",
    reads=["retold_words"],
    settings=["topics.iterations", "topics.seed_words"],
    place=lambda material, fit: place(material.retold_words, fit),
    is_slow=True,
)
