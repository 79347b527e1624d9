"""Scores of words: the coherence and diversity of topics, and how far two prompts' retellings differ."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from tellshow_assets.topics.texts import split_words

SCORED_WORDS = 10


def npmi(both: np.ndarray, a: np.ndarray | int, b: np.ndarray, texts: int) -> np.ndarray:
    """The normalised pointwise mutual information of pairs of words, from how many texts have both and each."""
    with np.errstate(divide="ignore", invalid="ignore"):
        found = np.log(both / a * texts / b) / np.log(texts / both)
    return np.select([both == 0, both == texts], [-1, 1], found).clip(-1, 1)  # the formula's limits


class Reference:
    """The texts in which words are seen to go together, each as its words with spaces between."""

    def __init__(self, texts: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(analyzer=str.split, binary=True, dtype=np.int32)
        self._has, self._columns = counter.fit_transform(texts).tocsc(), counter.vocabulary_

    def coherence(self, words: Sequence[str]) -> float | None:
        """The mean NPMI of the words' pairs. None if there is no pair."""
        has = self._has[:, [self._columns[word] for word in words if word in self._columns]]
        together = (has.T @ has).toarray()
        a, b = np.triu_indices(len(together), 1)
        return npmi(together[a, b], together[a, a], together[b, b], has.shape[0]).mean() if len(a) else None


def diversity(topics: Iterable[Sequence[str]]) -> float:
    words = [word for topic in topics for word in topic]
    return len(set(words)) / len(words)


def jensen_shannon(a: Iterable[str], b: Iterable[str]) -> float:
    """The divergence, in bits, between the words of two sets of texts."""
    from scipy.spatial.distance import jensenshannon

    counts = pd.DataFrame([Counter(word for text in texts for word in split_words(text.lower())) for texts in (a, b)])
    return min(float(jensenshannon(*counts.fillna(0).to_numpy(), base=2)) ** 2, 1)
