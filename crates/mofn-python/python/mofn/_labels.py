"""Between Python's labels, which may be of any type, and a model's classes, which are text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from mofn._frames import UNCONVERTIBLE, cells, is_from
from mofn._native import Model


def text(value: object) -> str:
    """A label as Rust spells the same value in an Arrow column."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


@dataclass(frozen=True)
class Labels:
    """A column of labels."""

    name: str | None
    #: The distinct labels, as they were given.
    values: NDArray[Any]
    #: Each row's place among them, which is null where it has no label.
    codes: pa.Array

    @staticmethod
    def of(y: Any) -> Labels:
        if y is None:
            raise ValueError("mofn requires y to be passed, but the target y is None")
        name = getattr(y, "name", None)
        if is_from("pandas", "Series", y) and y.dtype.name == "category":
            values, codes = y.cat.categories.to_numpy(), y.cat.codes.to_numpy()
            used = np.unique(codes[codes >= 0])
            values, codes = values[used], pa.array(np.searchsorted(used, codes), mask=codes < 0)
        else:
            values, codes = _encoded(y)
        if (
            values.dtype.kind == "f"
            and not (np.isfinite(values) & (values == values.round())).all()
        ):
            raise ValueError(
                "Unknown label type: y is continuous, but mofn is a classifier: it predicts"
                " classes, not quantities. Group the numbers into bands, or pass them as text"
            )
        return Labels(name if isinstance(name, str) and name.strip() else None, values, codes)

    def column(self) -> pa.Array:
        """The labels for Rust. Whole numbers stay numbers, so that a measurement is refused."""
        if self.values.dtype.kind in "iu":
            return pa.array(self.values).take(self.codes)
        texts = pa.array([text(value) for value in self.values], pa.string())
        return pa.DictionaryArray.from_arrays(self.codes, texts)


def _encoded(y: Any) -> tuple[NDArray[Any], pa.Array]:
    is_series = is_from("pandas", "Series", y) or is_from("polars", "Series", y)
    if not (is_series or isinstance(y, pa.Array | pa.ChunkedArray)):
        if isinstance(y, list | tuple) and np.asarray(y).dtype.kind == "U":
            y = np.asarray(y, dtype=object)
        y = column_or_1d(np.asarray(y), warn=True)
    try:
        column = cells(y, mixed_as_text=False)
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if isinstance(column, pa.ChunkedArray):
            column = column.combine_chunks()
        if pa.types.is_floating(column.type):
            column = pa.array(column.to_numpy(zero_copy_only=False), from_pandas=True)
        encoded = column.dictionary_encode()
    except UNCONVERTIBLE as error:
        raise ValueError(f"Unknown label type: y must hold labels of one type ({error})") from None
    values = encoded.dictionary.to_numpy(zero_copy_only=False)
    is_typed = isinstance(y, np.ndarray) and y.dtype.kind != "O"
    return (values.astype(y.dtype) if is_typed else values), encoded.indices


def match(model: Model, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The sorted labels among `values`, and the place there of each of the model's classes.

    A label that the model lacks, since its rows had no weight, is kept. Of labels that it reads as
    one class, such as `Yes` and `yes`, only the spelling that it prints is.
    """
    classes, texts = model.classes, [text(value) for value in values]
    chosen: dict[int, int] = {}
    unused = []
    for index, label in enumerate(texts):
        place = model.class_of(label)
        if place is None:
            unused += [] if model.is_missing(label) else [index]
        elif place not in chosen or label == classes[place]:
            chosen[place] = index
    own = values[[chosen[place] for place in sorted(chosen)] + unused]
    # Given rules may name a class that the rows lack.
    absent = [place for place in range(len(classes)) if place not in chosen]
    if absent:
        more = parsed([classes[place] for place in absent])
        if values.dtype.kind in "OSU":
            more = np.array([classes[place] for place in absent], dtype=object)
        alike = (more.dtype.kind == "O") == (values.dtype.kind in "OSU")
        if not alike:
            raise ValueError(
                f"the rules have the class {classes[absent[0]]!r}, which y cannot hold"
            )
        own = np.concatenate([own, more])
    try:
        order = np.argsort(own)
    except TypeError:
        raise ValueError("Unknown label type: y must hold labels of one type") from None
    rank = np.argsort(order)
    places = np.empty(len(classes), dtype=np.intp)
    places[sorted(chosen)] = rank[: len(chosen)]
    places[absent] = rank[len(chosen) + len(unused) :]
    return own[order], places


def parsed(classes: list[str]) -> NDArray[Any]:
    """The labels that a file's classes stand for: whole numbers or booleans if all of them are."""
    numbers = [re.fullmatch(r"(0|-?[1-9][0-9]{0,17})(\.0)?", label) for label in classes]
    truths = [{"false": False, "true": True}.get(label.lower()) for label in classes]
    if all(numbers):
        values = np.array([int(number[1]) for number in numbers if number])
    elif None not in truths:
        values = np.array(truths)
    else:
        return np.array(classes, dtype=object)
    return values if len(set(values)) == len(classes) else np.array(classes, dtype=object)
