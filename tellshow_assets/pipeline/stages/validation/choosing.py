"""The stage that finds the topics which concepts name by number."""

from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.loading import LEFT_OUT, TIES, load_ties
from tellshow_assets.topics.ties import DetachedError
from tellshow_assets.validation.concepts.tables import CHOSEN_TOPICS


def _choose(inputs: Inputs) -> Built:
    ties, problems = load_ties(inputs), []
    rows: list[tuple[str, str | None, int | None, str | None]] = []
    for concept in inputs.settings.concept:
        try:
            found = ties.find_all("concept", concept.name, next(iter(concept.models), None), concept.topics)
            rows += dict.fromkeys((concept.name, topic.model_id, topic.topic, None) for topic in found.values())
        except DetachedError as error:
            problems.append(f"The concept {concept.name!r} is detached: {error}")
            rows.append((concept.name, None, None, problems[-1]))
    rejected = [("part", "study.toml", None, problem) for problem in problems]
    return Built({CHOSEN_TOPICS: rows, REJECTED: rejected}, problems, {LEFT_OUT: problems})


CHOOSING_STAGE = Stage(
    "chosen_topics",
    "evidence",
    "The topics that concepts name by number, followed through refits.",
    _choose,
    writes=[CHOSEN_TOPICS, REJECTED],
    reads=TIES,
    sources=[sources.CANDIDATES, sources.RECORD],
    warnings={LEFT_OUT: "Every topic that a concept names is still there."},
)
