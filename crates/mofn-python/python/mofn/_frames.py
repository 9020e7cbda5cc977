"""Frames and arrays as Arrow tables. What a column holds is worked out on the Rust side."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.utils import check_array

# What pyarrow raises for objects that have no Arrow type in common.
UNCONVERTIBLE = (pa.ArrowException, OverflowError)


def is_from(library: str, kind: str, value: object) -> bool:
    """Whether `value` is a `kind` of `library`, which need not be installed."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


@dataclass(frozen=True)
class Frame:
    """A table whose columns are converted only when they are asked for."""

    rows: int
    width: int
    names: list[str] | None
    column: Callable[[int], pa.Array | pa.ChunkedArray]
    #: The names, if they are just the numbers that pandas gives to columns, in whatever order.
    numbers: list[int] | None = None

    @staticmethod
    def of(X: Any) -> Frame:
        if is_from("pandas", "DataFrame", X):
            labels = X.columns.tolist()
            names, numbers = [str(label) for label in labels], list(range(len(labels)))
            numbered = labels if set(labels) == set(numbers) else None

            def column(place: int) -> pa.Array | pa.ChunkedArray:
                # By label is twice as quick, which counts when a few rows are predicted.
                found = X[labels[place]]
                return cells(found if found.ndim == 1 else X.iloc[:, place])

            return Frame(len(X), len(names), names, column, numbered)
        if is_from("polars", "DataFrame", X):
            return Frame(X.height, X.width, X.columns, lambda i: cells(X.to_series(i)))
        if is_from("polars", "LazyFrame", X):
            raise TypeError("X is a lazy frame; call its collect() first")
        # A single column has this method too, and then has a shape of one dimension.
        if hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", "xy")) == 2:
            table = pa.table(X)
            return Frame(table.num_rows, table.num_columns, table.column_names, table.column)
        if isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.names:
            fields = list(X.dtype.names)
            return Frame(len(X), len(fields), fields, lambda i: cells(X[fields[i]]))
        array = _matrix(X)
        return Frame(len(array), array.shape[1], None, lambda i: cells(array[:, i]))

    def named(self, name: str) -> pa.Array | pa.ChunkedArray:
        """The column called `name`."""
        if self.names is None or name not in self.names:
            raise ValueError(f"X has no column {name!r}")
        return self.column(self.names.index(name))

    def table(self, names: Sequence[str], wanted: Sequence[str] | None = None) -> pa.Table:
        """The columns under `names`: just the `wanted` ones, if each is there exactly once.

        Otherwise Rust gets them all, to match in another letter case or to name the nearest.
        """
        places: Sequence[int] = range(self.width)
        if wanted is not None:
            found = {name: place for place, name in enumerate(names)}
            if len(found) == len(names) and all(name in found for name in wanted):
                places = [found[name] for name in wanted]
        if not places:
            # A table of no columns would forget its rows.
            return pa.table([pa.nulls(self.rows)], names=[""])
        return pa.table([self.column(i) for i in places], names=[names[i] for i in places])


def _matrix(X: Any) -> Any:
    if isinstance(X, np.ma.MaskedArray) and X.ndim == 2:
        return X
    # NumPy would turn the numbers and NaN of a mixed list into text.
    mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
    return check_array(
        np.asarray(X, dtype=object) if mixed else X,
        dtype=None,
        ensure_all_finite=False,
        ensure_min_samples=0,
        ensure_min_features=0,
        input_name="X",
    )


def cells(values: Any, *, mixed_as_text: bool = True) -> pa.Array | pa.ChunkedArray:
    """One column as Arrow. Objects of several types become text, as they would in a CSV file."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if is_from("polars", "Series", values):
        if not values.dtype.is_object():
            return values.to_arrow()
        values = values.to_numpy()
    elif is_from("pandas", "Series", values):
        if isinstance(values.dtype, np.dtype):
            values = values.to_numpy()
        elif values.dtype.name.startswith("Sparse"):
            values = np.asarray(values)
        elif values.dtype.name.startswith("period"):
            values = values.dt.to_timestamp()
        elif values.dtype.name == "category" and values.cat.categories.dtype.kind == "O":
            # Arrow has no cell for categories such as the intervals of pandas.cut.
            if mixed_as_text:
                values = values.cat.rename_categories(str)
        elif values.dtype.name.startswith("interval"):
            values = values.astype("string")
    kind = values.dtype.kind
    if kind == "c":
        raise ValueError("Complex data not supported")
    if isinstance(values, np.ndarray):
        values = values.astype(_arrow_friendly(values.dtype), copy=False)
    try:
        # In floats Rust takes NaN for missing, so there is no need to search for it here.
        return pa.array(values, from_pandas=kind != "f" or not isinstance(values, np.ndarray))
    except UNCONVERTIBLE:
        if not mixed_as_text:
            raise
        return pa.array([None if _is_null(v) else str(v) for v in values], pa.large_string())


def _arrow_friendly(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind == "S":
        return np.dtype(str)
    if dtype.kind == "f" and dtype.itemsize > 8:
        return np.dtype(float)
    if dtype.kind in "mM" and np.datetime_data(dtype)[0] not in ("s", "ms", "us", "ns"):
        return np.dtype(f"{dtype.kind}8[s]")
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def _is_null(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def with_booleans(table: pa.Table, names: Sequence[str]) -> pa.Table:
    """`table` with 0 and 1 in these columns as false and true, which in Python they equal."""
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if name in names and (
            pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        ):
            numbers = column.to_numpy()
            gaps = np.isnan(numbers)
            if (gaps | (numbers == 0) | (numbers == 1)).all():
                table = table.set_column(place, name, pa.array(numbers == 1, mask=gaps))
    return table


def unused(name: str, names: Iterable[str]) -> str:
    """`name`, or one like it that is none of `names`."""
    taken = {other.strip() for other in names}
    name = name.strip()
    while name in taken:
        name += "_"
    return name


def with_column(table: pa.Table, name: str, values: Any) -> tuple[pa.Table, str]:
    """`table` with `values` as a further column, and its name, which is like `name`."""
    is_column = hasattr(values, "dtype") or isinstance(values, pa.Array | pa.ChunkedArray)
    is_index = is_from("pandas", "Index", values)
    column = cells(
        values.to_series() if is_index else values if is_column else np.array(values, object)
    )
    if len(column) != table.num_rows:
        raise ValueError(f"X has {table.num_rows} rows, but {name} has {len(column)}")
    name = unused(name, table.column_names)
    return table.append_column(name, column), name


def like(X: Any, table: pa.Table) -> Any:
    """`table` as a frame of the same library as `X`, if that is pandas or Polars."""
    if is_from("pandas", "DataFrame", X):
        return table.to_pandas().set_axis(X.index)
    if is_from("polars", "DataFrame", X):
        return sys.modules["polars"].from_arrow(table)
    return table
