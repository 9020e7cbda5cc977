"""Parameters as the plain values that Rust takes. They are checked there."""

from __future__ import annotations

import difflib
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mofn._labels import text
from mofn._native import Model

# The parameters that place the cut, each by a share for one class.
DEMANDS = ("min_recall", "min_precision", "flag")
# The parameters that give a number for a class.
BY_CLASS = ("class_weight", *DEMANDS)
# The parameters that list columns.
COLUMN_LISTS = ("ignore", "nominal", "numeric", "any_case", "increasing", "decreasing")
# A word this like one of the classes, from 0 to 1, is taken for a misspelling of it.
SLIP = 0.8


def among(parameters: Mapping[str, Any], labels: Iterable[Any]) -> tuple[dict[str, Any], list[str]]:
    """The parameters with each class as it stands among `labels`, and a note on any that is absent.

    A fold may lack a class, so what names an absent one is dropped. A likely slip of the pen stays,
    to be refused.
    """
    # As keys, 1 and 1.0 and True are one.
    by_value = {label: label for label in labels}
    spelt = {text(label).strip().lower(): label for label in by_value}
    given, notes = dict(parameters), []

    def found(parameter: str, label: Any) -> list[Any]:
        if isinstance(label, Hashable) and label in by_value:
            return [by_value[label]]
        word = text(label).strip().lower()
        is_slip = word.isalpha() and difflib.get_close_matches(word, spelt, cutoff=SLIP)
        if word in spelt or is_slip:
            return [label]
        notes.append(f"{parameter} names the class {text(label)!r}, which no row of y has")
        return []

    if given["positive"] is not None:
        given["positive"] = next(iter(found("positive", given["positive"])), None)
    for name in BY_CLASS:
        if isinstance(numbers := given[name], Mapping) and numbers:
            kept = {label: n for key, n in numbers.items() for label in found(name, key)}
            given[name] = kept or None
    return given, notes


def plain(parameters: Mapping[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    """The parameters that are set, for learning from a table with these `columns`."""
    given = {name: value for name, value in parameters.items() if value is not None}
    for name in given.keys() & COLUMN_LISTS:
        given[name] = [_column(name, column, columns) for column in _several(given[name])]
    if "time" in given:
        given["time"] = _column("time", given["time"], columns)
    if "ordinal" in given:
        scales = given["ordinal"]
        if not isinstance(scales, Mapping):
            raise TypeError("ordinal: give a dict, such as {'size': ['small', 'large']}")
        given["ordinal"] = [
            (_column("ordinal", column, columns), [text(label) for label in _several(scale)])
            for column, scale in scales.items()
        ]
    if "operators" in given:
        given["operators"] = ",".join(map(str, _several(given["operators"]))) or "none"
    if "positive" in given:
        given["positive"] = text(given["positive"])
    if isinstance(weights := given.get("class_weight"), Mapping):
        given["class_weight"] = _by_class("class_weight", weights)
    for name in DEMANDS:
        if isinstance(shares := given.get(name), Mapping):
            if len(shares) != 1:
                raise ValueError(f"{name}: give one class, as in {{'sick': 0.9}}")
            (given[name],) = _by_class(name, shares)
    for name in given.keys() & BY_CLASS:
        if not isinstance(parameters[name], Mapping | str):
            raise TypeError(f"{name}: give a dict from class to number, such as {{'sick': 0.9}}")
    if "knowledge" in given:
        given |= _knowledge(given.pop("knowledge"))
    if "from_rules" in given:
        given["from_rules"] = _rules(given["from_rules"])
    if "random_state" in given:
        if parameters["seed"] != 0:
            raise ValueError("random_state: it is another name for seed, so give just one")
        state = given["random_state"]
        given["seed"] = state.randint(2**31) if isinstance(state, np.random.RandomState) else state
    return given | reading(parameters)


def reading(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that apply whenever a table is read."""
    given = {name: parameters[name] for name in ("decimal", "dates", "threads")}
    if (jobs := parameters["n_jobs"]) is not None:
        if given["threads"] is not None:
            raise ValueError("n_jobs: it is another name for threads, so give just one")
        given["threads"] = jobs if jobs >= 0 else max((os.cpu_count() or 1) + 1 + jobs, 1)
    if parameters["missing"] is not None:
        given["missing"] = [text(word) for word in _several(parameters["missing"])]
    return given


def _several(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _column(parameter: str, column: Any, columns: Sequence[str]) -> str:
    if isinstance(column, str):
        return column
    if isinstance(column, bool) or not isinstance(column, int | np.integer):
        raise TypeError(f"{parameter}: {column!r} is neither a column's name nor its position")
    if not -len(columns) <= column < len(columns):
        raise ValueError(f"{parameter}: X has no column at position {column}")
    return columns[int(column)]


def _by_class(parameter: str, numbers: Mapping[Any, Any]) -> list[tuple[str, float]]:
    try:
        return [(text(label), float(number)) for label, number in numbers.items()]
    except (TypeError, ValueError):
        raise TypeError(f"{parameter}: each class needs a number") from None


def _knowledge(knowledge: Any) -> dict[str, str]:
    if not isinstance(knowledge, str | os.PathLike):
        raise TypeError("knowledge: give a path, or text such as 'age: numeric, increasing'")
    is_text = isinstance(knowledge, str) and ":" in knowledge and not os.path.isfile(knowledge)
    return {"knowledge" if is_text else "knowledge_path": os.fspath(knowledge)}


def _rules(rules: Any) -> Model:
    if not isinstance(rules, str | os.PathLike):
        raise TypeError("from_rules: give a path, or rules as text such as str(model)")
    # Rules take at least two lines, and a path has one.
    if isinstance(rules, str) and "\n" in rules:
        return Model.from_rules(rules)
    return Model.read(os.fspath(rules))
