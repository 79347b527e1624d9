"""The stage that gives each concept its verdicts."""

from functools import partial

import pandas as pd

from tellshow_assets.pipeline.run import Built, Run, Stage
from tellshow_assets.pipeline.stages.validation import files
from tellshow_assets.pipeline.study import Study
from tellshow_assets.validation.concepts.tables import CONCEPT_TESTS, CONCEPT_TOPICS, CONCEPTS, VERDICTS
from tellshow_assets.validation.concepts.verdicts import RELATIONS, as_text, judge_concept
from tellshow_assets.validation.ratings.tables import RATING_SCORES


def report_stage(study: Study, ratings: tuple[str, ...]) -> Stage:
    return Stage(
        "validation_report",
        files.GROUP,
        "Each concept's verdict on the three relations, with its evidence and what to do next.",
        (VERDICTS, CONCEPT_TOPICS),
        partial(_report, study),
        lambda: study.settings.validation,
        needs=("agreement", "concept_tests", *ratings),
    )


def _report(study: Study, run: Run) -> Built:
    tests, rated = run.working.read(CONCEPT_TESTS, "concept_tests"), run.working.read(RATING_SCORES, "ratings")
    rated = rated[(rated["measure"] == "interpretable") & (rated["rated_by"] == "people") & rated["is_current"]]
    rows, topics = [], []
    concepts = run.working.read(CONCEPTS, "concept_tests").assign(has_topics="rating_tasks" in run.stages)
    for concept in concepts.itertuples():
        own = [table[table["concept"] == concept.concept] for table in (tests, rated)]
        verdicts, standing = judge_concept(concept, own[0], own[1], study.settings.validation)
        rows += [(concept.concept, relation, *verdict) for relation, verdict in verdicts.items()]
        topics += standing.to_dict("records")
    notes = [f"{name}: {verdict}. See results/validation.txt." for name, of, verdict, *_ in rows if of == RELATIONS[-1]]
    return Built(
        {VERDICTS: rows, CONCEPT_TOPICS: topics},
        notes,
        files={"validation.txt": as_text(rows).encode()},
        preview=pd.DataFrame(rows, columns=VERDICTS.names),
    )
