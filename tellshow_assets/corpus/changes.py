"""The history of a corpus: what each refresh added, changed and removed."""

from datetime import UTC, datetime

Row = dict[str, str]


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
