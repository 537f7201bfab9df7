"""The columns of tables that are already in Python: pandas, polars and pyarrow ones, and arrays."""

from dataclasses import replace
from typing import Any

import numpy as np

from explorer.model.features import unnamed
from explorer.tables.columns import Column, Places, Points
from explorer.tables.parsing import parse_column
from explorer.tables.texts import Texts


def frame_columns(data: Any) -> tuple[tuple[Column, ...], bool] | None:
    """A DataFrame's columns and whether they have names, or None for anything else.

    Columns that their library merely numbered are x1, x2, …, as in a file without a header.
    """
    if hasattr(data, "iloc"):
        frame = data if data.ndim == 2 else data.to_frame().T
        columns, is_numbered = _of_pandas(frame), [name == i for i, name in enumerate(frame.columns)]
    elif hasattr(type(data), "columns"):
        columns = _of_others(data)
        is_numbered = [column.name == f"column_{i}" for i, column in enumerate(columns)]
    else:
        return None
    if not all(is_numbered):
        return tuple(columns), True
    return tuple(replace(c, name=f.name) for c, f in zip(columns, unnamed(len(columns)), strict=True)), False


def array_column(name: str, values: np.ndarray, places: Places, nominal: bool = False) -> Column:
    if values.dtype.kind in "biuf":
        return Column(name, values.astype(np.float64, copy=False), places, nominal=nominal)
    if values.dtype.kind == "M":
        values = np.where(np.isnat(values), "", values.astype("datetime64[s]").astype(str))
    texts = Texts.of(["" if value is None else str(value) for value in values.tolist()])
    return parse_column(name, texts, places, Points.DECIMAL, nominal)


def _of_pandas(frame: Any) -> list[Column]:
    """narwhals would refuse a repeated name, which matters only if its column is used."""
    places, columns = Places("row", np.asarray(frame.index)), []
    for name, series in frame.items():
        values = series.to_numpy()
        if values.dtype == object:
            values = np.where(series.isna(), np.array(None), values)
        columns.append(array_column(str(name), values, places, series.dtype.name == "category"))
    return columns


def _of_others(data: Any) -> list[Column]:
    import narwhals

    if hasattr(data, "column_names"):  # any of pyarrow's kinds of table
        data = narwhals.from_arrow(data, backend="pyarrow")
    frame = narwhals.from_native(data).lazy().collect()
    places, columns = Places("row", np.arange(len(frame))), []
    for series in frame.iter_columns():
        values = series.to_numpy() if series.dtype.is_numeric() else np.fromiter(series.to_list(), dtype=object)
        nominal = series.dtype in (narwhals.Categorical, narwhals.Enum)
        columns.append(array_column(series.name, values, places, nominal))
    return columns
