"""The estimators among scikit-learn's own tools."""

import joblib
import numpy as np
import pytest
from distributed import Client, get_task_stream
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from mofn import AttributeInventor, RuleClassifier

pytestmark = pytest.mark.filterwarnings("ignore::mofn.MofnWarning")
FOLDS = KFold(3, shuffle=True, random_state=0)


EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "a weight is relative, and no repeated row"
}


@estimator_checks.parametrize_with_checks(
    [RuleClassifier(), AttributeInventor()], expected_failed_checks=lambda _: EXPECTED_FAILURES
)
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_checks_on_names_that_check_estimator_leaves_out(check):
    check("AttributeInventor", AttributeInventor())


def test_clone_keeps_every_kind_of_parameter():
    model = RuleClassifier(class_weight={0: 2}, nominal=["a", 1], ordinal={"b": ["x", "y"]})
    assert clone(model).get_params() == model.get_params()


def test_pipeline_in_cross_validation(signs):
    pipeline = make_pipeline(FunctionTransformer(lambda X: X == "yes"), RuleClassifier())
    assert cross_val_score(pipeline, *signs, cv=FOLDS, scoring="roc_auc").tolist() == [1, 1, 1]


def search(signs, jobs):
    grid = {"max_conditions": [1, None]}
    return GridSearchCV(RuleClassifier(), grid, cv=FOLDS, n_jobs=jobs, error_score="raise").fit(
        *signs
    )


def test_grid_search_in_two_processes(signs):
    found = search(signs, 2)
    assert (found.best_params_, found.best_score_) == ({"max_conditions": None}, 1)


def test_grid_search_on_a_dask_cluster(signs):
    with (
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None),
        joblib.parallel_config(backend="dask"),
        get_task_stream() as tasks,
    ):
        found = search(signs, -1)
    assert tasks.data, "the cluster did no work"
    scores = [run.cv_results_["mean_test_score"] for run in (found, search(signs, None))]
    assert np.array_equal(*scores)


def test_a_count_is_a_column_for_another_model(signs):
    X, y = signs
    inventor = AttributeInventor().set_output(transform="pandas")
    pipeline = make_pipeline(inventor, LogisticRegression()).fit(X, y)
    assert pipeline.score(X, y) == 1
    counts = inventor.transform(X)
    assert list(counts) == [definition["name"] for definition in inventor.definitions_]
    held = (X.iloc[:, :5] == "yes").sum(axis=1)
    assert counts.squeeze().tolist() in (held.tolist(), (5 - held).tolist())


def test_a_comparison_is_a_column():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    y = X[:, 0] > X[:, 1]
    inventor = AttributeInventor(operators=["comparisons"], positive=True).fit(X, y)
    assert np.array_equal(inventor.transform(X), y[:, None])


def test_rules_stand_in_where_nothing_is_invented():
    X = np.tile([[1.5], [2.5]], (30, 1))
    inventor = AttributeInventor(positive=1).fit(X, [0, 1] * 30)
    assert inventor.get_feature_names_out().tolist() == ["rule 1", "otherwise"]
    assert inventor.transform(X[:2]).tolist() == [[0, 1], [1, 0]]
