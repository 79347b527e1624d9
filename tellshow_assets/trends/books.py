"""The books with all that is known of them, one column a field."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from tellshow_assets.core.errors import StudyError
from tellshow_assets.core.spelling import fold


@dataclass(frozen=True)
class Books:
    fields: pd.DataFrame  # by book id

    @classmethod
    def load(cls, db: DuckDBPyConnection) -> Self:
        own = db.sql("""
            SELECT book_id, title, author, language, year, floor(year / 10)::INTEGER * 10 AS decade
            FROM books ORDER BY book_id""").df()
        fields = own.set_index("book_id").astype({"year": "Int64", "decade": "Int64"})
        fields["author"] = _one_spelling(fields["author"], fields["author"].dropna().map(_author_key))
        further = db.sql("SELECT book_id, field, trim(value) AS value FROM book_metadata ORDER BY field, book_id").df()
        for field, cells in further.set_index("book_id").groupby("field")["value"]:
            taken = fold(field) in map(fold, fields.columns)
            fields[f"{field} (metadata)" if taken else field] = _one_spelling(cells, cells.map(fold))
        return cls(fields)

    def column(self, typed: str) -> str:
        """The name of the field that was meant, which some book must have."""
        names = {fold(name): name for name in self.fields.columns}
        if fold(typed) not in names:
            raise StudyError(f"The books have no column {typed!r}. Use one of {', '.join(names.values())}.")
        name = names[fold(typed)]
        if self.fields[name].isna().all():
            needed = "year" if name == "decade" else name
            raise StudyError(f"No book has a known {needed}. Give metadata.csv a column `{needed}`, and run again.")
        return name

    def authors(self, book_ids: pd.Index) -> np.ndarray:
        """A book whose author is unknown counts as having one of its own."""
        known = self.fields["author"].reindex(book_ids).astype(object)
        return known.where(known.notna(), "\n" + book_ids).to_numpy(str)


def _author_key(name: str) -> str:
    """`Brontë, Anne` and `Anne Bronte` are one author."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", fold(name)) if not unicodedata.combining(each))
    return " ".join(sorted(re.findall(r"\w+", letters)))


def _one_spelling(cells: pd.Series, keys: pd.Series) -> pd.Series:
    return cells.dropna().groupby(keys).transform("first")
