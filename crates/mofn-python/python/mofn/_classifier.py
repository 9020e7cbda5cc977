"""The classifier."""

from __future__ import annotations

import os
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from mofn import _frames, _labels, _native
from mofn._estimator import RuleEstimator, warn
from mofn._figures import Figures
from mofn._files import Path, write
from mofn._labels import Labels
from mofn._native import DEFAULT_TABLE, Model

Self = TypeVar("Self", bound="RuleClassifier")
#: A value for each row, or the name of the column of `X` that has them.
Side = ArrayLike | str | None

# A confidence this small has a sign and an order, and is below any real log odds.
FAINT = 1e-9


class RuleClassifier(ClassifierMixin, RuleEstimator):
    """Learns a few readable rules or a scorecard, and invents attributes that make them short.

    `X` is a pandas or Polars frame, an Arrow table or a NumPy array, with text, categories, dates
    and missing values as they are. Once it is fitted, `print(model)` shows the rules.

    The parameters are the options of `mofn learn`. `None` leaves one at its default.

    Parameters
    ----------
    scorecard : bool
        `True` insists on items with points, and `False` on rules. By default the data decides.
    checklist : bool, default=False
        Learn one "at least M of these N" list, for two classes.
    from_rules : path or str
        Start from these rules, in a file or as text, and change only what pays.
    exact : bool, default=False
        Use the paper's method, for clean data: the rules get every training row right.
    operators : list of str
        Which attributes may be invented, such as `["counts", "comparisons"]`; `[]` for none.
    seed, random_state : int, default=0
        Decides every sample. Give either.
    threads, n_jobs : int
        The most threads to use; by default every core. The result is the same for any number.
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
    min_precision : dict
        The share of the rows flagged as one class that must be of it, as in `{"fraud": 0.5}`.
    flag : dict
        The greatest share of all rows to flag as one class, as in `{"fraud": 0.02}`.
    time : name or position
        The column that says when each row happened. No rule cuts it, but its parts are used.
    ignore, nominal, numeric, any_case : list of names or positions
        Columns to leave out; of categories; of numbers; in which letter case does not matter.
    ordinal : dict
        Columns of ordered categories, as in `{"size": ["small", "large"]}`.
    knowledge : path or str
        Declarations of columns, in a file or as text, such as `"age: numeric, cuts (40, 65)"`.
    increasing, decreasing : list of names or positions
        As one of these columns rises, the risk of the positive class never falls; never rises.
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
        """The probability of each of `classes_` for each row.

        Class weights and other demands move `predict` but never this, so a row's predicted class
        need not be its likeliest.
        """
        return self._by_class(self._read(Model.verdicts, self._counted_table(X)))

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The log odds of `classes_[1]` or, with more classes, the log of each probability.

        Its sign, or its greatest column, always gives `predict`. Where a cut has moved a row's
        class, the value is just past the line, and the rows keep their order.
        """
        verdicts = self._read(Model.verdicts, self._counted_table(X))
        shares = np.maximum(self._by_class(verdicts), np.finfo(float).tiny)
        logs: NDArray[np.float64] = np.log(shares)
        rows = np.arange(len(shares))
        own = self._rule_classes().take(np.asarray(verdicts["place"]))
        if len(self.classes_) == 2:
            lead = np.maximum(logs[rows, own] - logs[rows, 1 - own], FAINT * shares[rows, own])
            return np.where(own == 1, lead, -lead)
        own_logs = logs[rows, own]
        logs[rows, own] = -np.inf
        logs[rows, own] = np.maximum(own_logs, logs.max(axis=1) + FAINT)
        return logs

    def apply(self, X: Any) -> NDArray[np.intp]:
        """For each row, the place in `rules_` of the rule that decides it."""
        table = self._table(X)
        return np.array(self._read(Model.decide, table)["place"], dtype=np.intp)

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

    def evaluate(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
        *,
        positive: object = None,
        by: Side = None,
        group: Side = None,
        contributions: bool = False,
    ) -> Figures:
        """The figures of `mofn evaluate` on these rows, as a dict that prints as tables.

        `positive` is the one of two classes that sensitivity speaks of, by default a scorecard's or
        the rarer. `by` adds the figures for each of its values, and `contributions` what each
        column contributes. The intervals allow for rows with the same `group` being alike.
        """
        table, roles = self._with_labels(X, Labels.of(y), (sample_weight, frequency))
        table, asked = self._asking(X, table, positive, by=by, group=group)
        return Figures(
            *self._read(Model.evaluate, table, **roles, **asked, contributions=contributions)
        )

    def crossval(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
        *,
        folds: int | None = None,
        group: Side = None,
        time: Side = None,
        by: Side = None,
        contributions: bool = False,
        sizes: bool = False,
    ) -> Figures:
        """The figures of `mofn crossval` for these parameters. The estimator is left as it is.

        Rows with the same `group` stay in one fold. With `time`, each fold is later than the rows
        that it learns from. `sizes` adds the figures under each limit on the conditions.
        """
        job = self._job(X, y, (sample_weight, frequency), group=group, time=time, by=by)
        asked = {"folds": folds, "contributions": contributions, "sizes": sizes}
        figures, notes = _native.crossval(job.table, job.parameters | asked)
        warn(job.notes + notes, stacklevel=2)
        return Figures(*figures)

    def explain(self, X: Any) -> Any:
        """For each row its `prediction`, the `rule` that decided it, the `reason`, and any score.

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
        columns = [verdicts.take(places), names.take(places), *explained.columns[1:]]
        header = ["prediction", "rule", "reason", *self._model.score_names()]
        return _frames.like(X, pa.table(columns, names=header))

    @property
    def rules_(self) -> list[dict[str, Any]]:
        """One flat record for each rule and then `otherwise`, ready for a data frame."""
        rules = super().rules_
        return [r | {"class": c} for r, c in zip(rules, self._verdicts.tolist(), strict=True)]

    def to_sql(
        self,
        table: str = DEFAULT_TABLE,
        dialect: Literal["duckdb", "postgres", "sqlite", "spark"] = "duckdb",
        *,
        probabilities: bool = False,
        explain: bool = False,
    ) -> str:
        """One `SELECT` of the columns of `table` and a `prediction`, which is the label as text.

        It can add the `probabilities` and, with `explain`, the deciding rule and the scores.
        """
        return self._fitted().sql(dialect, table, probabilities, explain)

    def report(
        self,
        X: Any,
        y: ArrayLike,
        path: Path,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
        *,
        by: Side = None,
        crossval: bool = False,
        folds: int | None = None,
        group: Side = None,
        time: Side = None,
    ) -> None:
        """Writes one self-contained HTML page about the model, with figures counted on `X`, `y`.

        If these are the rows that it was fitted on, `crossval` makes the figures honest.
        """
        model, weights = self._fitted(), (sample_weight, frequency)
        if crossval or any(option is not None for option in (folds, time)):
            job = self._job(X, y, weights, group=group, time=time, by=by)
            asked = {"folds": folds, "contributions": True}
            page, notes = _native.validated_report(model, job.table, job.parameters | asked)
            warn(notes, stacklevel=2)
        else:
            table, roles = self._with_labels(X, Labels.of(y), weights)
            table, sides = self._asking(X, table, None, by=by, group=group)
            page = self._read(Model.report, table, **roles, **sides)
        write(path, page)

    def recount(
        self: Self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        frequency: ArrayLike | None = None,
    ) -> Self:
        """Keeps the rules, and counts their statistics and probabilities anew on `X` and `y`.

        It changes this model in place, as `fit` does. `copy.deepcopy` it first to keep the old one.
        """
        labels = Labels.of(y)
        table, roles = self._with_labels(X, labels, (sample_weight, frequency))
        self._adopt(self._read(Model.recounted, table, **roles), labels.values)
        return self

    def save(self, path: Path) -> None:
        """Writes the command line's file: JSON or, for a `.rules` name, the printed text."""
        write(path, self._fitted().file_text(os.fspath(path)))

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
        super()._adopt(model, labels)
        # The label that each rule gives.
        self._verdicts: NDArray[Any] = self.classes_[self._rule_classes()]

    def _rule_classes(self) -> NDArray[np.intp]:
        return self._class_places[[place for _, place in self._model.rules()]]

    def _counted_table(self, X: Any) -> pa.Table:
        if not self._fitted().is_counted:
            raise ValueError("these rules have no counts to give probabilities; call recount(X, y)")
        return self._table(X, stacklevel=4)

    def _by_class(self, verdicts: pa.RecordBatch) -> NDArray[np.float64]:
        shares = np.zeros((verdicts.num_rows, len(self.classes_)))
        for place, column in zip(self._class_places, verdicts.columns[1:], strict=True):
            shares[:, place] = np.asarray(column)
        return shares

    def _asking(
        self, X: Any, table: pa.Table, positive: object, **sides: Side
    ) -> tuple[pa.Table, dict[str, Any]]:
        """`table` with a column for each of the `sides` that is given, and the options for them."""
        sought = self.positive if positive is None else positive
        named = [label for label in self.classes_.tolist() if label == sought]
        asked: dict[str, Any] = {}
        if named or positive is not None:
            asked["positive"] = _labels.text(named[0] if named else positive)
        for role, side in sides.items():
            if side is not None:
                cells = _frames.Frame.of(X).named(side) if isinstance(side, str) else side
                table, asked[role] = _frames.with_column(table, role, cells)
        return table, asked
