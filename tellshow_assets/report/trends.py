"""Topics by decade and metadata. They are worked out here, so that the page gives what `tellshow trend` gives."""

from typing import Any

import numpy as np
import pandas as pd

from tellshow_assets.report.files import columns, records
from tellshow_assets.trends import estimates, overview
from tellshow_assets.trends.books import Books

# Each filter is crossed with the fields, so both are kept few. `tellshow trend` takes any.
MAX_FILTERS, MAX_FILTER_VALUES = 24, 12


def filters(books: Books) -> list[tuple[str, str]]:
    """The fields and values that narrow the books. Fields with fewer values come first."""
    fields = books.fields.drop(columns=["title", "author", "year", "decade"])
    found: list[tuple[str, str]] = []
    for field, count in fields.nunique().sort_values(kind="stable").items():
        if 1 < count <= min(MAX_FILTER_VALUES, MAX_FILTERS - len(found)):
            found += [(field, value) for value in sorted(fields[field].dropna().unique())]
    return found


def course(shares: pd.DataFrame, books: Books, where: tuple[str, str] | None = None) -> dict[str, Any]:
    """Every topic's share in each group of books, and its trend in a decade."""
    if where:
        kept = {"title", "author", "year", "decade", *(field for field, _ in filters(books))}
        books = Books(books.fields[[field for field in books.fields if field in kept]])
        shares = shares[books.fields.loc[shares.index, where[0]] == where[1]]
    groups = records(pd.DataFrame(overview.group_shares(shares, books))) if len(shares) else []
    return {"groups": groups, "trend": _trend(shares, books)}


def _trend(shares: pd.DataFrame, books: Books) -> dict[str, Any] | None:
    years = books.fields.loc[shares.index, "year"].dropna()
    if years.nunique() < 2:
        return None
    with np.errstate(invalid="ignore"):
        found = estimates.slope(
            shares.loc[years.index].to_numpy(), books.authors(years.index), years.to_numpy(float) / 10
        )
    return columns(pd.DataFrame(vars(found))) | {"books": len(years)}
