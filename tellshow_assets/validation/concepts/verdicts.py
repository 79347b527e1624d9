"""The validation report: a verdict on each of the three relations of Schröter and Du, in plain words."""

from collections.abc import Iterable
from textwrap import fill
from typing import Any, NamedTuple

import pandas as pd

from tellshow_assets.core.spelling import file_name
from tellshow_assets.validation.settings import Validation

SUPPORTED, NOT_SUPPORTED, UNTESTED = "supported", "not supported", "not yet tested"
RELATIONS = ("topic to concept", "concept to annotations", "annotations to topic", "all three")
LIMIT = "A topic can show that a concept is present, not what a book claims about it."
MIN_DOUBLY_CODED = 10
NAMED = 3


class Verdict(NamedTuple):
    verdict: str
    evidence: str
    next_step: str | None = None


def judge_concept(
    concept: Any, tests: pd.DataFrame, rated: pd.DataFrame, settings: Validation
) -> tuple[dict[str, Verdict], pd.DataFrame]:
    """The verdicts by relation, and the topics that may stand for the concept.

    It takes a row of `concepts` with `has_topics`, its tests, and people's current `interpretable` scores.
    """
    tests = tests.dropna(subset="corrected_p").sort_values(["corrected_p", "accuracy"], ascending=[True, False])
    passing = tests[tests["supported"].astype(bool) & (tests["origin"] == "topic")]
    candidates, unrated = rated, passing
    if len(passing):  # the same topic has to pass both
        candidates = rated.merge(passing[["model_id", "topic"]])
        read = set(zip(rated["model_id"], rated["topic"], strict=True))
        unrated = passing[[(test.model_id, test.topic) not in read for test in passing.itertuples()]]
    accepted = candidates[candidates["value"] > 0.5]
    found = [
        _topic_to_concept(concept, candidates, accepted, unrated, lists_read=len(rated)),
        _concept_to_annotations(concept, settings.min_agreement),
        _annotations_to_topic(concept, tests, settings.significance),
    ]
    overall = _all_three(concept, found, accepted, tested="topic" in set(tests["origin"]), passes=len(passing) > 0)
    return dict(zip(RELATIONS, [*found, overall], strict=True)), accepted[: None if overall.verdict == SUPPORTED else 0]


def _topic_to_concept(
    concept: Any, rated: pd.DataFrame, accepted: pd.DataFrame, unrated: pd.DataFrame, lists_read: int
) -> Verdict:
    """`unrated` has the topics that follow the annotations, and whose words nobody has judged."""
    if len(accepted):
        return Verdict(SUPPORTED, f"Most raters (of {accepted['n'].max()}) read {_topics(accepted)} as the concept.")
    if len(rated) and unrated.empty:
        evidence = f"Raters did not read {_topics(rated)} as the concept."
        return Verdict(NOT_SUPPORTED, evidence, "Try another k or prompt, or a word list.")
    if not concept.has_topics:
        return Verdict(UNTESTED, "The study has no topics whose words could be rated.", "Add the books to books/.")
    sheet = f"results/sheets/questionnaire_{file_name(concept.concept)}.csv"
    if lists_read:
        evidence = (
            f"Raters have judged {lists_read:,} of today's word lists. Of the topics that follow the annotations they "
            f"have accepted none, and have yet to judge {_topics(unrated)}."
        )
        return Verdict(UNTESTED, evidence, f"Have someone finish {sheet} or its form, and save it in annotations/.")
    return Verdict(
        UNTESTED,
        "No person has yet said whether the words of today's candidate topics can be read as the concept.",
        f"Have someone fill {sheet} and save it in annotations/.",
    )


def _concept_to_annotations(concept: Any, least: float) -> Verdict:
    made_by = " Some or all of the annotations are model-labelled." if concept.model_labelled else ""
    more = f"Have a second annotator code at least {MIN_DOUBLY_CODED} of the same items, with and without the concept."
    if pd.isna(concept.alpha):
        why = "All doubly coded items have one value" if concept.doubly_coded else "No item was coded twice"
        return Verdict(UNTESTED, f"{why}, so agreement can't be measured.{made_by}", more)
    evidence = (
        f"Krippendorff's alpha on whether it is present is {concept.alpha:.3f} over {concept.doubly_coded:,} items, "
        f"and {least:g} is needed.{made_by}"
    )
    if concept.alpha < least:
        return Verdict(
            NOT_SUPPORTED, evidence, "Discuss results/sheets/adjudication.csv, sharpen the codebook, recode."
        )
    return (
        Verdict(SUPPORTED, evidence) if concept.doubly_coded >= MIN_DOUBLY_CODED else Verdict(UNTESTED, evidence, more)
    )


def _annotations_to_topic(concept: Any, tests: pd.DataFrame, significance: float) -> Verdict:
    if pd.notna(concept.obstacle):
        return Verdict(UNTESTED, "The annotations allow no verdict.", concept.obstacle)
    best, passing = tests.iloc[0], tests[tests["supported"].astype(bool)]
    baseline = "" if pd.isna(best.baseline_accuracy) else f", word frequencies {best.baseline_accuracy:.2f}"
    accuracy = "" if pd.isna(best.accuracy) else f", accuracy {best.accuracy:.2f} (chance 0.50{baseline})"
    evidence = (
        f"Candidates that score higher where the concept is present, at a corrected p of {significance:g} or less: "
        f"{len(passing):,} of {len(tests):,}. The best is {_name(best)}: corrected p {best.corrected_p:.2g}{accuracy}, "
        f"on {best.n_yes:,} {concept.unit}s with the concept and {best.n_no:,} without. "
        f"Left out: {concept.ties:,} tied, and {concept.unused:,} on neither side or without a score."
    )
    if passing.empty:
        advice = f"Annotate more {concept.unit}s, try `seed_words` or `strongest`, or search with `grid`."
        return Verdict(NOT_SUPPORTED, evidence, advice)
    return Verdict(SUPPORTED, evidence + ("" if "topic" in set(passing["origin"]) else " None of those is a topic."))


def _all_three(concept: Any, found: list[Verdict], accepted: pd.DataFrame, *, tested: bool, passes: bool) -> Verdict:
    """`tested` and `passes` say whether any topic was tested against the annotations, and whether any passed."""
    if pd.notna(concept.obstacle):
        return Verdict(UNTESTED, f"The annotations allow no verdict. {LIMIT}", concept.obstacle)
    if tested and not passes:
        step = found[2].next_step or "Measure the concept by the word list or feature that passes, and not by a topic."
        return Verdict(NOT_SUPPORTED, f"No topic follows the annotations. {LIMIT}", step)
    for verdict in (NOT_SUPPORTED, UNTESTED):
        if such := {name: each for name, each in zip(RELATIONS, found, strict=False) if each.verdict == verdict}:
            steps = " ".join(each.next_step or "" for each in such.values())
            return Verdict(verdict, f"{verdict.capitalize()}: {', '.join(such)}. {LIMIT}", steps)
    if not tested:  # what passed is a word list or a feature, and the topic that raters accepted is another thing
        step = "Annotate more of the modelled passages or books, or raise `sample`."
        return Verdict(UNTESTED, f"No topic scores enough of the annotated items to be tested. {LIMIT}", step)
    return Verdict(SUPPORTED, f"In this corpus, {_topics(accepted)} may stand for the concept. {LIMIT}")


def _name(test: Any) -> str:
    return f"{test.feature} of {test.model_id}" if test.origin == "topic" else test.feature


def _topics(rows: pd.DataFrame) -> str:
    named = ", ".join(f"topic {row.topic:.0f} of {row.model_id}" for row in rows.head(NAMED).itertuples())
    return named + (f" and {len(rows) - NAMED} more" if len(rows) > NAMED else "")


def as_text(rows: Iterable[tuple[str, str, str, str, str | None]]) -> str:
    """The rows of `verdicts`, to be read."""
    return "\n".join(
        f"{concept}, {relation}: {verdict.upper()}\n"
        + "".join(
            fill(text, 100, initial_indent="  ", subsequent_indent="  ", break_long_words=False) + "\n"
            for text in (evidence, step and f"Next: {step}")
            if text
        )
        for concept, relation, verdict, evidence, step in rows
    )
