"""The classifier."""

from __future__ import annotations

import os
import shutil
import tempfile
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from mofn import _frames, _labels
from mofn._estimator import Path, RuleEstimator
from mofn._labels import Labels
from mofn._native import DEFAULT_TABLE, Model

Self = TypeVar("Self", bound="RuleClassifier")


class RuleClassifier(ClassifierMixin, RuleEstimator):
    """Learns a few readable rules, and invents the attributes that make them short.

    `X` is a pandas or Polars frame, an Arrow table or a NumPy array, with text, categories, dates
    and missing values as they are. Once it is fitted, `print(model)` shows the rules.

    The parameters are the options of `mofn learn`. `None` leaves one at its default.

    Parameters
    ----------
    checklist : bool, default=False
        Learn one "at least M of these N" list, for two classes.
    from_rules : path or str
        Start from these rules, in a file or as text, and change only what pays.
    exact : bool, default=False
        Use the paper's method, for clean data: the rules get every training row right.
    operators : list of str
        Which attributes may be invented, such as `["counts", "comparisons"]`; `[]` for none.
    seed : int, default=0
        Decides every sample.
    threads : int
        How many threads to use; by default every core. The result is the same for any number.
    max_rules, max_conditions : int
        The most rules, not counting `otherwise`; the most conditions, definitions included.
    min_rows : int
        The fewest training rows that a rule may decide.
    positive : label
        The class that the rules should be for.
    class_weight : "balanced" or dict
        What an error on each class costs, as in `{"sick": 5}`.
    min_recall : dict
        The share of one class's training rows that the model must find, as in `{"sick": 0.9}`.
    ignore, nominal, numeric, any_case : list of names or positions
        Columns to leave out; of categories; of numbers; in which letter case does not matter.
    ordinal : dict
        Columns of ordered categories, as in `{"size": ["small", "large"]}`.
    missing : list of str
        Further words that mean a missing value.
    decimal : {"point", "comma"}
        The decimal mark of numbers in text, where they leave it in doubt.
    dates : {"day-first", "month-first"}
        How to read `01/02/2024` in text, where the dates leave it in doubt.
    maxstar, lef, trim, truncate, significance, symmetries
        The controls of the exact method, as `mofn learn --help` gives them.
    """

    #: The labels, sorted, with the types that they had in `y`.
    classes_: NDArray[Any]

    def fit(
        self: Self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
    ) -> Self:
        """Learns the rules.

        `sample_weight` says how much each row matters beside the others, and only its ratios count.
        `frequency` says how many times each row was observed, and adds to the evidence.
        """
        self._learn(X, y, (sample_weight, frequency))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row."""
        table = self._table(X)
        return self._verdicts.take(np.asarray(self._read(Model.decide, table)["place"]))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_` for each row, from the rule that decides it."""
        shares = self._fitted().probabilities()
        if shares is None:
            raise ValueError("these rules have no counts to give probabilities; call recount(X, y)")
        by_rule = np.zeros((len(shares), len(self.classes_)))
        by_rule[:, self._class_places] = shares
        places = np.asarray(self._read(Model.decide, self._table(X))["place"])
        return by_rule.take(places, axis=0)

    def score(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
    ) -> float:
        """The share of the labelled rows that it gets right. `y` is read as it is in `fit`."""
        table, roles = self._with_labels(X, Labels.of(y), (sample_weight, frequency))
        return float(self._read(Model.accuracy, table, **roles))

    def explain(self, X: Any) -> Any:
        """For each row its `prediction`, the `rule` that decided it, and the `reason` in words.

        The result is a pandas or Polars frame if `X` is one, and otherwise an Arrow table.
        """
        table = self._table(X)
        explained = self._read(Model.explain, table)
        names = pa.array([name for name, _ in self._model.rules()])
        try:
            verdicts = pa.array(self._verdicts)
        except _frames.UNCONVERTIBLE:
            verdicts = pa.array([_labels.text(label) for label in self._verdicts])
        places = explained["place"]
        columns = [verdicts.take(places), names.take(places), explained["reason"]]
        return _frames.like(X, pa.table(columns, names=["prediction", "rule", "reason"]))

    @property
    def rules_(self) -> list[dict[str, Any]]:
        """One flat record for each rule and then `otherwise`, ready for a data frame."""
        rules = super().rules_
        return [r | {"class": c} for r, c in zip(rules, self._verdicts.tolist(), strict=True)]

    def to_sql(
        self,
        table: str = DEFAULT_TABLE,
        dialect: Literal["duckdb", "postgres", "sqlite", "spark"] = "duckdb",
    ) -> str:
        """One `SELECT` of the columns of `table` and a `prediction`, which is the label as text."""
        return self._fitted().sql(dialect, table)

    def report(
        self,
        X: Any,
        y: ArrayLike,
        path: Path,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
    ) -> None:
        """Writes one self-contained HTML page about the model, with figures counted on `X`, `y`."""
        table, roles = self._with_labels(X, Labels.of(y), (sample_weight, frequency))
        _write(path, self._read(Model.report, table, **roles))

    def recount(
        self: Self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
    ) -> Self:
        """Keeps the rules, and counts their statistics and probabilities anew on `X` and `y`."""
        labels = Labels.of(y)
        table, roles = self._with_labels(X, labels, (sample_weight, frequency))
        self._adopt(self._read(Model.recounted, table, **roles), labels.values)
        return self

    def save(self, path: Path) -> None:
        """Writes the command line's file: JSON or, for a `.rules` name, the printed text."""
        _write(path, self._fitted().file_text(os.fspath(path)))

    @classmethod
    def load(cls: type[Self], path: Path, classes: ArrayLike | None = None) -> Self:
        """Opens a saved model or a file of rules. The parameters are left at their defaults.

        A file holds its labels as text. They become integers or booleans if all of them spell such
        values, unless `classes` lists the labels to give back.
        """
        model, loaded = Model.read(os.fspath(path)), cls()
        loaded._adopt(
            model, _labels.parsed(model.classes) if classes is None else Labels.of(classes).values
        )
        loaded.feature_names_in_ = np.array(model.columns, dtype=object)
        return loaded

    def _adopt(self, model: Model, labels: NDArray[Any]) -> None:
        self.classes_, self._class_places = _labels.match(model, labels)
        # The label that each rule gives.
        self._verdicts: NDArray[Any] = self.classes_[
            self._class_places[[c for _, c in model.rules()]]
        ]
        super()._adopt(model, labels)


def _write(path: Path, text: str) -> None:
    """Writes a file whole or not at all. Through a link, the file linked to is replaced."""
    real = os.path.realpath(path)
    is_open = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    is_replaceable = os.path.isfile(real) and os.access(real, os.W_OK)
    if is_open or (os.path.exists(real) and not is_replaceable):
        # A device or a redirected stream is added to; a folder or a read-only file gets its error.
        with open(path, "ab") as file:
            file.write(text.encode())
        return
    try:
        folder = tempfile.TemporaryDirectory(prefix=".mofn-", dir=os.path.dirname(real))
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    with folder:
        draft = os.path.join(folder.name, "draft")
        with open(draft, "wb") as file:
            file.write(text.encode())
        if os.path.exists(real):
            shutil.copymode(real, draft)
        os.replace(draft, real)
