"""What the classifier and the transformer share: parameters, fitting and showing the rules."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mofn import _labels, _native, _parameters
from mofn._files import Path
from mofn._frames import Frame, unused, with_booleans, with_column
from mofn._labels import Labels

T = TypeVar("T")
Columns = Sequence[str | int] | str
#: The relative weights of some rows, and their frequencies.
Weights = tuple[ArrayLike | None, ArrayLike | None]

# A wide table may have a note for every column. This many are a screenful.
WARNED_NOTES = 20


class MofnWarning(UserWarning):
    """What the command line prints as a note: a column left out, a new category and the like."""


def warn(notes: Sequence[str], stacklevel: int) -> None:
    """Raises `notes` as warnings. `stacklevel` is what the caller would give `warnings.warn`."""
    more = [f"and {len(notes) - WARNED_NOTES} more notes"] if len(notes) > WARNED_NOTES else []
    for note in [*notes[:WARNED_NOTES], *more]:
        warnings.warn(note, MofnWarning, stacklevel=stacklevel + 1)


@dataclass(frozen=True)
class Job:
    """A table to learn from, and what Rust needs to know of it."""

    table: pa.Table
    parameters: dict[str, Any]
    labels: Labels
    #: What the rules call the columns of `X`, and whether those are their own names.
    names: list[str]
    is_named: bool
    notes: list[str]


class RuleEstimator(BaseEstimator):
    """An estimator that learns rules. `RuleClassifier` describes the parameters."""

    #: The number of columns in `X`. A loaded model does not know it.
    n_features_in_: int
    #: Their names, if they had any. For a loaded model, the columns that it reads.
    feature_names_in_: NDArray[np.object_]
    #: For each column of `X`, its share of the rise in log loss when one at a time is shuffled.
    feature_importances_: NDArray[np.float64]
    #: What was left out or decided on the caller's behalf. Each note is also a warning.
    notes_: list[str]
    #: The story of learning, round by round.
    trace_: str
    #: With `from_rules`, what changed and what that gained.
    revision_: str | None

    def __init__(
        self,
        *,
        scorecard: bool | None = None,
        checklist: bool = False,
        from_rules: Path | None = None,
        exact: bool = False,
        operators: Sequence[str] | str | None = None,
        seed: int = 0,
        threads: int | None = None,
        max_rules: int | None = None,
        max_conditions: int | None = None,
        min_rows: int | None = None,
        positive: object = None,
        class_weight: Mapping[Any, float] | str | None = None,
        min_recall: Mapping[Any, float] | str | None = None,
        min_precision: Mapping[Any, float] | str | None = None,
        flag: Mapping[Any, float] | str | None = None,
        ignore: Columns | None = None,
        nominal: Columns | None = None,
        numeric: Columns | None = None,
        ordinal: Mapping[Any, Sequence[object]] | None = None,
        any_case: Columns | None = None,
        time: str | int | None = None,
        knowledge: Path | None = None,
        increasing: Columns | None = None,
        decreasing: Columns | None = None,
        missing: Sequence[str] | str | None = None,
        decimal: Literal["point", "comma"] | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        maxstar: int | None = None,
        lef: str | None = None,
        trim: Literal["general", "minimal", "specific"] | None = None,
        truncate: int | None = None,
        significance: float | None = None,
        symmetries: Literal["rules", "data"] | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.scorecard = scorecard
        self.checklist = checklist
        self.from_rules = from_rules
        self.exact = exact
        self.operators = operators
        self.seed = seed
        self.threads = threads
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.min_rows = min_rows
        self.positive = positive
        self.class_weight = class_weight
        self.min_recall = min_recall
        self.min_precision = min_precision
        self.flag = flag
        self.ignore = ignore
        self.nominal = nominal
        self.numeric = numeric
        self.ordinal = ordinal
        self.any_case = any_case
        self.time = time
        self.knowledge = knowledge
        self.increasing = increasing
        self.decreasing = decreasing
        self.missing = missing
        self.decimal = decimal
        self.dates = dates
        self.maxstar = maxstar
        self.lef = lef
        self.trim = trim
        self.truncate = truncate
        self.significance = significance
        self.symmetries = symmetries
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle has only the parameters of the release that made it.
        super().__setstate__(vars(type(self)()) | state)

    @property
    def rules_(self) -> list[dict[str, Any]]:
        """One flat record for each rule and then `otherwise`, ready for a data frame."""
        rules: list[dict[str, Any]] = self._summary()["rules"]
        return rules

    @property
    def definitions_(self) -> list[dict[str, Any]]:
        """One record for each invented attribute that the rules use."""
        definitions: list[dict[str, Any]] = self._summary()["definitions"]
        return definitions

    @property
    def risks_(self) -> list[dict[str, Any]]:
        """A record for each line of a card's table from score to risk. Other models have none."""
        risks: list[dict[str, Any]] = self._summary().get("risks", [])
        return risks

    @property
    def n_conditions_(self) -> int:
        """The model's size: the conditions of its rules and definitions."""
        return int(self._summary()["conditions"])

    def __str__(self) -> str:
        return str(self._model) if self.__sklearn_is_fitted__() else repr(self)

    @property
    def _repr_html_(self) -> Callable[[], str]:
        return self._model.html if self.__sklearn_is_fitted__() else super()._repr_html_

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not self.__sklearn_is_fitted__():
            return super()._repr_mimebundle_(**options)
        return {"text/plain": str(self), "text/html": self._model.html()}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def _fitted(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._model

    def _summary(self) -> Any:
        return json.loads(self._fitted().summary())

    def _adopt(self, model: _native.Model, labels: NDArray[Any]) -> None:
        """Takes `model` as its own, with `labels` as the values of its classes."""
        self._model = model

    def _job(self, X: Any, y: ArrayLike, weights: Weights, **sides: Any) -> Job:
        """What is needed to learn. Each of `sides` is a column's name, or a value for each row."""
        frame = Frame.of(X)
        for what, count in [("sample", frame.rows), ("feature", frame.width)]:
            if count == 0:
                shape = (frame.rows, frame.width)
                raise ValueError(
                    f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required."
                )
        own_names = None if frame.numbers == list(range(frame.width)) else frame.names
        labels, names = Labels.of(y), own_names or _numbered(range(frame.width))
        parameters, absent = _parameters.among(self.get_params(deep=False), labels.values)
        parameters = _parameters.plain(parameters, names)
        given = parameters.get("from_rules")
        target = labels.name or (given.target if given else "class")
        table, roles = _labelled(frame.table(names), labels, target, weights)
        for role, side in sides.items():
            if isinstance(side, str):
                roles[role] = side
            elif side is not None:
                table, roles[role] = with_column(table, role, side)
                parameters["ignore"] = [*parameters.get("ignore", []), roles[role]]
        return Job(table, parameters | roles, labels, names, own_names is not None, absent)

    def _learn(self, X: Any, y: ArrayLike, weights: Weights) -> None:
        job = self._job(X, y, weights)
        learned = _native.learn(job.table, job.parameters)

        self._adopt(learned.model, job.labels.values)
        self.n_features_in_ = len(job.names)
        self.__dict__.pop("feature_names_in_", None)
        if job.is_named:
            self.feature_names_in_ = np.array(job.names, dtype=object)
        shares = dict(learned.contributions)
        self.feature_importances_ = np.array([shares.get(name.strip(), 0.0) for name in job.names])
        self.notes_ = _unlabelled(learned.model, job.labels) + job.notes + learned.notes
        self.trace_, self.revision_ = learned.trace, learned.revision
        warn(self.notes_, stacklevel=3)

    def _table(self, X: Any, stacklevel: int = 3) -> pa.Table:
        """The columns of `X` that the model reads. A warning points `stacklevel` calls up."""
        model, frame = self._fitted(), Frame.of(X)
        table = frame.table(self._names(frame, stacklevel + 1), model.columns)
        return with_booleans(table, booleans) if (booleans := model.boolean_columns) else table

    def _names(self, frame: Frame, stacklevel: int) -> list[str]:
        """The model's names for the columns of `frame`: their own, if both sides have names."""
        known = getattr(self, "feature_names_in_", None)
        is_named = frame.numbers is None or set(self._model.columns) <= set(frame.names or [])
        if is_named and frame.names is not None and known is not None:
            return frame.names
        numbers = frame.numbers or range(frame.width)
        if not hasattr(self, "n_features_in_"):
            return _numbered(numbers)
        if frame.width != self.n_features_in_:
            raise ValueError(
                f"X has {frame.width} features, but {type(self).__name__} is expecting"
                f" {self.n_features_in_} features as input"
            )
        name = type(self).__name__
        if known is not None:
            fault = f"X does not have valid feature names, but {name} was fitted with feature names"
            warnings.warn(fault, UserWarning, stacklevel=stacklevel)
        elif frame.names is not None and frame.numbers is None:
            fault = f"X has feature names, but {name} was fitted without feature names"
            warnings.warn(fault, UserWarning, stacklevel=stacklevel)
        return _numbered(numbers) if known is None else list(known)

    def _read(
        self,
        method: Callable[[_native.Model, pa.Table, dict[str, Any]], tuple[T, list[str]]],
        table: pa.Table,
        **roles: Any,
    ) -> T:
        result, notes = method(self._model, table, _parameters.reading(vars(self)) | roles)
        warn(notes, stacklevel=3)
        return result

    def _with_labels(
        self, X: Any, labels: Labels, weights: Weights
    ) -> tuple[pa.Table, dict[str, str]]:
        return _labelled(self._table(X, stacklevel=4), labels, self._fitted().target, weights)


def _numbered(places: Iterable[int]) -> list[str]:
    """What scikit-learn calls columns that have no names."""
    return [f"x{place}" for place in places]


def _labelled(
    table: pa.Table, labels: Labels, target: str, weights: Weights
) -> tuple[pa.Table, dict[str, str]]:
    """`table` with columns for the labels and weights, and the options that name them."""
    if len(labels.codes) != table.num_rows:
        raise ValueError(f"X has {table.num_rows} rows, but y has {len(labels.codes)}")
    roles = {"target": unused(target, table.column_names)}
    table = table.append_column(roles["target"], labels.column())
    rows, (relative, frequency) = table.num_rows, weights
    for role, argument, given in [
        ("weight", "sample_weight", relative),
        ("frequency", "frequency", frequency),
    ]:
        if given is None:
            continue
        numbers = np.asarray(given, dtype=float)
        numbers = np.full(rows, numbers) if numbers.ndim == 0 else numbers
        if numbers.shape != (rows,):
            raise ValueError(f"X has {rows} rows, but {argument} has shape {numbers.shape}")
        if not numbers.any():
            raise ValueError(f"{argument} is zero for every row")
        roles[role] = unused(argument, table.column_names)
        table = table.append_column(roles[role], pa.array(numbers))
    return table, roles


def _unlabelled(model: _native.Model, labels: Labels) -> list[str]:
    """The note on rows that were skipped for having no label, if there were any."""
    blank = [i for i, label in enumerate(labels.values) if model.is_missing(_labels.text(label))]
    rows = labels.codes.null_count
    if blank:
        rows += np.isin(labels.codes.drop_null().to_numpy(), blank).sum()
    return [f"skipped the rows that have no label in y: {rows}"] if rows else []
