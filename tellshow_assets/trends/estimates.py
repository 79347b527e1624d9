"""Means and slopes over books, with intervals from resampling their authors.

Books weigh equally. An author's books come and go together, so one prolific writer is one piece of evidence.
`shares` has a row for each book and a column for each thing measured. `authors` names each book's author.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

ROUNDS = 2000
MIN_AUTHORS = 5
TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """An entry for each column. The ends of the 95% interval are NaN where too few authors bear on it."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def mean(shares: np.ndarray, authors: np.ndarray) -> Estimate:
    return _resample(lambda n, y: y / n, [np.ones((len(shares), 1)), shares], authors, len(set(authors)))


def slope(shares: np.ndarray, authors: np.ndarray, x: np.ndarray) -> Estimate:
    """The least-squares change in share for each unit of x."""
    return _slope(shares, authors, x, len(set(authors)))


def difference(shares: np.ndarray, authors: np.ndarray, inside: np.ndarray) -> Estimate:
    """The mean of the books that are inside, minus that of the others. An author may be on both sides."""
    return _slope(shares, authors, inside.astype(float), min(len(set(authors[side])) for side in (inside, ~inside)))


def _slope(shares: np.ndarray, authors: np.ndarray, x: np.ndarray, evidence: int) -> Estimate:
    def least_squares(n: np.ndarray, x: np.ndarray, xx: np.ndarray, y: np.ndarray, xy: np.ndarray) -> np.ndarray:
        spread = xx - x * x / n
        return (xy - x * y / n) / np.where(spread > 1e-9 * xx, spread, np.nan)

    x = (x - x.mean())[:, None]
    return _resample(least_squares, [np.ones_like(x), x, x * x, shares, x * shares], authors, evidence)


def _resample(
    statistic: Callable[..., np.ndarray], terms: list[np.ndarray], authors: np.ndarray, evidence: int
) -> Estimate:
    """`statistic` takes the sums of the terms over books. `evidence` is the number of authors that it rests on."""
    value = statistic(*(term.sum(axis=0) for term in terms))
    unknown = Estimate(value, np.full_like(value, np.nan), np.full_like(value, np.nan))
    if evidence < MIN_AUTHORS:
        return unknown
    names, author = np.unique(authors, return_inverse=True)
    totals = [np.zeros((len(names), term.shape[1])) for term in terms]
    for total, term in zip(totals, terms, strict=True):
        np.add.at(total, author, term)
    rounds = statistic(*(_draws(len(names)) @ total for total in totals))
    defined = rounds[~np.isnan(rounds[:, 0])]
    if len(defined) < (1 - TAIL) * ROUNDS:  # a few authors have all the books that differ in x
        return unknown
    return Estimate(value, *np.quantile(defined, [_tail(evidence), 1 - _tail(evidence)], axis=0))


@lru_cache(8)
def _draws(authors: int) -> np.ndarray:
    """How often each round has each author."""
    return np.random.default_rng(0).multinomial(authors, np.full(authors, 1 / authors), ROUNDS).astype(float)


def _tail(authors: int) -> float:
    """Plain percentiles are too narrow for few authors, so they widen as Student's t does."""
    from scipy.special import ndtr, stdtrit

    return float(ndtr(stdtrit(authors - 1, TAIL) * np.sqrt(authors / (authors - 1))))
