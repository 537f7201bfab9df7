"""Apply a model's rules to the columns of a table."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.features import Feature, Target, one_hot_groups, unnamed
from explorer.tables import cells
from explorer.tables.columns import Column


class Header:
    """Finds columns by name. Letter case and spacing count only where two wanted names differ by no more."""

    def __init__(self, columns: Sequence[Column], wanted: Iterable[str] = ()) -> None:
        self.columns = columns
        self._wanted = Counter(map(cells.name_key, set(wanted)))
        self._by_key: dict[str, list[Column]] = {}
        for column in columns:
            self._by_key.setdefault(cells.name_key(column.name), []).append(column)

    def find(self, name: str) -> Column | None:
        key = cells.name_key(name)
        alike = self._by_key.get(key, [])
        found = [column for column in alike if cells.tidy(column.name) == cells.tidy(name)]
        if not found and self._wanted[key] < 2:
            found = alike
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name!r}; rename or remove all but one")
        return found[0] if found else None

    def get(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise InputError(f"no column is named {name!r}; {self.contents()}")

    def contents(self) -> str:
        return f"the columns are {cells.listing([column.name for column in self.columns])}"


def wanted_names(features: Sequence[Feature], target: Target | None = None) -> list[str]:
    """Every column name that means something to a model."""
    names = [name for feature in features for name in (feature.name, feature.column) if name is not None]
    return [*names, target.column] if target else names


def binarise(header: Header, features: Sequence[Feature]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """A row of bits per row of the table, and the raw columns that went into them."""
    n_rows = len(header.columns[0].values)
    budget.reserve(2 * n_rows * len(features), f"{n_rows:,} rows of {len(features):,} features")
    sources = [_source(header, feature) for feature in features]
    if missing := [feature for feature, (column, _) in zip(features, sources, strict=True) if not column]:
        raise InputError(_absence(header, missing, features))
    bits = np.empty((len(features), n_rows), dtype=np.uint8)
    raw: dict[str, np.ndarray] = {}
    categories: dict[str, np.ndarray] = {}
    for i, (feature, (column, is_raw)) in enumerate(zip(features, sources, strict=True)):
        budget.tick("Making features", i / len(features))
        assert column
        if feature.column is None or not is_raw:
            bits[i] = column.bits()
            continue
        raw[feature.column] = column.values
        if feature.is_numeric:
            bits[i] = feature.holds(column.numbers())
            continue
        if feature.column not in categories:
            categories[feature.column] = _categories(column, feature.column, features)
        bits[i] = categories[feature.column] == i
    return np.ascontiguousarray(bits.T), raw


def _source(header: Header, feature: Feature) -> tuple[Column | None, bool]:
    """The feature's own column, or failing that the raw one, and whether it is the raw one."""
    own = header.find(feature.name)
    if feature.column is None or (own and feature.name != feature.column):
        return own, False
    if own and cells.bit(feature.equals or "") is None:
        # One name for both, as in 'sex' for sex = 'female': the values tell which is meant.
        return own, bool((own.mapped(cells.bit) < 0).any())
    return header.find(feature.column), True


def _absence(header: Header, missing: Sequence[Feature], features: Sequence[Feature]) -> str:
    first = missing[0]
    message = f"no column is named {first.name!r}"
    if first.column not in (None, first.name):
        message += f" or {first.column!r}, from which that feature is made"
    if len(missing) > 1:
        message += f" ({counted(len(missing), 'feature')} of {len(features):,} are missing)"
    message += f"; {header.contents()}"
    if tuple(missing) == unnamed(len(features)):
        message += ". The model's features have no names: name them, or give the values without a header"
    return message


def _categories(column: Column, name: str, features: Sequence[Feature]) -> np.ndarray:
    """For each row, the index of the feature that its category turns on, or -1."""
    members = {f.equals: i for i, f in enumerate(features) if f.column == name and f.equals is not None}
    found = column.mapped(_lookup(members))
    if any(group.column == name and not group.or_none for group in one_hot_groups(features)):
        column.refuse(found < 0, f"is none of the model's categories: {cells.listing(list(members))}")
    return found


def _lookup(meanings: dict[str, int]) -> Callable[[str], int | None]:
    loose = {cells.category_key(word): meaning for word, meaning in meanings.items()}
    return lambda word: meanings.get(word, loose.get(cells.category_key(word)))


def true_classes(column: Column, target: Target, names: Sequence[str], n_classes: int) -> np.ndarray:
    """Each row's class, or -1 where its cell is empty or names no class."""
    if target.above is not None:
        if not column.is_numeric and not column.doubt:
            return column.mapped(_lookup({name: k for k, name in enumerate(names)}))
        values = column.numbers()
        return np.where(np.isnan(values), -1, values > target.above).astype(np.int64)
    if n_classes == 2 and [cells.bit(name) for name in names] == [0, 1]:
        return column.mapped(cells.bit)
    named = column.mapped(_lookup({name: k for k, name in enumerate(names)}))
    if (named >= 0).any() or any(map(cells.resembles_number, names)):
        return named
    return column.mapped(cells.bit if n_classes == 2 else _lookup({str(k): k for k in range(n_classes)}))
