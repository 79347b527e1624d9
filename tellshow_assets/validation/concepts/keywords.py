"""Drawing passages to annotate: by keywords, as in Lucy et al., appendix D.1, and at random from the rest."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from tellshow_assets.core.digests import digest
from tellshow_assets.validation.scores.words import npmi

MIN_NPMI = 0.15
MIN_TOGETHER = 5  # passages; NPMI flatters rare words
MOST_COMPANIONS = 50
_WORD = re.compile(r"[^\W_]+")


class Concordance:
    """Which passages have which words."""

    def __init__(self, texts: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(binary=True, token_pattern=_WORD.pattern, dtype=np.int32)
        self._texts, self._has = texts, counter.fit_transform(texts).tocsc()
        self._columns, self._words = counter.vocabulary_, counter.get_feature_names_out()

    def passages_with(self, keyword: str) -> np.ndarray:
        words = _WORD.findall(keyword.lower())
        if not words or any(word not in self._columns for word in words):
            return np.array([], int)
        rows = np.flatnonzero(self._has[:, [self._columns[word] for word in words]].getnnz(axis=1) == len(words))
        phrase = re.compile(r"(?<![^\W_])" + r"[\W_]+".join(words) + r"(?![^\W_])")
        return rows if len(words) == 1 else rows[[bool(phrase.search(self._texts[int(row)].lower())) for row in rows]]

    def companions(self, seeds: Sequence[str], unwanted: Collection[str]) -> list[tuple[str, str, float]]:
        """The words that go most with any seed, each with that seed and their NPMI."""
        total, overall, by_row = len(self._texts), self._has.getnnz(axis=0), self._has.tocsr()
        found = []
        for seed in seeds:
            rows = self.passages_with(seed)
            together = by_row[rows].getnnz(axis=0)
            often = np.flatnonzero((together >= MIN_TOGETHER) & (together < total))
            scored = zip(self._words[often], npmi(together[often], len(rows), overall[often], total), strict=True)
            found += [(word, seed, float(score)) for word, score in scored if score >= MIN_NPMI]
        best: dict[str, tuple[str, str, float]] = {}
        for companion in sorted(found, key=lambda companion: -companion[2]):
            if companion[0].isalpha() and companion[0] not in unwanted:
                best.setdefault(companion[0], companion)
        return list(best.values())[:MOST_COMPANIONS]


def draw_passages(passages: pd.DataFrame, has_keyword: np.ndarray, size: int, random_share: float) -> pd.DataFrame:
    """Each drawn passage with its stratum and its chance.

    A passage's id and its book's `lot` are hashes, so the order of either is a random one.
    """
    keyword, rest = (passages[side].sort_values("passage_id") for side in (has_keyword, ~has_keyword))
    by_keyword = min(len(keyword), size - min(len(rest), max(round(size * random_share), 1)))
    at_random = rest.head(size - by_keyword)
    strata = [
        _spread(keyword, by_keyword).assign(stratum="keyword", stratum_size=len(keyword)),
        at_random.assign(probability=len(at_random) / max(len(rest), 1), stratum="random", stratum_size=len(rest)),
    ]
    drawn = pd.concat([stratum for stratum in strata if len(stratum)])
    return drawn.sort_values("passage_id", key=lambda ids: ids.map(digest), ignore_index=True)


def _spread(passages: pd.DataFrame, size: int) -> pd.DataFrame:
    """A passage from each book in turn. The last turn reaches only some books, by their `lot`."""
    books = passages.groupby("book_id")
    queue = passages.assign(turn=books.cumcount(), has=books["book_id"].transform("size"))
    drawn = queue.sort_values(["turn", "lot"]).head(size)
    last = drawn["turn"].max()
    turns = last + (drawn["turn"] == last).sum() / max((queue["turn"] == last).sum(), 1)
    return drawn[passages.columns].assign(probability=(turns / drawn["has"]).clip(upper=1))


def sampling_weights(items: pd.Index, drawn: pd.DataFrame) -> pd.Series:
    """How many of the corpus's passages each annotated one stands for. One that wasn't drawn stands for itself."""
    done = drawn.set_index("passage_id").loc[lambda rows: rows.index.isin(items)]
    inverse = 1 / done["probability"]
    # Scaled to its stratum, so that a sheet that is only partly filled still speaks for all of it.
    scaled = inverse / inverse.groupby(done["stratum"]).transform("sum") * done["stratum_size"]
    return scaled.reindex(items).fillna(1).astype(float)
