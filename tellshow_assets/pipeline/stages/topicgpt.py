"""A TopicGPT-lite stage for each language model that can be asked."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from tellshow_assets.core.digests import file_stamps
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.section import identifier
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.settings import LanguageModel
from tellshow_assets.lm.weights import model_files
from tellshow_assets.pipeline.run import Built, Run, Stage, Step
from tellshow_assets.pipeline.stages.corpus import SAMPLE, load_passages
from tellshow_assets.pipeline.stages.models import MODEL_TABLES, model_rows, model_settings
from tellshow_assets.pipeline.stages.retellings import MAX_ERRORS
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.topicgpt.asking import ask
from tellshow_assets.topics.topicgpt.method import Labeller
from tellshow_assets.topics.topicgpt.tables import TOPICGPT_ANSWERS, TOPICGPT_POOL

CHECK = "few_server_errors"


def topicgpt_stages(study: Study, order: int) -> list[Stage]:
    """`order` is the method's place in the study."""
    models = {name: lm for name, lm in study.language_models.items() if lm.backend != "import"}
    if not models:
        raise StudyError("The method topicgpt needs a model to ask, and study.toml only imports. Add an [lm.NAME].")
    return [_stage(study, name, lm, place) for place, (name, lm) in enumerate(models.items(), start=order)]


def _stage(study: Study, lm_name: str, lm: LanguageModel, order: int) -> Stage:
    name, files = identifier(f"topicgpt_{lm_name}"), model_files(lm, study.folder)
    return Stage(
        f"topics_{name}",
        "topics",
        f"TopicGPT-lite: {lm.model} names a pool of topics, and then assigns them.",
        (*MODEL_TABLES, TOPICGPT_POOL, TOPICGPT_ANSWERS),
        partial(_build, study, name, lm_name, lm, order),
        lambda: (
            lm_name,
            lm,
            study.settings.topicgpt,
            study.settings.retell.language,
            file_stamps(files),
            model_settings(study, order),
        ),
        needs=SAMPLE,
        checks={CHECK: "The server failed few passages."},
        step=Step(name, needs_gpu=lm.backend == "vllm" and not lm.ray_address, goes_first=bool(lm.address)),
    )


def _build(study: Study, name: str, lm_name: str, lm: LanguageModel, order: int, run: Run) -> Built:
    passages = load_passages(run)
    with Reteller(lm, study.folder, run.cache, run.resources.get("gpu", [])) as reteller:
        labeller = Labeller(study.settings.topicgpt, partial(ask, reteller, run.cache, study.settings.retell.language))
        labeller.grow_pool(passages[passages["language"].map(lm.reads) & passages["fitted"]])
        fit = labeller.assign(passages, small=lm.is_small)
    described: dict[str, object] = {"method": "topicgpt", "lm": lm_name, "weights": "rank"}
    built = model_rows(study, run, name, described, order, [(len(fit.words), 1)], [fit]) if fit else Built({})
    answers = pd.DataFrame(labeller.answers, columns=TOPICGPT_ANSWERS.names).assign(lm=lm_name)
    pool = [row | {"lm": lm_name} for row in labeller.pool_rows()]
    assigned = answers.query("step == 'assign' and status != 'language'")
    errors = assigned.query("status == 'error'")
    return replace(
        built,
        rows={**built.rows, TOPICGPT_POOL: pool, TOPICGPT_ANSWERS: answers},
        notes=[*built.notes, *_notes(name, assigned, len(passages))],
        faults={CHECK: _faults(errors, len(assigned))},
        settled=errors.empty,
    )


def _notes(name: str, assigned: pd.DataFrame, passages: int) -> Iterator[str]:
    given = (assigned["status"] == "ok").sum()
    ignored, unknown = assigned[["ignored_lines", "unknown_labels"]].sum()
    if not given:
        yield (
            f"There are no topics for {name}: the model gave no passage a topic from its pool. The table "
            "`topicgpt_answers` shows why. Try a larger model, or give `examples` under [topicgpt]."
        )
    elif given < passages or ignored or unknown:
        yield (
            f"{name} gave topics to {given:,} of {passages:,} passages. Lines ignored: {ignored:,}. "
            f"Labels that are not in its pool: {unknown:,}. The table `topicgpt_answers` has each answer."
        )


def _faults(errors: pd.DataFrame, asked: int) -> list[str]:
    if len(errors) <= MAX_ERRORS * asked:
        return []
    cause = errors["note"].iloc[0]
    return [f"The server failed {len(errors):,} of {asked:,} passages ({cause}). The next run tries those again."]
