"""How a table is declared. Its DDL, comments, expectations and documentation all come from this."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    comment: str
    optional: bool = False
    values: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    # When it holds books' words, which a copy without book text must leave out: see book_text.py.
    book_text: Literal["always", "if long", "in quotes"] | None = None


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    published: bool = True

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def column_list(self) -> str:
        return ", ".join(f'"{name}"' for name in self.names)

    @property
    def column_definitions(self) -> str:
        return ", ".join(f'"{column.name}" {column.type}' for column in self.columns)


@dataclass(frozen=True)
class View:
    """A published query. A column named like a table's column shares that column's comment."""

    name: str
    comment: str
    query: str
    comments: dict[str, str]


def literal(text: str) -> str:
    """A SQL string, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"
