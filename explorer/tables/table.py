"""Raw tables, and the entities that a table, a DataFrame or an array holds for a model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.entities import SPELLINGS, EntityTable
from explorer.model.model import Model
from explorer.tables import cells
from explorer.tables.binarise import Header, binarise, true_classes, wanted_names
from explorer.tables.columns import Column, Places, Points, not_bits, parse_columns


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    has_header: bool = True
    """Without one the columns are called x1, x2, …, and stand for a model's features in order."""
    notes: tuple[str, ...] = ()
    """What the reader passed over, which users should see."""

    @classmethod
    def of(cls, columns: Mapping[str, Any], name: str = "table") -> Self:
        """From a list or an array of values per name."""
        places = Places("row", np.arange(1, len(next(iter(columns.values()))) + 1))
        return cls(name, tuple(_column(key, np.asarray(values), places) for key, values in columns.items()))

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return Header(self.columns).get(name)

    def entities(self, model: Model) -> EntityTable:
        header = self._header(model)
        bits, raw = binarise(header, model.features)
        classes = None
        if model.target and (column := header.find(model.target.column)):
            classes = true_classes(column, model.target, model.classes, model.n_classes)
        return EntityTable(self.name, bits, np.ones(len(bits), dtype=np.int64), classes, raw)

    def _header(self, model: Model) -> Header:
        columns = self.columns
        if not self.has_header:
            if len(columns) != model.n_features:
                raise InputError(
                    f"no header names the columns, and there are {counted(len(columns), 'column')} "
                    f"for {counted(model.n_features, 'feature')}"
                )
            columns = tuple(replace(c, name=n) for c, n in zip(columns, model.feature_names, strict=True))
        return Header(columns, wanted_names(model.features, model.target))

    def feature_names(self, n_features: int) -> list[str]:
        """Names for a model's features: all the columns, or else just those that hold bits."""
        if not self.has_header:
            raise InputError("the table has no header to take names from")
        if len(self.columns) == n_features:
            return self.names
        names = [column.name for column in self.columns if (column.mapped(cells.bit) >= 0).all()]
        if len(names) != n_features:
            raise InputError(
                f"the model has {counted(n_features, 'feature')}, but the table has "
                f"{counted(len(self.columns), 'column')}, {len(names):,} of them with yes/no values; "
                "keep one column per feature, in the model's order"
            )
        return names


def entities_from(data: Any, model: Model) -> np.ndarray:
    """uint8, a row per entity, from one or more rows of bits, or from a pandas DataFrame or Series."""
    if hasattr(data, "iloc"):
        frame = data if data.ndim == 2 else data.to_frame().T
        if list(frame.columns) != list(range(frame.shape[1])):
            return binarise(_frame_header(frame, model), model.features)[0]
        data = frame.to_numpy()
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError(f"each entity needs {counted(model.n_features, 'value')}, but rows differ") from None
    if array.ndim not in (1, 2):
        raise InputError(f"entities are one row or a table of rows, not an array of shape {array.shape}")
    array = np.atleast_2d(array)
    if array.shape[1] != model.n_features:
        raise InputError(f"{counted(array.shape[1], 'value')} given for {counted(model.n_features, 'feature')}")
    places = Places("row", np.arange(len(array)))
    if array.dtype.kind in "biuf" and not not_bits(array).any():
        return np.ascontiguousarray(array == 1).view(np.uint8)
    columns = [_column(name, values, places) for name, values in zip(model.feature_names, array.T, strict=True)]
    return np.column_stack([column.bits() for column in columns]).view(np.uint8)


def _frame_header(frame: Any, model: Model) -> Header:
    if not frame.shape[1]:
        raise InputError(f"there are no columns; give {SPELLINGS} for each feature")
    places = Places("row", np.asarray(frame.index))
    columns = [_column(str(name), values.to_numpy(), places) for name, values in frame.items()]
    return Header(columns, wanted_names(model.features))


def _column(name: str, values: np.ndarray, places: Places) -> Column:
    if values.dtype.kind in "biuf":
        return Column(name, values.astype(np.float64, copy=False), places)
    texts = ["" if value is None else str(value) for value in values.tolist()]
    return parse_columns([name], [texts], places, Points.DECIMAL)[0]
