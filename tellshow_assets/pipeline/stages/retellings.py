"""A stage for each language model and prompt."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from tellshow_assets.core.digests import file_digest, file_stamps
from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.section import identifier
from tellshow_assets.corpus.language import language_name
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.lm.imported import read_retellings
from tellshow_assets.lm.retell import Retelling, retell_together
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.tables import PROMPTS, RETELLINGS
from tellshow_assets.lm.weights import model_files
from tellshow_assets.pipeline.run import Built, Run, Stage, Step
from tellshow_assets.pipeline.stages.corpus import SAMPLE, load_passages, rejected
from tellshow_assets.pipeline.study import Study
from tellshow_assets.topics.pipelines import find_pipeline

MIN_PASSAGES = 10
CHECK = "enough_usable_retellings"
MAX_ERRORS = 0.05  # the share of passages that a server may fail before the results would mislead


def retelling_stage(study: Study, cell: Retelling) -> Stage:
    lm = cell.lm
    files = [study.folder / lm.file] if lm.backend == "import" and lm.file else model_files(lm, study.folder)
    origin = (
        f"imported from {lm.file}" if lm.backend == "import" else f"by {lm.model} with the {cell.prompt_name} prompt"
    )
    return Stage(
        _name(cell),
        "retellings",
        f"Retellings {origin}.",
        (RETELLINGS, PROMPTS, REJECTED),
        partial(_retell, study, cell),
        lambda: (cell, study.settings.retell.max_failures, file_stamps(files)),
        needs=SAMPLE,
        checks={CHECK: "Most retellings can be used, and the server failed few."},
        step=Step(
            identifier(f"retell_{cell.lm_name}"),
            needs_gpu=lm.backend == "vllm" and not lm.ray_address,
            goes_first=bool(lm.address) or lm.backend == "import",
        ),
    )


def require_enough(study: Study, passages: Sequence[object]) -> None:
    least = max([MIN_PASSAGES, *(k for k in study.settings.topics.k or [] if isinstance(k, int))])
    if len(passages) < least:
        raise StudyError(
            f"The corpus is too small to model: its sample has {len(passages)} passages, and it needs {least}. "
            "Add books, or in study.toml raise `sample`, or lower `passage_words` or `k`."
        )


def _reteller(study: Study, cell: Retelling, run: Run, passages: pd.DataFrame) -> Reteller:
    """The step's model. Its first stage retells for the later ones too, so that a passage is read only once."""
    is_first = "reteller" not in run.resources
    reteller = run.for_this_step(
        "reteller", lambda: Reteller(cell.lm, study.folder, run.cache, run.resources.get("gpu", []))
    )
    if is_first and cell.lm.backend != "openai":  # a server's failures would be asked twice
        waiting = run.selected - run.finished
        cells = [each for each in study.cells if each.lm_name == cell.lm_name and _name(each) in waiting]
        if len(cells) > 1:
            retell_together(cells, reteller, passages)
    return reteller


def _name(cell: Retelling) -> str:
    return f"retellings_{cell.name}"


def _retell(study: Study, cell: Retelling, run: Run) -> Built:
    passages = load_passages(run)
    if any(stage.group == "topics" and stage.name in run.selected for stage in run.stages.values()):
        # What would stop the topics should stop the run now, and not after hours of retelling.
        require_enough(study, passages)
        if name := study.settings.vocabulary.pipeline_for(cell.language):
            find_pipeline(name, study.folder)
    if cell.lm.backend == "import":
        path = study.folder / str(cell.lm.file)
        answers, problems = read_retellings(path, set(passages["passage_id"]))
        model = cell.lm.model if "model" in cell.lm.model_fields_set else path.name
        rows = cell.rows(passages, answers, "missing", model, cell.lm.revision or file_digest(path))
        tables = {RETELLINGS: rows, REJECTED: rejected("row", problems)}
    else:
        rows = cell.run(_reteller(study, cell, run, passages), passages)
        tables = {RETELLINGS: rows, PROMPTS: [cell.columns | cell.wording(cell.language).model_dump()]}
    return Built(
        tables,
        notes=_language_notes(cell, passages),
        faults={CHECK: _faults(cell, rows, study.settings.retell.max_failures)},
        settled=not rows["status"].isin(["error", "empty"] if cell.lm.backend == "openai" else ["error"]).any(),
        preview=rows[["status", "text"]].head(8).assign(passage=passages["text"]),
    )


def _language_notes(cell: Retelling, passages: pd.DataFrame) -> list[str]:
    if cell.lm.backend == "import":
        return []
    return [
        f"{cell.lm.model} does not read {language_name(str(language))}, so {books:,} of the books were not retold. "
        'A multilingual model can: under [lm.NAME], set model = "Qwen/Qwen2.5-1.5B-Instruct-GGUF".'
        for language, books in passages.groupby("language")["book_id"].nunique().items()
        if not cell.lm.reads(str(language))
    ]


def _faults(cell: Retelling, rows: pd.DataFrame, max_failures: float) -> list[str]:
    asked = rows[rows["status"] != "language"]
    failed = asked[asked["status"] != "ok"]
    errors = failed[failed["status"] == "error"]
    if len(errors) > min(MAX_ERRORS, max_failures) * len(asked):
        return [
            f"The server failed {len(errors):,} of {len(asked):,} passages ({errors['note'].iloc[0]}). "
            "The next run tries those again."
        ]
    if len(failed) > max_failures * len(asked):
        counts = ", ".join(f"{count:,} {status}" for status, count in failed["status"].value_counts().items())
        remedy = "Try another prompt or model"
        if cell.lm.backend == "import":
            remedy = f"Check that {cell.lm.file} has this sample's ids, and its retellings in a column `retelling`"
        return [
            f"{len(failed):,} of {len(asked):,} retellings can't be used ({counts}). "
            f"{remedy}, or raise `max_failures` under [retell]."
        ]
    return []
