"""What a concept's annotations amount to, and what in them stands in the way of a verdict."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

import pandas as pd

from tellshow_assets.validation.annotations.agreement import nominal_alpha
from tellshow_assets.validation.annotations.checks import Fault, failing
from tellshow_assets.validation.annotations.codebook import Code
from tellshow_assets.validation.annotations.codings import is_by_model
from tellshow_assets.validation.annotations.yes_no import listed_as
from tellshow_assets.validation.concepts.compare import of_code
from tellshow_assets.validation.settings import Concept, Validation

CHECKS = {
    "concept_values_occur": "Each concept's code, and every value under its `yes` and `no`, is in the annotations.",
    "classes_large_enough": "Each concept has `min_class` books with it and as many without, all with a score.",
    "agreement_high_enough": "The annotators agree on whether each concept is present.",
}


class Judgements(NamedTuple):
    values: pd.DataFrame  # one for each item and code
    codings: pd.DataFrame  # every row that was read
    coded: pd.DataFrame  # each annotator's valid values
    codebook: dict[str, Code]


def describe(concept: Concept, annotated: Judgements, items: pd.DataFrame) -> dict[str, Any]:
    values, coded, codings = of_code(annotated.values, concept), of_code(annotated.coded, concept), annotated.codings
    code = next(iter(values["code"]), concept.code)
    definition = concept.definition or annotated.codebook.get(code, Code(code)).definition
    sides = coded.assign(value=[concept.side(value) for value in coded["value"]]).dropna(subset="value")
    alpha = nominal_alpha(sides) or {"value": None, "items": 0}
    behind = codings[codings["annotator"].isin(coded["annotator"]) & codings["item"].isin(values["item"])]
    yes, no, ties = items[items["present"]], items[~items["present"]], int((values["decided"] == "tied").sum())
    return (
        {"concept": concept.name, "code": code, "definition": definition}
        | {"n_yes": len(yes), "n_no": len(no), "books_yes": yes["book"].nunique(), "books_no": no["book"].nunique()}
        | {"ties": ties, "unused": len(values) - ties - len(items), "alpha": alpha["value"]}
        | {"doubly_coded": alpha["items"], "file": ", ".join(behind["file"].unique()[:3]) or "annotations/"}
        | {"model_labelled": is_by_model(*behind["annotator"].unique(), *behind["file"].unique())}
    )


def obstacles(concept: Concept, row: dict, values: pd.DataFrame, settings: Validation) -> Iterator[tuple[Fault, bool]]:
    """Each with whether it stands in the way of a verdict."""
    name, own = concept.name, of_code(values, concept)
    if own.empty:
        near = "".join(
            f" Or did you mean {code!r}?" for code in get_close_matches(concept.code, set(values["code"]), 1)
        )
        reason = f"{name} has no annotations yet. Put a table with a filled column {concept.code!r} in annotations/."
        yield Fault("concept_values_occur", "study.toml", None, reason + near), True
        return
    occurring = sorted(set(own["value"].dropna()))
    if absent := [value for value in concept.yes + concept.no if not listed_as(value, occurring)]:
        reason = f"{name} names the value {absent[0]!r}, which no item has. Choose among {', '.join(occurring[:20])}."
        yield Fault("concept_values_occur", "study.toml", None, reason), False
    measured = pd.DataFrame({"books": [min(row["books_yes"], row["books_no"])], "alpha": [row["alpha"]]}, dtype=float)
    if len(failing(measured, "ExpectColumnValuesToBeBetween", column="books", min_value=settings.min_class)):
        reason = (
            f"{name} has scored items from {row['books_yes']} books with it and {row['books_no']} without, and each "
            f"side needs {settings.min_class}. Annotate more books, and see that they have topics or `features`."
        )
        yield Fault("classes_large_enough", row["file"], None, reason), True
    least = settings.min_agreement
    if len(failing(measured.dropna(), "ExpectColumnValuesToBeBetween", column="alpha", min_value=least)):
        reason = (
            f"The annotators agree too little on {name}: alpha is {row['alpha']:.3f}, under {least:g}. "
            "Sharpen its definition, and code again."
        )
        yield Fault("agreement_high_enough", row["file"], None, reason), True
