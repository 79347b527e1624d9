"""What the stages of a concept load: its annotated items, its models, and their scores."""

from collections.abc import Iterator, Sequence

import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stages.loading import load_book_names, load_models, passage_facts
from tellshow_assets.topics.result import Model
from tellshow_assets.validation.annotations.items import Items
from tellshow_assets.validation.concepts.compare import topic_scores
from tellshow_assets.validation.settings import Concept


def model_ids(inputs: Inputs, named: Sequence[str]) -> list[str]:
    """The named models, or else all with the first seed: further seeds would only repeat the candidates."""
    seeds = dict(inputs.sql("SELECT model_id, seed FROM topic_models ORDER BY priority").to_numpy())
    if unknown := [name for name in named if seeds and name not in seeds]:
        raise StudyError(f"study.toml names the model {unknown[0]!r}. Use one of {', '.join(seeds)}.")
    return list(named) or [name for name, seed in seeds.items() if seed == min(seeds.values())]


def candidate_ids(inputs: Inputs, concept: Concept) -> list[str]:
    return model_ids(inputs, concept.models)[: 1 if concept.topics else None]


def candidate_topics(concept: Concept, model: Model) -> list[int]:
    if max(concept.topics, default=0) > (k := model.described["k"]):
        raise StudyError(f"{concept.name} names topic {max(concept.topics)}, but {model.model_id} has only {k}.")
    return concept.topics or list(range(1, k + 1))


def candidate_scores(inputs: Inputs, concept: Concept, unit: str) -> Iterator[tuple[Model, pd.DataFrame]]:
    """Each of the concept's models, with every item's score on each of its topics."""
    passages = passage_facts(inputs)
    for model in load_models(inputs, candidate_ids(inputs, concept)):
        yield model, topic_scores(model.fit, passages, unit, concept.strongest)


def load_items(inputs: Inputs) -> Items:
    return Items(load_book_names(inputs), inputs.sql("SELECT passage_id, book_id FROM passages"))
