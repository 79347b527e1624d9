"""Which of an annotator's answers is the newest, where several files have one."""

from collections.abc import Sequence

import pandas as pd

from tellshow_assets.sheets import Sheet
from tellshow_assets.sheets.times import ANSWERED_AT, moment

UNDATED = ""  # sorts before every time
# The headers of the files that forms saved before they kept times.
_EARLIER_FORMS = (
    ["item", "code", "value", "notes", "annotator"],
    ["task_id", "rating", "annotator"],
    ["task_id", "do_not_belong", "rating", "annotator"],
)


def is_from_form(sheet: Sheet) -> bool:
    return bool(sheet.column(ANSWERED_AT)) or sheet.columns in _EARLIER_FORMS


def times_of(sheet: Sheet, name: str = ANSWERED_AT) -> list[str | None]:
    """Each row's time. A form's row without one is UNDATED, and of any other nothing is known."""
    column = sheet.column(name)
    otherwise = UNDATED if is_from_form(sheet) else None
    return [moment(cell) if (cell := row.get(column)) else otherwise for row in sheet.rows]


def outdated(rows: pd.DataFrame, key: Sequence[str], time: str = ANSWERED_AT) -> pd.Index:
    """The rows for which there is a later one with the same key. One of unknown time is neither earlier nor later."""
    timed = rows.dropna(subset=time)
    order = pd.Series(pd.factorize(timed[time], sort=True)[0], timed.index)
    latest = order.groupby([timed[column] for column in key], dropna=False).transform("max")
    return timed.index[order < latest]
