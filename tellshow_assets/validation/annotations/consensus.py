"""One value for each item and code: the adjudicated one, or else the majority's."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import pandas as pd

from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.codings import ADJUDICATED


def annotators_values(codings: pd.DataFrame, codebook: Mapping[str, Code]) -> pd.DataFrame:
    """What agreement is measured on: each annotator's valid codings, and the groups that follow from them."""
    coded: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for row in codings[(codings["status"] == "ok") & (codings["annotator"] != ADJUDICATED)].itertuples():
        coded[row.item, row.annotator][row.code] = row.value
    for values in coded.values():
        for name, code in codebook.items():
            if name not in values and (group := code.group_of(values)):
                values[name] = group
    rows = [(*who, code, value) for who, values in coded.items() for code, value in values.items()]
    return pd.DataFrame(rows, columns=["item", "annotator", "code", "value"])


def item_values(codings: pd.DataFrame, codebook: Mapping[str, Code]) -> pd.DataFrame:
    votes: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for row in codings[codings["status"] == "ok"].itertuples():
        votes[row.item][row.code][row.annotator] = row.value
    rows = []
    for item, codes in votes.items():
        decided = {code: _decide(each) for code, each in codes.items()}
        for name, code in codebook.items():
            if name in decided or not decided.keys() & code.parts:
                continue
            if group := code.group_of({part: value for part, (value, *_) in decided.items() if value}):
                decided[name] = (group, "derived", None)
            elif any(decided[part][1] == "tied" for part in decided.keys() & code.parts):
                decided[name] = (None, "tied", None)
        rows += [(item, code, *decision) for code, decision in decided.items()]
    return pd.DataFrame(rows, columns=["item", "code", "value", "decided", "votes"])


def _decide(votes: dict[str, str]) -> tuple[str | None, str, str | None]:
    final = votes.pop(ADJUDICATED, None)
    counts = Counter(votes.values()).most_common(2)
    listed = "; ".join(f"{name}: {value}" for name, value in sorted(votes.items())) if len(counts) > 1 else None
    if final:
        return final, "adjudicated", listed
    if listed and counts[0][1] == counts[1][1]:
        return None, "tied", listed
    return counts[0][0], "majority" if listed else "unanimous", listed
