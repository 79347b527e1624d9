"""Which stages a study has. Only what its files and settings ask for is a stage."""

from collections.abc import Collection, Iterator

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.spelling import file_name
from tellshow_assets.lm.grid import pooled
from tellshow_assets.pipeline.graph import Graph
from tellshow_assets.pipeline.publishing import publishing_stages
from tellshow_assets.pipeline.stage import Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.corpus import corpus_stages, has_books
from tellshow_assets.pipeline.stages.embeddings import EMBEDDING_STAGE
from tellshow_assets.pipeline.stages.fitting import fitting_stage
from tellshow_assets.pipeline.stages.forms import FORMS_STAGE
from tellshow_assets.pipeline.stages.labels import label_stages
from tellshow_assets.pipeline.stages.loading import vocabulary_of
from tellshow_assets.pipeline.stages.material import Lens
from tellshow_assets.pipeline.stages.models import model_stages
from tellshow_assets.pipeline.stages.passed_over import passed_over_stages
from tellshow_assets.pipeline.stages.retellings import retelling_stage
from tellshow_assets.pipeline.stages.sample import SAMPLE_STAGE
from tellshow_assets.pipeline.stages.scores import score_stages
from tellshow_assets.pipeline.stages.study_settings import SETTINGS_STAGE
from tellshow_assets.pipeline.stages.trends import trend_stages
from tellshow_assets.pipeline.stages.validation.annotations import AGREEMENT_STAGE, ANNOTATIONS_STAGE
from tellshow_assets.pipeline.stages.validation.case_study import CASE_STUDY_STAGE
from tellshow_assets.pipeline.stages.validation.choosing import CHOOSING_STAGE
from tellshow_assets.pipeline.stages.validation.concepts import CONCEPT_TESTS_STAGE
from tellshow_assets.pipeline.stages.validation.drawing import DRAWING_STAGE
from tellshow_assets.pipeline.stages.validation.grid import grid_stage
from tellshow_assets.pipeline.stages.validation.moving import MOVING_STAGE
from tellshow_assets.pipeline.stages.validation.ratings import RATINGS_STAGE, TASKS_STAGE, judge_stage
from tellshow_assets.pipeline.stages.validation.report import VERDICTS_STAGE
from tellshow_assets.pipeline.stages.validation.texts import WORD_LISTS_STAGE
from tellshow_assets.pipeline.stages.vocabulary import passage_vocabulary, retelling_vocabulary
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.method import Part
from tellshow_assets.topics.registry import METHODS


def study_graph(study: Study) -> Graph:
    if not has_books(study) and sources.ANNOTATIONS.files(study):
        stages = list(_validation_stages(study, with_books=False))
    else:
        stages = [*corpus_stages(study), *label_stages(study), SAMPLE_STAGE, *topic_stages(study)]
        stages += [*score_stages(study.cells), *_validation_stages(study, with_books=True), FORMS_STAGE]
        stages += trend_stages(study.settings.question)
    stages += passed_over_stages(study)
    stages.append(SETTINGS_STAGE)
    return Graph([*stages, *publishing_stages(stages)])


def until(graph: Graph, part: str) -> list[str]:
    """The stages of a partial run. The sample has every labelled passage, so it needs the labels too."""
    groups = [name for name, stage in graph.stages.items() if stage.group == "books"]
    return [*groups, *(name for name in graph.stages if part == "retellings" and name.startswith("retellings_"))]


def lenses(study: Study) -> Iterator[Lens]:
    """In the study's order."""
    for name in study.settings.topics.methods:
        method = METHODS[name]
        if "ask" in method.reads:
            models = {lm_name: lm for lm_name, lm in study.language_models.items() if lm.backend != "import"}
            if not models:
                raise StudyError(
                    f"The method {name} needs a model to ask, and study.toml only imports. Add an [lm.NAME]."
                )
            yield from (Lens(name, method, (), lm_name, lm) for lm_name, lm in models.items())
        elif "retold_embeddings" in method.reads:
            yield from (Lens(name, method, cells) for cells in pooled(study.cells))
        elif method.is_retold:
            yield from (Lens(name, method, [cell]) for cell in study.cells)
        else:
            yield Lens(name, method)


def material_stages(study: Study, parts: Collection[Part]) -> Iterator[Stage]:
    """Those that make what methods read."""
    yield from (retelling_stage(cell, study.cells) for cell in study.cells)
    yield from map(retelling_vocabulary, study.cells)
    yield from [passage_vocabulary()] if "words" in parts else []
    yield from [EMBEDDING_STAGE] if "embeddings" in parts else []


def topic_stages(study: Study) -> Iterator[Stage]:
    own = list(lenses(study))
    yield from material_stages(study, {part for lens in own for part in lens.method.reads})
    takes_k = "topicgpt" in (study.settings.topics.k or [])
    k_from = [f"topics_{lens.name}" for lens in own if takes_k and lens.method_name == "topicgpt"]
    for lens in sorted(own, key=lambda lens: lens.lm is None):  # those that find their own k come first
        yield fitting_stage(lens, leads=lens is own[0], k_from=k_from)
    yield from model_stages([f"topics_{lens.name}" for lens in own])


def _validation_stages(study: Study, *, with_books: bool) -> Iterator[Stage]:
    concepts, judge = study.settings.concept, study.settings.validation.judge
    if len({file_name(concept.name) for concept in concepts}) < len(concepts):
        raise StudyError("Two of study.toml's concepts have the same name, or nearly. Rename one.")
    has_files = bool(sources.ANNOTATIONS.files(study))
    retold = [vocabulary_of(cell) for cell in study.cells if "retell" in study.settings.topics.methods]
    wanted = [
        (MOVING_STAGE, with_books and has_files),
        (ANNOTATIONS_STAGE, has_files or concepts),
        (AGREEMENT_STAGE, has_files or concepts),
        (WORD_LISTS_STAGE, with_books and any(concept.seed_words or concept.word_lists for concept in concepts)),
        (DRAWING_STAGE, with_books and any(concept.keywords or concept.annotate for concept in concepts)),
        (CHOOSING_STAGE, with_books and any(concept.topics for concept in concepts)),
        (CONCEPT_TESTS_STAGE, concepts),
        (CASE_STUDY_STAGE, with_books and concepts),
        (grid_stage(retold), with_books and any(concept.grid for concept in concepts)),
        (TASKS_STAGE, with_books),
        (judge_stage(judge) if judge else None, with_books),
        (RATINGS_STAGE, with_books and (has_files or judge)),
        (VERDICTS_STAGE, concepts),
    ]
    return (stage for stage, is_wanted in wanted if stage and is_wanted)
