"""The stages that test topics against people's judgement."""

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.spelling import file_name
from tellshow_assets.pipeline.run import Stage
from tellshow_assets.pipeline.stages.validation.annotations import agreement_stage, annotations_stage
from tellshow_assets.pipeline.stages.validation.case_study import case_study_stage, drawing_stage
from tellshow_assets.pipeline.stages.validation.concepts import concept_tests_stage
from tellshow_assets.pipeline.stages.validation.files import annotation_files
from tellshow_assets.pipeline.stages.validation.grid import grid_stage
from tellshow_assets.pipeline.stages.validation.ratings import judge_stage, ratings_stage, tasks_stage
from tellshow_assets.pipeline.stages.validation.report import report_stage
from tellshow_assets.pipeline.stages.validation.texts import word_lists_stage
from tellshow_assets.pipeline.study import Study


def validation_stages(study: Study, models: tuple[str, ...] | None) -> list[Stage]:
    """`models` names the topic stages, and is None in a study without books. Only what is asked for is a stage."""
    concepts, settings = study.settings.concept, study.settings.validation
    if len({file_name(concept.name) for concept in concepts}) < len(concepts):
        raise StudyError("Two of study.toml's concepts have the same name, or nearly. Rename one.")
    has_files = bool(annotation_files(study))
    if models is None and not has_files:
        return []
    corpus = () if models is None else ("books", "passages")
    stages = [annotations_stage(study, corpus), agreement_stage(study)] if has_files or concepts else []

    def made(*names: str) -> tuple[str, ...]:
        return tuple(stage.name for stage in stages if stage.name in names)

    if corpus and any(concept.seed_words or concept.word_lists for concept in concepts):
        stages.append(word_lists_stage(study))
    if corpus and any(concept.keywords or concept.annotate for concept in concepts):
        stages.append(drawing_stage(study))
    if concepts:
        stages.append(concept_tests_stage(study, models or (), corpus + made("word_lists")))
    if models and concepts:
        stages.append(case_study_stage(study, models, made("drawn_passages")))
    if models and any(concept.grid for concept in concepts):
        stages.append(grid_stage(study, models))
    if models:
        stages.append(tasks_stage(study, models, made("concept_tests")))
        stages += [judge_stage(study, settings.judge)] if settings.judge else []
        stages += [ratings_stage(study, made("model_answers"))] if has_files or settings.judge else []
    return stages + ([report_stage(study, made("ratings"))] if concepts else [])
