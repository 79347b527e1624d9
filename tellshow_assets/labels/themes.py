"""Recoding tags into themes, many to many."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from tellshow_assets.errors import StudyError
from tellshow_assets.labels.quote import tag_key, tidy
from tellshow_assets.sheets import Problem, read_sheet

# The 27 themes of Lucy et al. (2025), with model-labelled tags.
SHIPPED = Path(__file__).with_name("themes.csv")
_JOINING_WORDS = {"and", "vs", "versus", "or", "the", "of", "in", "a", "to"}


class Recoding:
    """A table with the columns tag and theme. Either cell may list several, between semicolons."""

    def __init__(self, path: Path = SHIPPED, encoding: str | None = None) -> None:
        sheet = read_sheet(path, expect=("tag", "tags", "theme", "themes"), encoding=encoding)
        columns = sheet.column("tag", "tags"), sheet.column("theme", "themes", "topic")
        if not all(columns):
            raise StudyError(f"{path.name} has the columns {', '.join(sheet.columns)}. Name two of them tag and theme.")
        self.problems: list[Problem] = []
        self._is_shipped = path == SHIPPED
        self._themes: dict[str, set[str]] = {}
        spellings: dict[str, str] = {}
        for row in sheet.rows:
            tags, named = (list(filter(None, map(tidy, (row.get(column) or "").split(";")))) for column in columns)
            themes = {spellings.setdefault(tag_key(theme), theme) for theme in named}
            if not tags:
                self.problems.append(Problem(path.name, row.line, "The row has no tag. Give it one, or remove it."))
            for tag in tags:
                self._themes.setdefault(tag_key(tag), set()).update(themes)
        self.names = {key: name for key, name in spellings.items()}
        self.dismissed = {key for key, themes in self._themes.items() if not themes}

    def themes(self, tag: str) -> list[str]:
        key = tag_key(tag)
        if self._is_shipped and key not in self._themes:
            # Study guides pair their themes in more ways than a table can list: "Love, Loyalty, and Class".
            parts = (tag_key(part) for each in tag.split(",") for part in _halves(each))
            return sorted({theme for part in parts for theme in self._themes.get(part, ())})
        return sorted(self._themes.get(key, ()))


def _halves(tag: str) -> list[str]:
    return f" {tag_key(tag)} ".replace(" vs ", " and ").replace(" versus ", " and ").split(" and ")


def shared_words(counts: Mapping[str, int]) -> dict[str, str]:
    """For each tag, the word that it shares with most others, by which like tags sort together."""
    words = {tag: sorted(set(tag_key(tag).split()) - _JOINING_WORDS) or [tag] for tag in counts}
    sharers = Counter(word for each in words.values() for word in each)
    return {tag: max(each, key=sharers.__getitem__) for tag, each in words.items()}
