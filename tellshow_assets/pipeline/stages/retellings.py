"""A stage for each language model and prompt."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from tellshow_assets.core.digests import file_digest
from tellshow_assets.corpus.language import language_name
from tellshow_assets.corpus.tables import REJECTED
from tellshow_assets.lm.imported import read_retellings
from tellshow_assets.lm.retell import Retelling, retell_together
from tellshow_assets.lm.reteller import Reteller
from tellshow_assets.lm.tables import PROMPTS, RETELLINGS
from tellshow_assets.lm.usable import retelling_faults
from tellshow_assets.pipeline.inputs import Inputs
from tellshow_assets.pipeline.source import Source
from tellshow_assets.pipeline.stage import Built, Stage
from tellshow_assets.pipeline.stages import sources
from tellshow_assets.pipeline.stages.asking import model_step, step_model
from tellshow_assets.pipeline.stages.loading import SAMPLE, load_passages, rejected, retellings_of

CHECK = "enough_usable_retellings"


def retelling_stage(cell: Retelling, cells: Sequence[Retelling]) -> Stage:
    """`cells` are all of the study's."""
    lm = cell.lm
    origin = f"by {lm.model} with the {cell.prompt_name} prompt"
    return Stage(
        retellings_of(cell),
        "topics",
        f"Retellings {f'imported from {lm.file}' if lm.backend == 'import' else origin}.",
        partial(_retell, cell, cells),
        writes=[RETELLINGS, PROMPTS, REJECTED],
        reads=SAMPLE,
        sources=[
            sources.language_model(f"lm.{cell.lm_name}", lm),
            Source(f"prompt.{cell.prompt_name}", value=lambda study: cell.prompt),
            sources.LANGUAGE,
            sources.MAX_FAILURES,
            sources.RECORD,
        ],
        checks={CHECK: "Most retellings can be used, and the server failed few."},
        step=model_step(f"retell_{cell.lm_name}", lm),
    )


def _reteller(cell: Retelling, cells: Sequence[Retelling], inputs: Inputs, passages: pd.DataFrame) -> Reteller:
    """The step's model. Its first stage retells for the later ones too, so that a passage is read only once."""
    is_first, reteller = not inputs.shared.opened, step_model(cell.lm, inputs)
    waiting = [each for each in cells if each.lm_name == cell.lm_name and retellings_of(each) in inputs.waiting]
    if is_first and len(waiting) > 1 and cell.lm.backend != "openai":  # a server's failures would be asked twice
        retell_together(waiting, reteller, passages)
    return reteller


def _retell(cell: Retelling, cells: Sequence[Retelling], inputs: Inputs) -> Built:
    passages = load_passages(inputs)
    if cell.lm.backend == "import":
        path = inputs.folder / str(cell.lm.file)
        answers, problems = read_retellings(path, set(passages["passage_id"]))
        model = cell.lm.model if "model" in cell.lm.model_fields_set else path.name
        rows = cell.rows(passages, answers, "missing", model, cell.lm.revision or file_digest(path))
        tables = {RETELLINGS: rows, REJECTED: rejected("row", problems)}
    else:
        rows = cell.run(_reteller(cell, cells, inputs, passages), passages)
        tables = {RETELLINGS: rows, PROMPTS: [cell.columns | cell.wording(cell.language).model_dump()]}
    return Built(
        tables,
        notes=_language_notes(cell, passages),
        faults={CHECK: retelling_faults(cell.lm, rows, inputs.settings.retell.max_failures)},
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
