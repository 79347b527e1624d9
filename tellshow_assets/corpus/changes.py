"""The history of a corpus: what each refresh added, changed and removed."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

Row = dict[str, str]
HISTORY = "history"  # in the record


def find_changes(history: list[Row], files: list[Row]) -> list[Row]:
    """How today's files (file, title, digest) differ from where the history ends."""
    last = {row["file"]: row for row in history}
    before = {file: row for file, row in last.items() if row["change"] != "removed"}
    now = {row["file"]: row for row in files}
    changes = [
        row | {"change": "changed" if file in before else "added"}
        for file, row in now.items()
        if file not in before or before[file]["digest"] != row["digest"]
    ]
    changes += [row | {"change": "removed"} for file, row in before.items() if file not in now]
    found = {"refreshed_at": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"}
    return [row | found for row in changes]


def former_names(history: Sequence[Row], digests: Mapping[str, str]) -> dict[str, str]:
    """Today's file for each that has been renamed, the oldest first. `digests` has those of today's files' texts."""
    file_of = {digest: file for file, digest in sorted(digests.items(), reverse=True)}
    now = {file: file for file in digests}
    for row in reversed(history):  # from the newest, since a file may have been edited between two names
        if row["file"] in now:
            file_of.setdefault(row["digest"], now[row["file"]])
        elif row["digest"] in file_of:
            now[row["file"]] = file_of[row["digest"]]
    return {row["file"]: now[row["file"]] for row in history if row["file"] in now and row["file"] not in digests}
