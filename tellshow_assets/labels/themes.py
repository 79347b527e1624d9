"""Recoding tags into themes, many to many."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tellshow_assets.core.errors import StudyError
from tellshow_assets.labels.quote import tag_key, tidy
from tellshow_assets.sheets import Problem, read_sheet
from tellshow_assets.sheets.write import write_csv

# The 27 themes of Lucy et al. (2025), with model-labelled tags.
SHIPPED = Path(__file__).with_name("themes.csv")
_JOINING_WORDS = {"and", "vs", "versus", "or", "the", "of", "in", "a", "to"}
_JOINT = re.compile(r"\b(?:and|vs|versus)\b|[,&/]")


class Recoding:
    """A table with the columns tag and theme. Either cell may list several, between semicolons."""

    def __init__(self, path: Path = SHIPPED, encoding: str | None = None) -> None:
        sheet = read_sheet(path, expect=("tag", "tags", "theme", "themes"), encoding=encoding)
        columns = sheet.column("tag", "tags"), sheet.column("theme", "themes", "topic")
        if not all(columns):
            raise StudyError(f"{path.name} has the columns {', '.join(sheet.columns)}. Name two of them tag and theme.")
        self.problems: list[Problem] = []
        self._is_shipped = path == SHIPPED
        self._themes: dict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}
        for row in sheet.rows:
            tags, themes = (list(filter(None, map(tidy, (row.get(column) or "").split(";")))) for column in columns)
            if not tags:
                self.problems.append(Problem(path.name, row.line, "The row has no tag. Give it one, or remove it."))
            for tag in tags if themes else []:
                self._themes[tag_key(tag)].update(map(self._spelling, themes))

    def _spelling(self, theme: str) -> str:
        """`Love` and `love` are one theme, spelt as it first was."""
        return self._spellings.setdefault(tag_key(theme), theme)

    def themes(self, tag: str) -> list[str]:
        keys = [tag_key(tag)]
        if self._is_shipped and keys[0] not in self._themes and " " in tag:
            # Study guides join their themes in more ways than a table can list: "Love, Loyalty, and Class".
            # Readers' tags, which have hyphens, stay whole: war-and-peace is a title.
            keys = [tag_key(part) for part in _JOINT.split(tag.lower())]
        return sorted({theme for key in keys for theme in self._themes.get(key, ())})

    def recode(self, tags: Sequence[str], stated: Sequence[str] = ()) -> Iterator[tuple[str, str | None]]:
        """Each tag with each of its themes, or with None.

        Themes that the source has `stated` are the only ones. It doesn't say which tag gave which, so those that
        the table can't trace to a tag go to the tags that have none.
        """
        given = {tag: self.themes(tag) for tag in tags}
        if wanted := {self._spelling(theme) for theme in stated}:
            given = {tag: [theme for theme in themes if theme in wanted] for tag, themes in given.items()}
            spare = [tag for tag, themes in given.items() if not themes]
            for theme in sorted(wanted.difference(*given.values())):
                for tag in spare or [theme.lower()]:
                    given.setdefault(tag, []).append(theme)
        for tag, themes in given.items():
            yield from ((tag, theme) for theme in themes or (None,))

    def worksheet(self, unmapped: Iterable[tuple[str, str, int]], tags: Iterable[str]) -> bytes:
        """A themes.csv to fill in: the unmapped tags, and then all that is recoded now."""
        known = {key: key for key in self._themes} | {tag_key(tag): tag for tag in sorted(tags)}
        recoded = sorted((theme, tag) for tag in known.values() for theme in self.themes(tag))
        rows = [(tag, None, passages) for _, tag, passages in unmapped]
        file = io.StringIO()
        write_csv(file, ["tag", "theme", "passages"], [*rows, *((tag, theme, None) for theme, tag in recoded)])
        return file.getvalue().encode("utf-8-sig")


def by_shared_words(counts: Mapping[str, int]) -> list[tuple[str, str, int]]:
    """The word that each tag shares with most others, the tag and its count, so that like tags stand together."""
    words = {tag: sorted(set(tag_key(tag).split()) - _JOINING_WORDS) or [tag] for tag in counts}
    sharers = Counter(word for each in words.values() for word in each)
    return sorted((max(each, key=sharers.__getitem__), tag, counts[tag]) for tag, each in words.items())
