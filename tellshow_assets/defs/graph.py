"""A study's stages, in the order that they need each other."""

from tellshow_assets.defs.report import settings_stage
from tellshow_assets.lm.grid import pooled
from tellshow_assets.pipeline.run import Stage
from tellshow_assets.pipeline.stages.corpus import corpus_stages, has_books, sample_stage
from tellshow_assets.pipeline.stages.forms import forms_stage
from tellshow_assets.pipeline.stages.labels import label_stages
from tellshow_assets.pipeline.stages.retellings import retelling_stage
from tellshow_assets.pipeline.stages.scores import score_stages
from tellshow_assets.pipeline.stages.showtell import embedding_stage, showtell_stage
from tellshow_assets.pipeline.stages.topicgpt import topicgpt_stages
from tellshow_assets.pipeline.stages.topics import lda_stage
from tellshow_assets.pipeline.stages.trends import trend_stages
from tellshow_assets.pipeline.stages.validation import validation_stages
from tellshow_assets.pipeline.stages.vocabulary import passage_vocabulary, retelling_vocabulary
from tellshow_assets.pipeline.study import Study

# The groups of each partial run.
UNTIL = {"passages": ("corpus",), "labels": ("corpus", "labels"), "retellings": ("corpus", "labels", "retellings")}
_ORDERS_A_METHOD = 1000


def study_stages(study: Study) -> list[Stage]:
    if not has_books(study) and (alone := validation_stages(study, None)):
        return [*alone, settings_stage(study, alone)]
    labels = label_stages(study)
    stages = [*corpus_stages(study), *labels, sample_stage(study, _names(labels)), *_model_stages(study, labels)]
    models = _names([stage for stage in stages if stage.group == "topics"])
    stages += score_stages(study, models, _names(labels)) + validation_stages(study, models)
    stages.append(forms_stage(study, stages))
    stages += trend_stages(study.settings.question, stages)
    return [*stages, settings_stage(study, stages)]


def _model_stages(study: Study, labels: list[Stage]) -> list[Stage]:
    cells = study.cells
    topics = study.settings.topics
    order = {method: index * _ORDERS_A_METHOD for index, method in enumerate(topics.methods)}
    stages = [retelling_stage(study, cell) for cell in cells]
    stages += [retelling_vocabulary(study, cell) for cell in cells]
    stages += [passage_vocabulary(study)] if "lda" in order else []
    topicgpt = topicgpt_stages(study, order["topicgpt"]) if "topicgpt" in order else []
    gives_k = _names(topicgpt) if "topicgpt" in (topics.k or []) else ()
    stages += topicgpt
    if "showtell" in order:
        stages.append(embedding_stage(study, _names(labels)))
        lenses = enumerate(pooled(cells), start=order["showtell"])
        stages += [showtell_stage(study, lens, place, gives_k) for place, lens in lenses]
    if "retell" in order:
        stages += [lda_stage(study, cell, place, gives_k) for place, cell in enumerate(cells, start=order["retell"])]
    if "lda" in order:
        stages.append(lda_stage(study, None, order["lda"], gives_k))
    return stages


def _names(stages: list[Stage]) -> tuple[str, ...]:
    return tuple(stage.name for stage in stages)
