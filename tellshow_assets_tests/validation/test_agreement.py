import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from tellshow_assets.validation.annotations.agreement import agreement

ORDER = ["low", "some", "much", "all"]


def measured(table, *arguments, **options):
    """`table` has items by annotators, with -1 for a blank."""
    rows = [(item, f"r{who}", ORDER[value]) for (item, who), value in np.ndenumerate(table) if value >= 0]
    found = agreement(pd.DataFrame(rows, columns=["item", "annotator", "value"]), *arguments, **options)
    return {(row.get("annotator_a"), row.get("annotator_b"), row["statistic"]): row for row in found}


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    return (rng.integers(0, 4, (200, 1)) + rng.choice([-1, 0, 0, 0, 1], (200, 4))).clip(0, 3)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_cohens_kappa_and_its_interval(table, weights):
    row = measured(table, ORDER)["r0", "r2", f"cohen_kappa_{weights}" if weights else "cohen_kappa"]
    assert row["value"] == pytest.approx(cohen_kappa_score(table[:, 0], table[:, 2], weights=weights))
    normal = inter_rater.cohens_kappa(pd.crosstab(table[:, 0], table[:, 2]).to_numpy(), wt=weights)
    assert (row["low"], row["high"]) == pytest.approx((normal.kappa_low, normal.kappa_upp), abs=0.015)


def test_fleiss_kappa(table):
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(table)[0])
    assert measured(table)[None, None, "fleiss_kappa"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_krippendorffs_alpha_with_blanks(table, level):
    table[np.random.default_rng(2).random(table.shape) < 0.4] = -1
    row = measured(table, ORDER, ordinal=level == "ordinal")[None, None, "krippendorff_alpha"]
    expected = krippendorff.alpha(np.where(table < 0, np.nan, table).T, level_of_measurement=level)
    assert row["value"] == pytest.approx(expected)
    assert row["items"] == ((table >= 0).sum(axis=1) > 1).sum()


def test_values_without_an_order_have_no_weighted_kappa(table):
    assert ("r0", "r1", "cohen_kappa_linear") not in measured(table)


@pytest.mark.parametrize("ordinal", [False, True])
def test_kappa_is_undefined_when_every_value_is_the_same(ordinal):
    found = measured(np.ones((7, 2), int), ORDER, ordinal=ordinal)
    assert {row["value"] for row in found.values()} == {100, None}
    assert all("Undefined" in row["note"] for row in found.values() if row["statistic"] != "percent")


def test_blanks_are_no_agreement():
    row = measured(np.array([[0, 0], [0, 1], [-1, -1], [1, -1]]))["r0", "r1", "percent"]
    assert (row["value"], row["items"]) == (50, 2)


def test_one_annotator_has_no_agreement():
    assert measured(np.array([[0], [1]])) == {}
