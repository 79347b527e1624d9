"""The queries of docs/sql.md, on the study that has rows for every one."""

import pytest

from tellshow_assets_tests.reference_docs import COOKBOOK
from tellshow_assets_tests.studies import query


@pytest.mark.parametrize("recipe", COOKBOOK, ids=range(len(COOKBOOK)))
def test_a_recipe_gives_rows(study, recipe):
    assert query(study, recipe)
