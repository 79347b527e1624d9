"""Latent Dirichlet allocation, by tomotopy's Gibbs sampler, with MALLET's default priors as in the paper."""

import math
from collections.abc import Mapping

import numpy as np

from tellshow_assets.topics.result import Fit

ALPHA_SUM = 5
ETA = 0.01


def default_k(passages: int) -> int:
    return min(max(round(math.sqrt(passages / 2)), 3), 50)


def fit_lda(bags: Mapping[str, str], k: int, seed: int, iterations: int, optimize_priors: bool) -> Fit:
    """`bags` has each bag's words by its passages' ids, both with spaces between. No bag may be empty."""
    import tomotopy

    model = tomotopy.LDAModel(k=k, alpha=ALPHA_SUM / k, eta=ETA, seed=seed)
    model.optim_interval = 10 if optimize_priors else 0
    model.burn_in = iterations // 5 if optimize_priors else 0
    for tokens in bags.values():
        model.add_doc(tokens.split())
    # A seed repeats only for a fixed number of workers. Cores go to several models at once instead.
    model.train(iterations, workers=1)
    word_weights = np.array([model.get_topic_word_dist(topic) for topic in range(k)])
    counts = np.array([model.get_topic_word_dist(topic, normalize=False) for topic in range(k)])
    weights = np.array([doc.get_topic_dist() for doc in model.docs])
    ids = [passage_ids.split() for passage_ids in bags]
    return Fit(
        words=np.array(list(model.used_vocabs)),
        word_weights=np.where(counts >= 1, word_weights, 0),
        passage_ids=np.concatenate(ids),
        weights=np.repeat(weights, [len(each) for each in ids], axis=0),
    )
