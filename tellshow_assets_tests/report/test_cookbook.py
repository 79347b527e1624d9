"""The queries of docs/sql.md, on the study that has rows for every one."""

import re

import pytest

from tellshow_assets_tests.reference_docs import DOCS
from tellshow_assets_tests.studies import query

COOKBOOK = re.findall(r"```sql\n(.*?)```", (DOCS / "sql.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("recipe", COOKBOOK, ids=range(len(COOKBOOK)))
def test_a_recipe_gives_rows(study, recipe):
    assert query(study, recipe)
