"""What the stages of a concept load: its annotated items, its models, and their scores."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import pandas as pd

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.spelling import file_name
from tellshow_assets.corpus.tables import PASSAGES
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.stages.loading import (
    BOOK_NAMES,
    MODELS,
    former_models,
    load_book_names,
    load_models,
    passage_facts,
)
from tellshow_assets.topics.result import Model
from tellshow_assets.validation.annotations.items import Items
from tellshow_assets.validation.annotations.tables import MOVED_PASSAGES
from tellshow_assets.validation.concepts.compare import topic_scores
from tellshow_assets.validation.concepts.tables import CHOSEN_TOPICS
from tellshow_assets.validation.settings import Concept

ITEMS = (*BOOK_NAMES, PASSAGES, MOVED_PASSAGES)
CANDIDATES = (*MODELS, CHOSEN_TOPICS)


def model_ids(inputs: Inputs, named: Sequence[str]) -> list[str]:
    """The named models, or else all with the first seed: further seeds would only repeat the candidates."""
    seeds = dict(inputs.sql("SELECT model_id, seed FROM topic_models ORDER BY priority").to_numpy())
    former = former_models(inputs)
    named = [former.get(name, name) for name in named]
    if unknown := [name for name in named if seeds and name not in seeds]:
        raise StudyError(f"study.toml names the model {unknown[0]!r}. Use one of {', '.join(seeds)}.")
    return list(named) or [name for name, seed in seeds.items() if seed == min(seeds.values())]


def chosen_topics(inputs: Inputs, concept: Concept) -> pd.DataFrame:
    return inputs.sql("FROM chosen_topics WHERE concept = ?", [concept.name])


def candidate_ids(inputs: Inputs, concept: Concept) -> list[str]:
    """From CANDIDATES. None, if its topics are detached."""
    if concept.topics:
        return chosen_topics(inputs, concept)["model_id"].dropna().unique().tolist()
    return model_ids(inputs, concept.models)


def candidate_topics(inputs: Inputs, concept: Concept, model: Model) -> list[int]:
    return chosen_topics(inputs, concept)["topic"].tolist() or list(range(1, model.described["k"] + 1))


def candidate_scores(inputs: Inputs, concept: Concept, unit: str) -> Iterator[tuple[Model, pd.DataFrame]]:
    """Each of the concept's models, with every item's score on each of its topics."""
    passages = passage_facts(inputs)
    for model in load_models(inputs, candidate_ids(inputs, concept)):
        yield model, topic_scores(model.fit, passages, unit, concept.strongest)


def moved_ids(inputs: Inputs) -> dict[str, str]:
    return dict(inputs.sql("SELECT old_id, passage_id FROM moved_passages WHERE status = 'moved'").to_numpy())


def load_items(inputs: Inputs) -> Items:
    """From ITEMS."""
    return Items(load_book_names(inputs), inputs.sql("SELECT passage_id, book_id FROM passages"), moved_ids(inputs))


def todays_spelling(inputs: Inputs, name: str) -> str:
    """Of a concept's name, whose capitals may have changed since it was recorded."""
    return next((each.name for each in inputs.settings.concept if file_name(each.name) == file_name(name)), name)


def first_ids(inputs: Inputs) -> dict[str, str]:
    """From BOOK_NAMES: the id that each renamed book first had, so that renaming changes no draw."""
    former = load_book_names(inputs).query("is_former").drop_duplicates("book_id")
    files = dict(former[["book_id", "file"]].to_numpy())
    return {book_id: str(PurePosixPath(file).with_suffix("")) for book_id, file in files.items()}


def as_first_named(inputs: Inputs, items: pd.DataFrame) -> pd.DataFrame:
    """Annotated items in the order that they had before any book was renamed, since resamples go by that."""
    # With today's id after it, which keeps a book apart from one that has taken its name.
    first = {book_id: f"{first_id}\n{book_id}" for book_id, first_id in first_ids(inputs).items()}
    in_order = items.loc[sorted(items.index, key=lambda item: first.get(item, item))]
    return in_order.assign(book=[first.get(book, book) for book in in_order["book"]])
