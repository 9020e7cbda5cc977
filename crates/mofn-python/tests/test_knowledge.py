"""Declarations, and what lies inside the values of a frame."""

import pickle

import numpy as np
import pandas as pd
import pytest

from mofn import RuleClassifier

pytestmark = pytest.mark.filterwarnings("ignore::mofn.MofnWarning")
ROWS = 1000


@pytest.mark.parametrize("form", [{"scorecard": False}, {"scorecard": True}, {"checklist": True}])
def test_risk_follows_a_direction_and_its_cuts(form):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(20, 90, ROWS), "dose": rng.integers(0, 9, ROWS)})
    y = rng.random(ROWS) < 0.05 + 0.8 * (X.age > 62) + 0.5 * (X.age < 30)
    knowledge = "age: numeric, cuts (40, 65), unit years\ndose: numeric, required"
    model = RuleClassifier(increasing=["age"], knowledge=knowledge, **form).fit(X, y)
    model = pickle.loads(pickle.dumps(model))

    ages = pd.DataFrame({"age": range(20, 90), "dose": 4})
    rises = np.diff(model.predict_proba(ages)[:, 1])
    assert rises.min() >= 0
    assert {65} <= set(ages.age[1:][rises > 0]) <= {40, 65}
    assert "65 years]" in str(model)
    assert "[dose" in str(model)


def test_a_contradiction_names_both_sides():
    X, y = pd.DataFrame({"age": range(40)}), np.arange(40) % 3 == 0
    with pytest.raises(ValueError, match=r"increasing.*decreasing"):
        RuleClassifier(decreasing=["age"], knowledge="age: numeric, increasing").fit(X, y)


def test_the_parts_of_timestamps_hold_in_a_later_year():
    def payments(year):
        minutes = np.random.default_rng(year).integers(0, 365 * 1440, ROWS)
        paid = pd.Timestamp(year, 1, 1) + pd.to_timedelta(minutes, "min")
        return pd.DataFrame({"paid": paid}), (paid.hour >= 22) | (paid.hour < 4)

    model = RuleClassifier().fit(*payments(2024))
    assert "[hour of paid = 22..3]" in str(model)
    assert model.score(*payments(2025)) == 1
