"""Raw tables, and the entities that a table, a DataFrame or an array holds for a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.entities import SPELLINGS, EntityTable
from explorer.model.features import Feature, unnamed
from explorer.model.model import Model
from explorer.model.real import check_numbers
from explorer.model.switches import Switches
from explorer.tables import cells
from explorer.tables.answers import USUAL_NAMES, find_answers
from explorer.tables.binarise import binarise, settled_for, wanted_names
from explorer.tables.columns import Column, Places, not_bits
from explorer.tables.encoding import ASSUMED_NOTE
from explorer.tables.frames import array_column, frame_columns
from explorer.tables.header import Header
from explorer.tables.numbers import check_count, given_numbers
from explorer.tables.parsing import with_rows
from explorer.tables.totals import count_totals


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    has_header: bool = True
    """Without one the columns are called x1, x2, …."""
    notes: tuple[str, ...] = ()
    """What the reader passed over, which users should see."""
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    """All the sheets of its workbook."""

    @classmethod
    def of(cls, columns: Mapping[str, Any], name: str = "table") -> Self:
        """From a list or an array of values per name."""
        places = Places("row", np.arange(1, len(next(iter(columns.values()))) + 1))
        return cls(name, tuple(array_column(key, np.asarray(values), places) for key, values in columns.items()))

    @classmethod
    def of_frame(cls, frame: Any) -> Self | None:
        """From a pandas, polars or pyarrow table, with all its rows. None if it is no such thing."""
        found = frame_columns(frame)
        return None if found is None else cls("table", *found)

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return Header(self.columns).get(name)

    def with_rows(self, rows: np.ndarray) -> Self:
        unit, labels = self.columns[0].places.unit, self.columns[0].places.labels
        places = Places(unit, labels[rows])
        return replace(self, columns=tuple(with_rows(column, rows, places) for column in self.columns))

    def without_totals(self, categories: Iterable[str]) -> Self:
        """Without its closing rows of totals, and with a note of them."""
        if not len(self):
            return self
        n_data = len(self) - count_totals(self.columns, {cells.tidy(category).lower() for category in categories})
        if n_data == len(self):
            return self
        places = self.columns[0].places
        notes = [f"Passed over {places.unit} {n}, which sums up the other rows." for n in places.labels[n_data:]]
        return replace(self.with_rows(np.arange(n_data)), notes=(*self.notes, *notes))

    def entities(self, model: Model) -> EntityTable:
        if not model.takes_bits:
            return self._real_entities(model)
        header = self.header_for(model)
        try:
            made = binarise(header, model.features)
        except InputError as error:
            if ASSUMED_NOTE in self.notes:  # which may be why a name or a category is unknown
                raise InputError(f"{error}. {ASSUMED_NOTE}") from None
            raise
        answers = find_answers(header, model)
        column = next(iter(answers), "")
        return EntityTable(
            self.name,
            made.bits,
            counts=np.ones(len(made.bits), dtype=np.int64),
            classes=answers.get(column),
            raw=made.raw,
            classes_from="" if model.target and header.find(model.target.column) else column,
            notes=(*self.notes, *made.notes),
        )

    def _real_entities(self, model: Model) -> EntityTable:
        """Its `bits` hold the numbers. They are read as the raw columns of threshold rules would be."""
        table, names = self, model.feature_names
        if not self.has_header:
            check_count(len(self.columns), model)
            columns = tuple(replace(column, name=name) for column, name in zip(self.columns, names, strict=True))
            table = replace(self, columns=columns, has_header=True)
        for name in names:
            table.column(name)
        stand_in = model.classifier.switched(Switches.between(np.ones(len(names)), np.zeros(len(names))))
        rules = tuple(Feature(f"the number in {name}", name, above=0.0) for name in names)
        found = table.entities(replace(model, features=rules, classifier=stand_in))
        return replace(found, bits=check_numbers(np.column_stack([found.raw[name] for name in names])), raw={})

    def header_for(self, model: Model) -> Header:
        """The columns under the names that the model knows, with their numbers as it reads them."""
        columns = self.columns
        if not self.has_header and not self._has_raw_columns_of(model):
            if len(columns) != model.n_features:
                raise InputError(
                    f"no header names the columns, and there are {counted(len(columns), 'column')} "
                    f"for {counted(model.n_features, 'feature')}"
                )
            columns = tuple(replace(c, name=n) for c, n in zip(columns, model.feature_names, strict=True))
        return settled_for(Header(columns, wanted_names(model.features, model.target)), model.features, model.target)

    def _has_raw_columns_of(self, model: Model) -> bool:
        """Whether x1, x2, … are the columns that a model was made from, and not its features in order."""
        if len(self.columns) == model.n_features and all(column.holds_bits() for column in self.columns):
            return False
        if not model.target and not any(feature.column for feature in model.features):
            return False
        return {feature.column or feature.name for feature in model.features} <= set(self.names)

    def feature_names(self, n_features: int) -> list[str]:
        """Names for a model's features: all the columns, or else those that hold bits, but for a last of labels."""
        if not self.has_header:
            raise InputError("the table has no header to take names from")
        if len(self.columns) == n_features:
            return self.names
        names = [column.name for column in self.columns if column.holds_bits()]
        if len(names) == n_features + 1 and cells.name_key(names[-1]) in map(cells.name_key, USUAL_NAMES):
            names.pop()
        if len(names) != n_features:
            raise InputError(
                f"the model has {counted(n_features, 'feature')}, but the table has "
                f"{counted(len(self.columns), 'column')}, {len(names):,} of them with yes/no values; "
                "keep one column per feature, in the model's order"
            )
        return names


def entities_from(data: Any, model: Model) -> np.ndarray:
    """uint8, a row per entity, from one or more rows of bits, or from a DataFrame or a pandas Series."""
    return given_entities(data, model).bits


def given_entities(data: Any, model: Model) -> EntityTable:
    """As `entities_from`, with the notes on them."""
    if (table := Table.of_frame(data)) is not None:
        if not table.columns:
            raise InputError(f"there are no columns; give {SPELLINGS} for each feature")
        if table.has_header:
            return _made_from(table, model)
        data = np.column_stack([column.values for column in table.columns])
    if not model.takes_bits:
        return _given(given_numbers(data, model))
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError(f"each entity needs {counted(model.n_features, 'value')}, but rows differ") from None
    if array.ndim not in (1, 2):
        raise InputError(f"entities are one row or a table of rows, not an array of shape {array.shape}")
    array = np.atleast_2d(array)
    fits = array.shape[1] == model.n_features
    if fits and array.dtype.kind in "biuf" and not not_bits(array).any():
        return _given(np.ascontiguousarray(array == 1).view(np.uint8))
    names = [feature.name for feature in unnamed(array.shape[1])]
    sources = {feature.column or feature.name for feature in model.features}
    if not fits and sources != set(names) and not (model.target and sources <= set(names)):
        hint = "; raw columns go by name, so give those as a DataFrame" if sources != set(model.feature_names) else ""
        raise InputError(f"{counted(array.shape[1], 'value')} given for {counted(model.n_features, 'feature')}{hint}")
    places = Places("row", np.arange(len(array)))
    columns = tuple(array_column(name, values, places) for name, values in zip(names, array.T, strict=True))
    return _made_from(Table("array", columns, has_header=False), model)


def _made_from(table: Table, model: Model) -> EntityTable:
    if not model.takes_bits:
        return table.entities(model)
    made = binarise(table.header_for(model), model.features)
    return replace(_given(made.bits), raw=made.raw, notes=made.notes)


def _given(bits: np.ndarray) -> EntityTable:
    return EntityTable("given rows", bits, np.broadcast_to(1, len(bits)))
