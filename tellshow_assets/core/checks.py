"""Great Expectations suites, derived from the tables' declarations."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd

from tellshow_assets.core.schema import Table


def find_faults(table: Table, rows: pd.DataFrame) -> list[str]:
    """What is wrong with these rows, in words, with examples."""
    import great_expectations as gx  # takes seconds, and a run with nothing to do needs none of it

    results = _batch(rows).validate(gx.ExpectationSuite(table.name, list(_expectations(table)))).results
    return sorted(_describe(table, result) for result in results if not result.success)


def unexpected(rows: pd.DataFrame, expectation: Any) -> pd.Index:
    """The index of every row that fails one expectation."""
    if rows.empty:
        return rows.index
    result = _batch(rows.reset_index(drop=True)).validate(expectation, result_format="COMPLETE").result
    return rows.index[result["unexpected_index_list"]]


def _batch(rows: pd.DataFrame) -> Any:
    return _batches().get_batch(batch_parameters={"dataframe": rows})


def _expectations(table: Table) -> Iterator[Any]:
    import great_expectations.expectations as expect

    repeats = {"says": f"repeats its key ({', '.join(table.key)})"}
    if len(table.key) == 1:
        yield expect.ExpectColumnValuesToBeUnique(column=table.key[0], meta=repeats)
    elif table.key:
        yield expect.ExpectCompoundColumnsToBeUnique(column_list=list(table.key), meta=repeats)
    for column in table.columns:
        name = column.name
        if not column.optional:
            yield expect.ExpectColumnValuesToNotBeNull(column=name, meta={"says": f"has an empty {name}"})
        if column.values:
            yield expect.ExpectColumnValuesToBeInSet(
                column=name, value_set=list(column.values), meta={"says": f"has an unknown {name}"}
            )
        if column.low is not None:
            yield expect.ExpectColumnValuesToBeBetween(
                column=name,
                min_value=column.low,
                max_value=column.high,
                meta={"says": f"has a {name} out of range"},
            )


@cache
def _batches() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("tellshow").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("all")


def _describe(table: Table, result: Any) -> str:
    examples = result.result.get("partial_unexpected_list", [])[:3]
    count = f" in {result.result['unexpected_count']:,} rows, such as {examples}" if examples else ""
    return f"{table.name} {result.expectation_config.meta['says']}{count}"
