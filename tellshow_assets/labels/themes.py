"""Recoding tags into themes, many to many."""

from collections import defaultdict
from pathlib import Path

from tellshow_assets.errors import StudyError
from tellshow_assets.labels.quote import tag_key, tidy
from tellshow_assets.sheets import read_sheet


def read_themes(path: Path) -> dict[str, list[str]]:
    """The themes of each tag's key."""
    sheet = read_sheet(path, expect=("tag", "theme"))
    tags, themes = sheet.column("tag", "tags"), sheet.column("theme", "themes", "topic")
    if not (tags and themes):
        raise StudyError(f"{path.name} needs the columns tag and theme, and has {', '.join(sheet.columns)}.")
    table = defaultdict(list)
    for row in sheet.rows:
        if (tag := row.get(tags)) and (theme := row.get(themes)):
            table[tag_key(tag)].append(tidy(theme).lower())
    return dict(table)
