"""The stage that gives each concept its verdicts."""

import pandas as pd

from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.topics.tables import TOPIC_MODELS
from tellshow_assets.validation.concepts.tables import CONCEPT_TESTS, CONCEPT_TOPICS, CONCEPTS, VERDICTS
from tellshow_assets.validation.concepts.verdicts import RELATIONS, as_text, judge_concept
from tellshow_assets.validation.ratings.tables import RATING_SCORES


def _report(inputs: Inputs) -> Built:
    tests, rated = inputs.read(CONCEPT_TESTS), inputs.read(RATING_SCORES)
    rated = rated[(rated["measure"] == "interpretable") & (rated["rated_by"] == "people") & rated["is_current"]]
    rows, topics = [], []
    concepts = inputs.read(CONCEPTS).assign(has_topics=len(inputs.read(TOPIC_MODELS)) > 0)
    for concept in concepts.itertuples():
        own = [table[table["concept"] == concept.concept] for table in (tests, rated)]
        verdicts, standing = judge_concept(concept, own[0], own[1], inputs.settings.validation)
        rows += [(concept.concept, relation, *verdict) for relation, verdict in verdicts.items()]
        topics += standing.to_dict("records")
    notes = [f"{name}: {verdict}. See results/validation.txt." for name, of, verdict, *_ in rows if of == RELATIONS[-1]]
    return Built(
        {VERDICTS: rows, CONCEPT_TOPICS: topics},
        notes,
        files={"validation.txt": as_text(rows).encode()},
        preview=pd.DataFrame(rows, columns=VERDICTS.names),
    )


VERDICTS_STAGE = Stage(
    "validation_report",
    "evidence",
    "Each concept's verdict on the three relations, with its evidence and what to do next.",
    _report,
    writes=[VERDICTS, CONCEPT_TOPICS],
    reads=[TOPIC_MODELS, CONCEPTS, CONCEPT_TESTS, RATING_SCORES],
    sources=[sources.MIN_AGREEMENT, sources.TESTS],
)
