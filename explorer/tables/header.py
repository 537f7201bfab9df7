"""Find a table's columns by name."""

from collections import Counter
from collections.abc import Iterable, Sequence

from explorer.errors import InputError
from explorer.tables import cells
from explorer.tables.columns import Column


class Header:
    """Letter case and spacing count only where two wanted names differ by no more."""

    def __init__(self, columns: Sequence[Column], wanted: Iterable[str] = ()) -> None:
        self.columns = columns
        self._wanted = Counter(map(cells.name_key, set(wanted)))
        self._by_key: dict[str, list[Column]] = {}
        for column in columns:
            self._by_key.setdefault(cells.name_key(column.name), []).append(column)

    def all_named(self, name: str) -> list[Column]:
        key = cells.name_key(name)
        alike = self._by_key.get(key, [])
        exact = [column for column in alike if cells.tidy(column.name) == cells.tidy(name)]
        return exact if exact or self._wanted[key] > 1 else alike

    def find(self, name: str) -> Column | None:
        """The column, if it is there and can be used."""
        found = self.all_named(name)
        if not found:
            return None
        if not all(map(found[0].same_cells, found[1:])):
            raise InputError(f"{len(found)} columns are named {name!r}; rename or remove all but one")
        if found[0].fault:
            raise InputError(found[0].fault)
        return found[0]

    def get(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise self.absence(name)

    def absence(self, name: str) -> InputError:
        return InputError(f"no column is named {name!r}; {self.contents()}")

    def contents(self) -> str:
        return f"the columns are {cells.listing([column.name for column in self.columns], most=40)}"
