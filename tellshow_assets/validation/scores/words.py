"""Scores of words: the coherence and diversity of topics, and how far two prompts' retellings differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import log
from statistics import fmean

import pandas as pd

from tellshow_assets.topics.result import Fit, topic_words
from tellshow_assets.topics.texts import split_words

SCORED_WORDS = 10


class Reference:
    """The texts in which words are seen to go together, each as its words with spaces between."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.size = len(texts)
        self._texts: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(texts):
            for word in set(text.split()):
                self._texts[word].append(number)

    def npmi(self, words: Sequence[str]) -> float | None:
        """The mean normalised pointwise mutual information of the words' pairs. None if there is no pair."""
        pairs = list(combinations([set(self._texts[word]) for word in words if word in self._texts], 2))
        return fmean(self._npmi(len(a & b), len(a), len(b)) for a, b in pairs) if pairs else None

    def _npmi(self, both: int, a: int, b: int) -> float:
        if both in (0, self.size):  # the formula's limits
            return 1 if both else -1
        return min(log(both * self.size / (a * b)) / log(self.size / both), 1)


def top_words(fit: Fit) -> dict[int, list[str]]:
    """By topic. An empty topic has no entry."""
    return topic_words(fit).query(f"rank <= {SCORED_WORDS}").groupby("topic")["word"].agg(list).to_dict()


def diversity(topics: Iterable[Sequence[str]]) -> float:
    words = [word for topic in topics for word in topic]
    return len(set(words)) / len(words)


def jensen_shannon(a: Iterable[str], b: Iterable[str]) -> float:
    """The divergence, in bits, between the words of two sets of texts."""
    from scipy.spatial.distance import jensenshannon

    counts = pd.DataFrame([Counter(word for text in texts for word in split_words(text.lower())) for texts in (a, b)])
    return min(float(jensenshannon(*counts.fillna(0).to_numpy(), base=2)) ** 2, 1)
