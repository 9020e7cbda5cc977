"""Each statistic agrees with scikit-learn or SciPy, and scikit-learn's usual members are there."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from mofn import MofnWarning, RuleClassifier

pytestmark = pytest.mark.filterwarnings("ignore::mofn.MofnWarning")
ROWS = 1200
CARD = """
y = 1 if [score >= 6]
otherwise 0
score = the points for these:
  +1 for every 10 of [age] above 30, up to +5
  +2 [smoker = yes]
  -1 [sport > 5]
y: target (0, 1)
age, sport: numeric
smoker: nominal
"""


def patients(seed, classes=2):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(25, 90, ROWS),
            "smoker": random.choice(["no", "yes"], ROWS),
            "sport": random.integers(0, 10, ROWS),
            "site": random.choice(["north", "south"], ROWS),
        }
    )
    hidden = 0.05 * X["age"] + (X["smoker"] == "yes") + random.logistic(size=ROWS)
    return X, pd.Series(np.digitize(hidden, [5] if classes == 2 else [2.5, 4.5]), name="y")


@pytest.fixture
def card(tmp_path):
    (tmp_path / "card.rules").write_text(CARD)
    return RuleClassifier.load(tmp_path / "card.rules").recount(*patients(0))


def weights(kind):
    """The arguments that give such weights, and the same for scikit-learn."""
    random = np.random.default_rng(2)
    drawn = {
        "sample_weight": random.lognormal(0, 1, ROWS),
        "frequency": random.integers(1, 4, ROWS),
    }
    given = {name: drawn[name] for name in kind}
    return given, np.prod([np.ones(ROWS), *given.values()], axis=0)


KINDS = [(), ("sample_weight",), ("frequency",), ("sample_weight", "frequency")]


@pytest.mark.parametrize("kind", KINDS)
def test_the_figures_of_two_classes(card, kind):
    (X, y), (given, w) = patients(1), weights(kind)
    found = card.evaluate(X, y, **given)
    risk, flagged = card.predict_proba(X)[:, 1], card.predict(X)
    log_odds = special.logit(risk)
    slope = LogisticRegression(C=np.inf, tol=1e-10).fit(log_odds[:, None], y, w).coef_[0, 0]
    intercept = optimize.brentq(lambda a: w @ (y - special.expit(a + log_odds)), -5, 5)
    ratios = metrics.class_likelihood_ratios(y, flagged, sample_weight=w)
    expected = {
        "accuracy": metrics.accuracy_score(y, flagged, sample_weight=w),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, flagged, sample_weight=w),
        "auc": metrics.roc_auc_score(y, risk, sample_weight=w),
        "average_precision": metrics.average_precision_score(y, risk, sample_weight=w),
        "log_loss": metrics.log_loss(y, risk, sample_weight=w),
        "brier": metrics.brier_score_loss(y, risk, sample_weight=w),
        "sensitivity": metrics.recall_score(y, flagged, sample_weight=w),
        "specificity": metrics.recall_score(y, flagged, sample_weight=w, pos_label=0),
        "ppv": metrics.precision_score(y, flagged, sample_weight=w),
        "npv": metrics.precision_score(y, flagged, sample_weight=w, pos_label=0),
        "flagged": np.average(flagged, weights=w),
        "lr_positive": ratios[0],
        "lr_negative": ratios[1],
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-6)
    calibration = found["calibration"]
    assert [calibration["slope"], calibration["intercept"]] == pytest.approx(
        [slope, intercept], abs=1e-5
    )
    for line in calibration["table"]:
        rows = np.isclose(risk, line["predicted"])
        assert line["observed"] == pytest.approx(np.average(y[rows], weights=w[rows]), rel=1e-6)
    alarms, finds, _ = metrics.roc_curve(y, risk, sample_weight=w, drop_intermediate=False)
    cuts = [[1 - cut["specificity"], cut["sensitivity"]] for cut in found["cuts"]]
    np.testing.assert_allclose(cuts, np.c_[alarms, finds][1:-1], atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_the_figures_of_many_classes(kind):
    model = RuleClassifier().fit(*patients(0, classes=3))
    (X, y), (given, w) = patients(1, classes=3), weights(kind)
    found, shares = model.evaluate(X, y, **given), model.predict_proba(X)
    expected = {
        "auc": metrics.roc_auc_score(y, shares, sample_weight=w, multi_class="ovr"),
        "average_precision": metrics.average_precision_score(y, shares, sample_weight=w),
        "log_loss": metrics.log_loss(y, shares, sample_weight=w),
        "brier": metrics.brier_score_loss(y, shares, sample_weight=w),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-6)


def test_intervals_are_wilsons_and_delongs(card):
    X, y = patients(1)
    found, risk = card.evaluate(X, y), card.predict_proba(X)[:, 1]
    wilson = stats.binomtest(int(card.predict(X)[y == 1].sum()), int(y.sum())).proportion_ci(
        method="wilson"
    )
    assert found["sensitivity_interval"] == pytest.approx(list(wilson))
    ordered = (np.sign(risk[y == 1, None] - risk[y == 0]) + 1) / 2
    error = np.hypot(stats.sem(ordered.mean(axis=0)), stats.sem(ordered.mean(axis=1)))
    auc = ordered.mean()
    ends = stats.norm.interval(0.95, special.logit(auc), error / auc / (1 - auc))
    assert found["auc_interval"] == pytest.approx(special.expit(ends))


def test_each_part_has_the_figures_of_its_own_rows(card):
    X, y = patients(1)
    for by in ("site", X["site"].to_numpy()):
        parts = card.evaluate(X, y, by=by)["by"]
        assert [part["value"] for part in parts] == ["north", "south"]
        for part in parts:
            rows = X["site"] == part.pop("value")
            assert part.items() <= card.evaluate(X[rows], y[rows]).items()


def test_crossval_is_the_command_lines(mofn, tmp_path):
    X, y = patients(0)
    year, path = np.arange(ROWS) // 100, tmp_path / "t.csv"
    X.assign(year=year, y=y).to_csv(path, index=False)
    model = RuleClassifier(class_weight="balanced")
    found = model.crossval(X, y, folds=3, time=year, by="site", contributions=True)
    options = [
        "--class-weight=balanced",
        "--folds=3",
        "--time=year",
        "--by=site",
        "--contributions",
    ]
    assert found == json.loads(mofn("crossval", path, *options, "--json"))
    assert str(found) == mofn("crossval", path, *options)
    model.fit(X, y).report(X, y, tmp_path / "page.html", crossval=True, folds=2)
    assert "each of 2 folds" in (tmp_path / "page.html").read_text("utf-8")


def test_importances_follow_the_columns_that_matter():
    X, y = patients(0)
    shares = RuleClassifier(class_weight="balanced").fit(X, y).feature_importances_
    assert shares.sum() == pytest.approx(1)
    assert shares[0] > shares[1] >= shares[2:].max()


def test_the_decision_function_gives_the_predictions_and_ranks_as_the_risks_do(card):
    X, _ = patients(1)
    values, risk = card.decision_function(X), card.predict_proba(X)[:, 1]
    flagged = card.predict(X) == 1
    assert (flagged != (risk > 0.5)).any()
    assert np.array_equal(values > 0, flagged)
    assert np.array_equal(stats.rankdata(values), stats.rankdata(risk))
    assert values[risk < 0.1] == pytest.approx(special.logit(risk[risk < 0.1]))
    assert [card.rules_[place]["class"] for place in card.apply(X)] == card.predict(X).tolist()


def test_scikit_learns_names_for_the_seed_and_the_threads(heart):
    theirs, ours = RuleClassifier(random_state=3, n_jobs=-1), RuleClassifier(seed=3)
    assert theirs.crossval(*heart, folds=2) == ours.crossval(*heart, folds=2)
    assert ours.crossval(*heart, folds=2) != RuleClassifier().crossval(*heart, folds=2)
    with pytest.raises(ValueError, match="give just one"):
        RuleClassifier(threads=1, n_jobs=2).fit(*heart)


def test_rows_unlike_the_training_rows_get_a_warning(card):
    X, _ = patients(1)
    with pytest.warns(MofnWarning, match='"age" may have another unit'):
        card.predict(X.assign(age=X["age"] * 12))


def test_a_cards_table_has_the_risks_that_it_predicts(card):
    X, _ = patients(1)
    scores, risks = card.explain(X)["score"], card.predict_proba(X)[:, 1]
    lines = [line for line in card.risks_ if line["from"] == line["to"]]
    assert len(lines) > 5
    for line in lines:
        assert risks[scores == line["from"]] == pytest.approx(line["risk"])
