"""Frames, columns and labels as people have them."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from mofn import MofnWarning, RuleClassifier

REPEATS = 20
DAYS = [dt.date(2024, month, 1) for month in (1, 2, 3)]
SIZES = ["small", "medium", "large"]


def with_gap(values):
    return [*values, None] * REPEATS


def pandas(values, dtype):
    return pd.DataFrame({"a": pd.Series(with_gap(values), dtype=dtype)})


def polars(values, dtype):
    return pl.DataFrame({"a": pl.Series(with_gap(values), dtype=dtype)})


def arrow(values, dtype):
    half = pa.array(with_gap(values)[: 2 * REPEATS], dtype)
    return pa.table({"a": pa.chunked_array([half, half])})


COLUMNS = {
    "pandas object": (pandas(SIZES, object), "nominal"),
    "pandas string": (pandas(SIZES, "string"), "nominal"),
    "pandas mixed": (pandas([1, "two", 3.5], object), "nominal"),
    "pandas category": (pandas([1, 2, 3], "category"), "nominal"),
    "pandas ordered": (pandas(SIZES, pd.CategoricalDtype(SIZES, ordered=True)), "ordinal"),
    "pandas cut": (pandas([1, 2, 3], float).apply(pd.cut, bins=[0, 1, 2, 3]), "ordinal"),
    "pandas float": (pandas([1.5, 2.5, 3.5], "float32"), "numeric"),
    "pandas nullable": (pandas([1, 2, 3], "Int64"), "numeric"),
    "pandas arrow": (pandas([1, 2, 3], "int16[pyarrow]"), "numeric"),
    "pandas sparse": (pandas([1, 2, 3], pd.SparseDtype(float)), "numeric"),
    "pandas decimal": (pandas([Decimal("0.1"), Decimal(2), Decimal(3)], object), "numeric"),
    "pandas boolean": (pandas([False, False, True], "boolean"), "nominal"),
    "pandas object boolean": (pandas([False, False, True], object), "nominal"),
    "pandas date": (pandas(DAYS, object), "date"),
    "pandas timestamp": (pandas(DAYS, "datetime64[ns]"), "date"),
    "pandas zoned": (pandas(DAYS, "datetime64[us, Asia/Tokyo]"), "date"),
    "pandas period": (pandas(["2024-01", "2024-02", "2024-03"], "period[M]"), "date"),
    "pandas duration": (pandas(["1D", "2D", "3D"], "timedelta64[ns]"), "numeric"),
    "polars string": (polars(SIZES, pl.String), "nominal"),
    "polars categorical": (polars(SIZES, pl.Categorical), "nominal"),
    "polars enum": (polars(SIZES, pl.Enum(SIZES)), "ordinal"),
    "polars object": (polars(SIZES, pl.Object), "nominal"),
    "polars integer": (polars([1, 2, 3], pl.UInt8), "numeric"),
    "polars boolean": (polars([False, False, True], pl.Boolean), "nominal"),
    "polars date": (polars(DAYS, pl.Date), "date"),
    "arrow dictionary": (arrow(SIZES, pa.dictionary(pa.int8(), pa.string())), "nominal"),
    "arrow float": (arrow([1.5, 2.5, 3.5], pa.float64()), "numeric"),
    "numpy objects": (np.array(with_gap(SIZES), dtype=object)[:, None], "nominal"),
    "numpy text": (np.array([*SIZES, ""] * REPEATS)[:, None], "nominal"),
    "numpy bytes": (np.array([*SIZES, ""] * REPEATS, dtype="S")[:, None], "nominal"),
    "numpy big-endian": (np.array(with_gap([1, 2, 3]), dtype=">f8")[:, None], "numeric"),
    "numpy masked": (np.ma.masked_equal([[1], [2], [3], [9]] * REPEATS, 9), "numeric"),
    "numpy months": (np.array(with_gap(DAYS), dtype="datetime64[M]")[:, None], "date"),
    "lists": ([[cell] for cell in [*SIZES, float("nan")] * REPEATS], "nominal"),
}


@pytest.mark.filterwarnings("ignore::mofn.MofnWarning")
@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_has_its_type_and_its_gaps(name):
    X, kind = COLUMNS[name]
    y = ["low", "low", "high", "gap"] * REPEATS
    model = RuleClassifier().fit(X, y)
    assert model.predict(X).tolist() == y
    assert f": {kind}" in str(model)
    assert "missing" in str(RuleClassifier(positive=True).fit(X, np.array(y) == "gap"))


def test_an_ordered_category_keeps_its_order():
    for X, _ in (COLUMNS["pandas ordered"], COLUMNS["polars enum"]):
        model = RuleClassifier(positive=1).fit(X, [0, 1, 1, 0] * REPEATS)
        assert model.rules_[0]["conditions"] == "[a >= medium]"


@pytest.mark.parametrize(
    "y",
    [
        np.array([2, 0], dtype="int8"),
        np.array([10, 9]),
        np.array([2.0, -1.0]),
        np.array([True, False]),
        np.array(["007", "7"]),
        np.array(["10", "9"], dtype=object),
        np.array([" padded ", "it's, [x] = y"], dtype=object),
        np.array(["None", "nan"]),
        np.array(DAYS[:2], dtype="datetime64[D]"),
    ],
    ids=str,
)
@pytest.mark.parametrize("holder", [np.asarray, pd.Series, pl.Series, pa.array, pd.Categorical])
def test_labels_come_back_as_given(y, holder):
    X, y = np.tile([[1.5], [2.5]], (REPEATS, 1)), np.tile(y, REPEATS)
    given = holder(y.tolist() if holder is pl.Series and y.dtype == object else y)
    model = RuleClassifier().fit(X, given)
    predicted = model.predict(X)
    assert np.array_equal(predicted, y)
    assert predicted.dtype == np.asarray(given).dtype or predicted.dtype.kind == "O"
    assert np.array_equal(model.classes_, np.unique(y))
    assert np.array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], y)
    assert model.score(X, given) == 1


@pytest.mark.parametrize("labels", [[0, 2], [False, True], [1.0, 3.0]])
def test_options_name_classes_by_their_labels(labels):
    X, y = np.tile([[1.5], [2.5]], (REPEATS, 1)), labels * REPEATS
    for label in labels:
        model = RuleClassifier(positive=label, class_weight={label: 2}, min_recall={label: 1})
        assert model.fit(X, y).rules_[0]["class"] == label


@pytest.mark.parametrize("gap", [None, float("nan"), "", "?"])
def test_rows_with_no_label_are_skipped(signs, gap):
    X, y = signs
    with pytest.warns(MofnWarning, match="no label in y: 3"):
        model = RuleClassifier().fit(pd.concat([X, X[:3]]), [*y, gap, gap, gap])
    assert str(model) == str(RuleClassifier().fit(X, list(y)))
    assert model.classes_.tolist() == ["sick", "well"]


def test_spellings_of_one_class_are_one_class_as_in_a_file():
    X, y = (
        np.tile([[1.5], [2.5], [2.5], [2.5]], (REPEATS, 1)),
        ["no", "YES", "yes", "yes"] * REPEATS,
    )
    model = RuleClassifier().fit(X, y)
    assert model.classes_.tolist() == ["no", "yes"]
    assert model.score(X, y) == 1


def test_a_class_with_no_weight_keeps_its_column():
    X, y = np.tile([[1.5], [2.5], [3.5]], (REPEATS, 1)), [0, 1, 2] * REPEATS
    model = RuleClassifier().fit(X, y, [1, 0, 1] * REPEATS)
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.predict_proba(X)[:, 1].max() == 0
    assert model.predict(X[[0, 2]]).tolist() == [0, 2]


def test_columns_are_matched_by_name(signs):
    X, y = signs
    model = RuleClassifier().fit(X, y)
    assert model.feature_names_in_.tolist() == list(X)
    others = [
        X.iloc[:, ::-1].assign(extra=[[1]] * len(X)),
        X.drop(columns="sign5"),
        X.rename(columns=str.upper),
        X.astype(pd.CategoricalDtype(["yes", "other", "no"])),
        pl.from_pandas(X),
        pa.RecordBatch.from_pandas(X),
    ]
    for other in others:
        assert model.predict(other).tolist() == y.tolist()
    assert model.predict(X[7::9]).tolist() == y[7::9].tolist()
    assert model.predict_proba(X[:0]).shape == (0, 2)
    with pytest.raises(ValueError, match=r'no column "sign0".*"sing0"'):
        model.predict(X.rename(columns={"sign0": "sing0"})[["sing0"]])


def test_columns_that_go_by_position_on_one_side_only_get_a_warning(signs):
    X, y = signs
    for fitted, given, words in [(X, X.to_numpy(), "with"), (X.to_numpy(), X, "without")]:
        model = RuleClassifier().fit(fitted, y)
        with pytest.warns(UserWarning, match=f"was fitted {words} feature names") as caught:
            assert model.predict(given).tolist() == y.tolist()
        assert caught[0].filename == __file__


@pytest.mark.parametrize("names", [range(6), range(5, -1, -1), range(2001, 2007)], ids=str)
def test_columns_that_are_named_by_numbers_may_be_reordered(signs, names):
    X, y = signs[0].set_axis(names, axis=1), signs[1]
    model = RuleClassifier().fit(X, y)
    for other in (X.iloc[:, ::-1], X.to_numpy()):
        assert model.predict(other).tolist() == y.tolist()


def test_a_structured_array_has_names(signs):
    X, y = signs
    assert str(RuleClassifier().fit(X.to_records(index=False), y)) == str(
        RuleClassifier().fit(X, y)
    )


def test_booleans_may_come_back_as_numbers(signs):
    X, y = (signs[0] == "yes").astype("boolean"), signs[1]
    model = RuleClassifier().fit(X, y)
    X.iloc[7, 0] = pd.NA
    for dtype in ("Int8", "float32"):
        assert model.explain(X.astype(dtype)).equals(model.explain(X))


def test_a_new_category_is_noted():
    X = pd.DataFrame({"a": SIZES * REPEATS})
    model = RuleClassifier(positive=True).fit(X, X["a"] == "small")
    with pytest.warns(MofnWarning, match='not seen in training, such as "tiny"'):
        assert model.predict(pd.DataFrame({"a": ["tiny", "small"]})).tolist() == [False, True]


def test_columns_may_have_the_names_of_the_target_and_the_weights(signs):
    X, y = signs
    X = X.rename(columns={"sign0": "diagnosis", "sign1": "sample_weight"})
    assert RuleClassifier().fit(X, y, np.full(len(y), 2)).score(X, y) == 1


def test_a_long_table_keeps_its_order(signs):
    X, y = signs
    rows = np.random.default_rng(0).integers(0, len(X), 100_000)
    model = RuleClassifier().fit(X, y)
    assert np.array_equal(model.predict(X.iloc[rows]), y.iloc[rows])
    assert model.explain(X.iloc[rows]).equals(model.explain(X).iloc[rows])
