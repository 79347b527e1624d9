"""The history of a corpus: what each refresh added, changed and removed."""

from datetime import UTC, datetime

import pandas as pd


def record_changes(history: pd.DataFrame, files: pd.DataFrame) -> pd.DataFrame:
    """The history, with rows for how today's files (file, title, digest) differ from where it ends."""
    last = history.drop_duplicates("file", keep="last").query("change != 'removed'")
    before, now = ({row["file"]: row for row in frame.to_dict("records")} for frame in (last, files))
    changes = [
        row | {"change": "changed" if file in before else "added"}
        for file, row in now.items()
        if file not in before or before[file]["digest"] != row["digest"]
    ]
    changes += [row | {"change": "removed"} for file, row in before.items() if file not in now]
    found = pd.DataFrame(changes).assign(refreshed_at=datetime.now(UTC).replace(tzinfo=None))
    return pd.concat([history, found], ignore_index=True) if changes else history
