"""A fitted model: weights, showing, files, errors and threads."""

import multiprocessing
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError

from mofn import MofnWarning, RuleClassifier

GUIDELINE = """
diagnosis = sick if [signs >= 2]
otherwise well
signs = how many of these hold:
  [sign0 = yes] [sign1 = yes] [sign2 = yes] [sign3 = yes] [sign4 = yes]
diagnosis: target
sign0, sign1, sign2, sign3, sign4: nominal (no, yes)
"""


def test_a_frequency_is_as_if_the_row_were_repeated(heart):
    X, y = heart
    times = np.random.default_rng(1).integers(0, 3, len(y))
    rows = X.index.repeat(times)
    repeated = RuleClassifier().fit(X.loc[rows], y[rows])
    assert str(RuleClassifier().fit(X, y, frequency=times)) == str(repeated)


def test_whole_weights_are_no_evidence():
    random = np.random.default_rng(0)
    X, y = random.random((600, 5)), random.random(600) < 0.3
    for weights in (np.full(600, 20), np.where(y, 10, 1), random.integers(1, 900, 600)):
        assert RuleClassifier().fit(X, y, weights).n_conditions_ == 0


@pytest.mark.parametrize(
    "parameters", [{"class_weight": {0: 1, 2: 5}}, {"positive": 2}, {"min_recall": {2: 0.9}}]
)
def test_a_parameter_may_name_a_class_that_a_fold_lacks(parameters):
    X, y = np.tile([[1.5], [2.5]], (20, 1)), [0, 1] * 20
    with pytest.warns(MofnWarning, match="the class '2', which no row of y has"):
        assert RuleClassifier(**parameters).fit(X, y).score(X, y) == 1


def test_classes_are_named_as_python_compares_them(heart):
    X, y = heart[0], heart[1] == "sick"
    models = [RuleClassifier(class_weight=w) for w in ({0: 1, 1: 10}, {True: 10}, None)]
    numbers, truths, plain = (str(model.fit(X, y)) for model in models)
    assert numbers == truths != plain


def test_the_scale_of_relative_weights_does_not_matter(heart):
    weights = np.random.default_rng(1).random(len(heart[1]))
    assert str(RuleClassifier().fit(*heart, weights)) == str(
        RuleClassifier().fit(*heart, weights * 1000)
    )


def test_one_class_gives_just_otherwise(signs, tmp_path):
    X, _ = signs
    RuleClassifier().fit(X, [7] * len(X)).save(tmp_path / "model.json")
    model = RuleClassifier.load(tmp_path / "model.json")
    assert [rule["rule"] for rule in model.rules_] == ["otherwise"]
    assert model.predict(X[:2]).tolist() == [7, 7]
    assert model.predict_proba(X[:1]).tolist() == [[1]]


def test_the_rules_make_a_frame_whose_rows_add_up(heart):
    X, y = heart
    model = RuleClassifier(class_weight={"sick": 20}, max_conditions=5).fit(X, y)
    rules = pd.DataFrame(model.rules_).set_index("rule")
    assert rules["rows"].to_dict() == model.explain(X)["rule"].value_counts().to_dict()
    assert len(pl.DataFrame(model.rules_)) == len(rules)
    assert model.n_conditions_ <= 5
    # The weights move the decisions, and leave the probabilities at the true rates.
    rate = (y == "sick").mean()
    assert model.predict_proba(X)[:, 0].mean() == pytest.approx(rate, abs=0.02)
    plain = RuleClassifier(max_conditions=5).fit(X, y)
    assert (model.predict(X) == "sick").sum() > (plain.predict(X) == "sick").sum()


def test_explanations_come_in_the_callers_kind_of_frame(signs):
    X, y = signs
    model = RuleClassifier(positive=True).fit(X, y == "sick")
    assert (
        model.explain(X[7:8])
        .loc[7, "reason"]
        .endswith("3 of 5: sign0 = yes, sign1 = yes, sign2 = yes")
    )
    assert model.explain(pl.from_pandas(X))["prediction"].dtype == pl.Boolean
    assert model.explain(X.to_numpy()).column_names == ["prediction", "rule", "reason"]


def test_awkward_names_stay_text_in_a_notebook_and_in_sql():
    X = pd.DataFrame({'1 <b>"a", [c]': ["<script>", "it's", None] * 20})
    y = ["<i>", "x & y", "x & y"] * 20
    model = RuleClassifier(positive="<i>")
    assert str(model) == repr(model)
    assert "RuleClassifier" in model._repr_html_()
    shown = model.fit(X, y)._repr_mimebundle_()
    assert shown == {"text/plain": str(model), "text/html": model._repr_html_()}
    assert "script" in shown["text/html"]
    assert not any(tag in shown["text/html"] for tag in ("<script>", '<b>"a"'))
    database = sqlite3.connect(":memory:")
    X.to_sql("data", database)
    assert pd.read_sql(model.to_sql(dialect="sqlite"), database)["prediction"].tolist() == y
    database.close()


@pytest.mark.parametrize("labels", [[0, 2], [False, True], ["a", "b"], ["07", "7"]])
@pytest.mark.parametrize("name", ["model.json", "model.rules"])
def test_a_saved_model_gives_back_its_labels(tmp_path, labels, name):
    X, y = np.tile([[0.0, 1.5], [0.0, 2.5]], (20, 1)), labels * 20
    RuleClassifier(ignore=[0]).fit(X, y).save(tmp_path / name)
    assert repr(RuleClassifier.load(tmp_path / name).predict(X).tolist()) == repr(y)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_text_that_looks_like_numbers_can_be_loaded_as_text(tmp_path):
    X, y = np.tile([[1.5], [2.5]], (20, 1)), ["10", "9"] * 20
    RuleClassifier().fit(X, y).save(tmp_path / "m.json")
    assert RuleClassifier.load(tmp_path / "m.json", classes=["9", "10"]).predict(X).tolist() == y


def test_pickling_keeps_everything(heart):
    model = RuleClassifier(max_rules=3).fit(*heart)
    copy = pickle.loads(pickle.dumps(model))
    assert (str(copy), repr(copy), copy.trace_) == (str(model), repr(model), model.trace_)
    assert np.array_equal(copy.predict_proba(heart[0]), model.predict_proba(heart[0]))


def test_written_rules_predict_and_get_probabilities_from_a_recount(signs, tmp_path):
    X, y = signs
    (tmp_path / "g.rules").write_text(GUIDELINE)
    model = RuleClassifier.load(tmp_path / "g.rules")
    assert model.score(X, y) == 22 / 32
    with pytest.raises(ValueError, match="recount"):
        model.predict_proba(X)
    # The risk follows the count, and not the guideline's cut.
    assert np.array_equal(model.recount(X, y).predict_proba(X)[:, 0] > 0.5, y == "sick")


def test_an_experts_rules_are_revised(signs, tmp_path):
    X, y = signs
    (tmp_path / "g.rules").write_text(GUIDELINE)
    for rules in (GUIDELINE, tmp_path / "g.rules"):
        model = RuleClassifier(from_rules=rules).fit(X, y.to_numpy())
        assert model.rules_[0]["conditions"] == "[signs >= 3]"
        assert "signs" in model.revision_
    with pytest.raises(ValueError, match=r'no column "sign00".*"sign0"'):
        RuleClassifier(from_rules=GUIDELINE.replace("sign0", "sign00")).fit(X, y)


def test_a_class_that_only_the_experts_rules_have_is_a_label_too(signs):
    X, y = signs
    rules = GUIDELINE.replace("sick", "2").replace("well", "0")
    model = RuleClassifier(from_rules=rules).fit(X[y == "sick"], [2] * 128)
    assert model.classes_.tolist() == [0, 2]
    assert model.predict(X[-1:]).tolist() == [2]


@pytest.mark.parametrize(
    ("parameters", "error", "message"),
    [
        ({"max_rules": -1}, ValueError, "^max_rules: -1 is out of range"),
        ({"max_rules": "3"}, TypeError, "^max_rules: "),
        ({"threads": 0}, ValueError, "^threads: "),
        ({"exact": True, "min_rows": 2}, ValueError, "^min_rows: the exact method cannot"),
        ({"exact": True, "from_rules": GUIDELINE}, ValueError, "^from_rules: the exact method"),
        ({"from_rules": "otherwise\n["}, ValueError, "^from_rules: .*line"),
        ({"operators": ["count"]}, ValueError, '^operators: .*"counts"'),
        ({"positive": "sik"}, ValueError, '^positive: there is no class "sik".*"sick"'),
        ({"class_weight": "balance"}, ValueError, "^class_weight: "),
        ({"class_weight": [1, 2]}, TypeError, "^class_weight: give a dict"),
        ({"min_recall": {"sick": 2}}, ValueError, "^min_recall: it must be from 0 to 1"),
        ({"nominal": [6]}, ValueError, "^nominal: X has no column at position 6"),
        ({"ignore": ["--missing"]}, ValueError, 'no column "--missing"'),
        ({"dates": "iso"}, ValueError, "^dates: "),
        ({"numeric": "sign0"}, ValueError, r'row 1, column "sign0": .* in missing=\['),
    ],
)
def test_a_bad_parameter_is_named(signs, parameters, error, message):
    with pytest.raises(error, match=message):
        RuleClassifier(**parameters).fit(*signs)


def test_bad_data_is_named(signs):
    X, y = signs
    for arguments, message in [
        ((X, y[1:]), "256 rows, but y has 255"),
        ((X, [1, "a"] * 128), "labels of one type"),
        ((X, np.arange(256) * 7), "mofn is a classifier"),
        ((X, y, [1, -1] * 128), 'row 2, column "sample_weight"'),
        ((X, y, [1, np.nan] * 128), 'row 2, column "sample_weight"'),
        ((pd.concat([X, X], axis=1), y), 'both called "sign0"'),
        ((X.assign(day=["01/02/2024", "03/04/2024"] * 128), y), 'pass dates="day-first"'),
    ]:
        with pytest.raises(ValueError, match=message):
            RuleClassifier().fit(*arguments)


def test_files_and_unfitted_models_raise_the_usual_exceptions(signs, tmp_path):
    with pytest.raises(NotFittedError):
        RuleClassifier().save(tmp_path / "model.json")
    with pytest.raises(FileNotFoundError, match="absent"):
        RuleClassifier.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match=r"absent/m\.json"):
        RuleClassifier().fit(*signs).save(tmp_path / "absent/m.json")
    (tmp_path / "cut.json").write_text('{"format"')
    with pytest.raises(ValueError, match=r"cannot use .*cut\.json as a model"):
        RuleClassifier.load(tmp_path / "cut.json")


def test_a_column_that_is_left_out_is_noted(signs):
    X, y = signs
    with pytest.warns(MofnWarning, match=r'\(numeric=\[...\] keeps a column\): "id"') as caught:
        model = RuleClassifier().fit(X.assign(id=range(256)), y)
    assert model.notes_ == [str(caught[0].message)]
    assert caught[0].filename == __file__


def fit_and_print(signs):
    return str(RuleClassifier().fit(*signs))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not fork safely")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_fit_after_its_parent(signs):
    printed = fit_and_print(signs)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_and_print, [signs]).get(timeout=60) == printed


def test_threads_can_fit_at_once(heart):
    printed = {}

    def fit(threads):
        printed[threads] = str(RuleClassifier(threads=threads).fit(*heart))

    workers = [threading.Thread(target=fit, args=[threads]) for threads in (1, 2, 3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert printed[1] == printed[2] == printed[3]


# Another thread speaks only while the main one is inside the native call, which takes the GIL.
LONG_FIT = """
import linecache, signal, sys, threading, time
import numpy as np
from mofn import RuleClassifier

def watch():
    while True:
        time.sleep(0.05)
        frame = sys._current_frames()[threading.main_thread().ident]
        if "_native.learn(" in linecache.getline(frame.f_code.co_filename, frame.f_lineno):
            return print("learning", flush=True)

signal.signal(signal.SIGINT, signal.default_int_handler)
random = np.random.default_rng(0)
X, y = random.random((20_000, 40)), random.integers(0, 10, 20_000)
threading.Thread(target=watch, daemon=True).start()
model = RuleClassifier(exact=True, maxstar=1000)
try:
    model.fit(X, y)
except KeyboardInterrupt as error:
    print("interrupted", error.__context__, hasattr(model, "classes_"))
print(RuleClassifier().fit(X[:50], X[:50, 0] > 0.5).n_features_in_)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_fit_releases_the_gil_and_answers_ctrl_c():
    with subprocess.Popen(
        [sys.executable, "-c", LONG_FIT], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            assert child.stdout.readline() == "learning\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "interrupted None False\n40\n"
        finally:
            child.kill()
