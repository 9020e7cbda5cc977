"""Python and the command line agree."""

import io
import json
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pytest

from mofn import RuleClassifier

# Options that say where a file's parts are, or what to print. `fit` has arguments for the rest.
NO_PARAMETER = {"output", "json", "trace", "help", "no_header", "sheet", "delimiter", "encoding"}
ARGUMENTS = {"target", "weight", "frequency"}
# `from` is a keyword, `scorecard` may be false, and scikit-learn has its own names for two options.
RENAMED = {"from", "from_rules", "no_scorecard", "random_state", "n_jobs"}


def test_the_parameters_are_the_options(mofn):
    flags = re.findall(r"^ {2,6}(?:-\w, )?--([a-z-]+)", mofn("learn", "--help"), re.MULTILINE)
    options = {flag.replace("-", "_") for flag in flags} - NO_PARAMETER - ARGUMENTS
    assert options ^ RuleClassifier().get_params().keys() == RENAMED


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
def test_each_library_gives_the_same_file(mofn, root, tmp_path, library):
    path = root / "fixtures/heart.csv"
    read = {"pandas": pd.read_csv, "polars": pl.read_csv, "arrow": pyarrow.csv.read_csv}[library]
    table = read(path)
    X = table.drop(columns="diagnosis") if library == "pandas" else table.drop(["diagnosis"])
    y = pd.Series(table["diagnosis"].to_numpy(), name="diagnosis") if library == "arrow" else None
    model = RuleClassifier().fit(X, table["diagnosis"] if y is None else y)
    model.save(tmp_path / "ours.json")
    assert str(model) == mofn("learn", path, "-o", tmp_path / "theirs.json")
    assert (tmp_path / "ours.json").read_bytes() == (tmp_path / "theirs.json").read_bytes()


@pytest.mark.filterwarnings("ignore::mofn.MofnWarning")
@pytest.mark.parametrize(
    ("parameters", "options"),
    [
        ({"checklist": True, "max_conditions": 4}, "--checklist --max-conditions 4"),
        ({"operators": [], "max_rules": 2, "seed": 3}, "--operators none --max-rules 2 --seed 3"),
        ({"operators": ["counts"], "min_rows": 40}, "--operators counts --min-rows 40"),
        ({"positive": "well", "threads": 1}, "--positive well"),
        ({"class_weight": {"sick": 9}}, "--class-weight sick=9"),
        ({"class_weight": "balanced"}, "--class-weight balanced"),
        ({"min_recall": {"sick": 0.95}}, "--min-recall sick=0.95"),
        ({"min_precision": {"sick": 0.95}}, "--min-precision sick=0.95"),
        ({"flag": {"sick": 0.1}, "scorecard": True}, "--flag sick=0.1 --scorecard"),
        ({"scorecard": False}, "--no-scorecard"),
        (
            {"ignore": ["thallium", 2], "nominal": "vessels"},
            "--ignore thallium,chest_pain --nominal vessels",
        ),
        ({"ordinal": {"vessels": [3, 2, 1, 0]}}, "--ordinal vessels=3,2,1,0"),
        (
            {"missing": ["normal"], "any_case": ["chest_pain"]},
            "--missing normal --any-case chest_pain",
        ),
    ],
)
def test_a_parameter_does_what_its_option_does(mofn, root, heart, parameters, options):
    printed = mofn("learn", root / "fixtures/heart.csv", *options.split())
    assert str(RuleClassifier(**parameters).fit(*heart)) == printed


def test_the_exact_method_and_its_controls(mofn, root):
    path = root / "fixtures/monk-2-train.csv"
    X = pd.read_csv(path)
    y = X.pop(X.columns[-1])
    controls = {"maxstar": 3, "lef": "total,selectors", "trim": "specific", "truncate": 2}
    controls |= {"significance": 0.1, "symmetries": "data"}
    options = [f"--{name}={value}" for name, value in controls.items()]
    model = RuleClassifier(exact=True, **controls).fit(X, y)
    assert str(model) == mofn("learn", path, "--exact", *options)


@pytest.mark.parametrize(
    ("option", "argument"), [("--frequency", "frequency"), ("--weight", "sample_weight")]
)
def test_weights_do_what_their_columns_do(mofn, heart, tmp_path, option, argument):
    X, y = heart
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    X.assign(w=weights, diagnosis=y).to_csv(tmp_path / "t.csv", index=False)
    assert str(RuleClassifier().fit(X, y, **{argument: weights})) == mofn(
        "learn", tmp_path / "t.csv", option, "w"
    )


def test_a_loaded_model_does_all_that_the_commands_do(mofn, root, heart, tmp_path):
    X, y = heart
    data, saved = root / "fixtures/heart.csv", tmp_path / "model.json"
    mofn("learn", data, "-o", saved)
    model = RuleClassifier.load(saved)

    printed = mofn("predict", saved, data, "--probabilities", "--explain")
    theirs = pd.read_csv(io.StringIO(printed), dtype={"rule": str})
    assert model.predict(X).tolist() == theirs["prediction"].tolist()
    np.testing.assert_allclose(model.predict_proba(X), theirs[["p(sick)", "p(well)"]], rtol=1e-6)
    assert model.explain(X).to_dict() == theirs.drop(columns=["p(sick)", "p(well)"]).to_dict()
    assert model.score(X, y) == json.loads(mofn("evaluate", saved, data, "--json"))["accuracy"]
    assert model.rules_ == json.loads(mofn("show", saved, "--json"))["rules"]
    assert model.to_sql() == mofn("export", saved)
    assert model.to_sql("a.b", "spark") == mofn("export", saved, "--table=a.b", "--dialect=spark")
    model.report(X, y, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == mofn("report", saved, data)
