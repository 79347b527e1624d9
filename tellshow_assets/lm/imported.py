"""Retellings that were made elsewhere, as a table of passage ids and texts."""

from collections.abc import Collection
from pathlib import Path

from tellshow_assets.core.errors import StudyError
from tellshow_assets.lm.engine import Answer
from tellshow_assets.sheets import Problem, read_sheet

ID = ("passage id", "id", "custom id")
TEXT = ("retelling", "summary", "answer", "response", "output", "text")


def read_retellings(path: Path, passage_ids: Collection[str]) -> tuple[dict[str, Answer], list[Problem]]:
    """The answers by passage id, and the rows that can't be used."""
    if not path.is_file():
        raise StudyError(f"The table of retellings {path} is not there. Check `file` in study.toml.")
    sheet = read_sheet(path, expect=ID + TEXT)
    id_column, text_column = sheet.column(*ID), sheet.column(*TEXT)
    if not (id_column and text_column):
        raise StudyError(f"{path} needs the columns `passage_id` and `retelling`. It has {', '.join(sheet.columns)}.")
    texts: dict[str, dict[str, int]] = {}
    problems = []
    for row in sheet.rows:
        passage_id = (row.get(id_column) or "").lower()
        if passage_id in passage_ids:
            texts.setdefault(passage_id, {}).setdefault(row.get(text_column) or "", row.line)
        else:
            reason = f"No sampled passage has the id {passage_id!r}. Export the passages again, or raise `sample`."
            problems.append(Problem(sheet.name, row.line, reason))
    answers = {}
    for passage_id, lines in texts.items():
        if len(lines) == 1:
            answers[passage_id] = Answer(passage_id, "stop", next(iter(lines)))
        else:
            reason = f"{passage_id} has {len(lines)} different retellings, so none is used. Keep one."
            problems += [Problem(sheet.name, line, reason) for line in lines.values()]
    return answers, problems
