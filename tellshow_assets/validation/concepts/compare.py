"""The extensional test: do a candidate's scores tell the items with a concept from those without?"""

import warnings
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from tellshow_assets.sheets.sheet import name_key
from tellshow_assets.topics.result import Fit, book_shares
from tellshow_assets.validation.concepts.accuracy import accuracies
from tellshow_assets.validation.concepts.permutation import permutation_test
from tellshow_assets.validation.settings import Concept

CHANCE = 0.5


def labelled_items(values: pd.DataFrame, concept: Concept, scored: Collection[str]) -> tuple[str, pd.DataFrame]:
    """From the item_values of its code: the commoner unit, and by item the value, `present` and the book."""
    is_linked = values["book_id"].notna() | values["item"].isin(scored)
    is_passage = values["passage_id"].notna()
    unit = "passage" if 2 * is_passage.sum() > is_linked.sum() else "book"
    rows = values[is_linked & (is_passage == (unit == "passage"))].dropna(subset="value")
    rows = rows.assign(
        present=[concept.side(value) for value in rows["value"]],
        book=rows["book_id"].astype(object).fillna(rows["item"]),
    )
    return unit, rows.set_index("item")[["value", "present", "book"]].sort_index()


def on_a_side(items: pd.DataFrame) -> pd.DataFrame:
    return items.dropna(subset="present").astype({"present": bool})


def passage_scores(fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(fit.scores, fit.passage_ids, range(1, fit.scores.shape[1] + 1), copy=False)


def topic_scores(fit: Fit, passages: pd.DataFrame, unit: str, strongest: int | None = None) -> pd.DataFrame:
    """Each item's score on each topic: the very one that book shares and trends use, unless `strongest` is given."""
    if unit == "passage":
        return passage_scores(fit)
    if not strongest:
        return book_shares(fit, passages)
    modelled = passages.loc[fit.passage_ids]
    return strongest_by_book(passage_scores(fit), modelled["book_id"].where(modelled["kind"] == "chunk"), strongest)


def strongest_by_book(scores: pd.DataFrame, books: pd.Series, count: int) -> pd.DataFrame:
    """The mean of each book's highest scores, which finds a setting that only some scenes have."""
    means = {book: np.sort(rows.to_numpy(), axis=0)[-count:].mean(axis=0) for book, rows in scores.groupby(books)}
    return pd.DataFrame.from_dict(means, orient="index", columns=scores.columns)


def compare(scores: pd.DataFrame, items: pd.DataFrame, resamples: int, min_class: int = 2) -> pd.DataFrame:
    """A row of statistics for each column of scores. `items` has `present` and `book`, and scores may be missing.

    A candidate that scores fewer than `min_class` books on a side gets no permutation test, and so no verdict.
    """
    scores = scores.reindex(items.index).set_axis(range(scores.shape[1]), axis=1).astype(float)
    known = scores.notna().to_numpy()
    present, books = items["present"].to_numpy(bool), items["book"].to_numpy(str)
    rows = pd.DataFrame({"n_yes": known[present].sum(axis=0), "n_no": known[~present].sum(axis=0)})
    alike = defaultdict(list)  # candidates that score the same items share their resamples
    sizes = np.array([min(len(set(books[covered & side])) for side in (present, ~present)) for covered in known.T])
    for column in np.flatnonzero(sizes > 1):
        alike[known[:, column].tobytes()].append(column)
    if not alike:
        return rows.assign(corrected_p=np.nan)
    parts = []
    for columns in alike.values():
        covered = known[:, columns[0]]
        block = (scores.loc[covered, columns].to_numpy(), present[covered], books[covered])
        parts.append(pd.DataFrame(_differences(*block) | {"accuracy": accuracies(*block, resamples)}, columns))
    rows = rows.join(pd.concat(parts).assign(chance=CHANCE))
    if not len(tested := np.flatnonzero(sizes >= min_class)):
        return rows.assign(corrected_p=np.nan)
    covered = known[:, tested].any(axis=1)
    found = permutation_test(scores.loc[covered, tested], present[covered], books[covered], resamples)
    return rows.join(found.set_axis(tested))


def _differences(scores: np.ndarray, present: np.ndarray, books: np.ndarray) -> dict[str, Any]:
    from scipy import stats

    yes, no = (pd.DataFrame(scores[side]).groupby(books[side]).mean().to_numpy() for side in (present, ~present))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a score that never varies has no t
        welch, student = stats.ttest_ind(yes, no, equal_var=False), stats.ttest_ind(yes, no)
    # One by one, since SciPy would let a tie in one column decide the method for all.
    u, u_p = np.array([tuple(stats.mannwhitneyu(*pair)) for pair in zip(yes.T, no.T, strict=True)]).T
    found = {
        "mean_yes": yes.mean(axis=0),
        "mean_no": no.mean(axis=0),
        "welch_t": welch.statistic,
        "welch_p": welch.pvalue,
        "student_t": student.statistic,
        "student_p": student.pvalue,
        "u": u,
        "u_p": u_p,
        "cohen_d": student.statistic * np.sqrt(1 / len(yes) + 1 / len(no)),
        "auc": u / (len(yes) * len(no)),
    }
    return {name: np.where(np.isfinite(values), values, np.nan) for name, values in found.items()}


def of_code(rows: pd.DataFrame, concept: Concept) -> pd.DataFrame:
    return rows[[name_key(code) == name_key(concept.code) for code in rows["code"]]] if len(rows) else rows
