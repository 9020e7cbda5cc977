"""A value means the same in a frame, in its CSV file and in SQL, to a model as text or as JSON."""

import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from mofn import RuleClassifier

pytestmark = pytest.mark.filterwarnings("ignore::mofn.MofnWarning")
ROWS = 300
COLUMNS = (
    "y: target (a, b, c)\ndose, level: numeric\ngrade: nominal (0.5, 1, 1.5)\nflag: nominal (0, 1)"
)
ITEMS = "+2 [grade = 1]\n -1 [flag = 1] & [level > 1e300]\n +1 for every 0.1 of [dose], up to +4"
MODELS = {
    "rules": "y = a if [dose <= 0.3] & [level > 5]\ny = b if [grade = 1] & [flag = 1]\notherwise c",
    "score": f"""y = a if [score >= 4]
        y = b if [score <= 1]
        otherwise c
        score = the points for these:
        {ITEMS}""",
    "classes": """otherwise the class with the most points:
                                             a   b   c
        every 0.1 of [dose], up to 4 times  +1   .  -1
        [grade = 1]                          .  +3   .
        [flag = 1]                           .   .  +4
        [level < -5]                        -2   .   .""",
}


def table(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "dose": random.choice([0.1, 0.2, 0.3, 0.4, np.nan], ROWS),
            "level": random.choice([-np.inf, 0, 7, np.inf, np.nan], ROWS),
            "grade": random.choice([0.5, 1, 1.5], ROWS),
            "flag": random.integers(0, 2, ROWS),
        }
    )
    return X, random.choice(["a", "b", "c"], ROWS)


@pytest.mark.parametrize("name", MODELS)
def test_every_form_of_a_table_gets_the_same_verdicts(mofn, tmp_path, name):
    (X, y), text, saved = table(0), tmp_path / "m.rules", tmp_path / "m.json"
    text.write_text(f"{MODELS[name]}\n{COLUMNS}")
    model = RuleClassifier.load(text)
    explained = model.explain(X)
    shares = model.recount(X, y).predict_proba(X)
    model.save(saved)
    assert explained["prediction"].nunique() == 3

    types = [{}, {"dose": "float32", "flag": bool}, {"grade": "category", "flag": float}, str]
    for form in map(X.astype, types):
        assert RuleClassifier.load(saved).explain(form).equals(explained)
        assert np.array_equal(RuleClassifier.load(saved).predict_proba(form), shares)
        form.to_csv(tmp_path / "t.csv", index=False)
        printed = mofn("predict", saved, tmp_path / "t.csv", "--probabilities", "--explain")
        results = [pd.read_csv(io.StringIO(printed), dtype={"rule": str})]
        # SQLite has no 32-bit floats, so they go in as the text that a file has.
        with closing(sqlite3.connect(":memory:")) as database:
            form.astype({"dose": str}).to_sql("data", database)
            query = model.to_sql(dialect="sqlite", probabilities=True, explain=True)
            results.append(pd.read_sql(query, database))
        for result in results:
            for column in explained.columns.drop("reason"):
                assert result[column].tolist() == explained[column].tolist()
            np.testing.assert_allclose(result[["p(a)", "p(b)", "p(c)"]], shares, rtol=1e-6)


@pytest.mark.parametrize(
    ("learned", "given"),
    [
        (pd.Categorical([0.5, 1, 1.5]), ["0.5", "1.0", "1.5"]),
        (pd.Categorical([0, 1, 0]), [False, True, False]),
        ([0, 1, 0], [False, True, False]),
        ([False, True, False], [0.0, 1.0, 0.0]),
    ],
)
def test_a_column_may_come_back_in_another_type(mofn, tmp_path, learned, given):
    X, y = pd.concat([pd.DataFrame({"a": learned})] * 20), [0, 1, 0] * 20
    model = RuleClassifier().fit(X, y)
    assert model.predict(pd.DataFrame({"a": given})).tolist() == [0, 1, 0]
    model.save(tmp_path / "m.json")
    pd.DataFrame({"a": given}).to_csv(tmp_path / "t.csv", index=False)
    assert mofn("predict", tmp_path / "m.json", tmp_path / "t.csv").split()[1:] == ["0", "1", "0"]
