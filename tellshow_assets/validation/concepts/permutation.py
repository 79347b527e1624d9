"""The permutation test that verdicts rest on, corrected for the number of candidates by the best of each round.

The book is the unit. A score's covariance with the annotations has a part between books and a part within each.
Each round deals the books' annotations out to other books, and flips the sign of each book's own part. Where books
are the items there is no second part, and this is the exact permutation test.
"""

import numpy as np
import pandas as pd

_AT_ONCE = 1000


def permutation_test(scores: pd.DataFrame, present: np.ndarray, books: np.ndarray, rounds: int) -> pd.DataFrame:
    """For each column, in which scores may be missing: its statistic, its one-sided p, and that p corrected."""
    # Ranks put all candidates on one scale, and keep a single book with a huge share from deciding.
    ranks = (scores.rank() - (scores.count() + 1) / 2).reset_index(drop=True)
    labels = pd.Series(present, dtype=float)
    share = labels.groupby(books).mean().to_numpy()
    means = ranks.groupby(books).mean()
    between = (means - means.mean()).fillna(0).to_numpy()
    within = (ranks - ranks.groupby(books).transform("mean")).mul(labels, axis=0).groupby(books).mean()
    own = within.fillna(0).to_numpy()

    def statistic(dealt: np.ndarray, signs: np.ndarray) -> np.ndarray:
        """The books' parts, summed and divided by their own spread, so that books of any size may be compared."""
        squares = dealt**2 @ between**2 + 2 * (dealt * signs) @ (between * own) + (own**2).sum(axis=0)
        return (dealt @ between + signs @ own) / np.sqrt(squares.clip(min=1e-9))

    share = share - share.mean()
    observed = statistic(share, np.ones(len(share)))
    rng = np.random.default_rng(0)
    as_good, any_as_good = np.ones((2, len(observed)))
    for start in range(0, rounds, _AT_ONCE):
        shape = (min(_AT_ONCE, rounds - start), len(share))
        found = statistic(rng.permuted(np.broadcast_to(share, shape), axis=1), rng.choice([-1.0, 1.0], shape)) + 1e-9
        as_good += (found >= observed).sum(axis=0)
        any_as_good += (found.max(axis=1, keepdims=True) >= observed).sum(axis=0)
    return pd.DataFrame(
        {"statistic": observed, "permutation_p": as_good / (rounds + 1), "corrected_p": any_as_good / (rounds + 1)}
    )
