"""The sheets of a workbook."""

import io
from collections.abc import Iterator, Sequence

from explorer import budget
from explorer.errors import InputError
from explorer.tables import cells, formulas
from explorer.tables.columns import Points
from explorer.tables.rows import Row, Sheet


def read_sheets(data: bytes, chosen: str | None) -> Iterator[Sheet]:
    """The chosen sheet, or else each visible one."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = tuple(s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible)
        for name in visible if chosen is None else [_sheet_named(chosen, book.sheet_names)]:
            budget.tick("Reading the workbook")
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            gaps = formulas.uncalculated(data, name)
            corners = [sheet.end or (0, 0), *gaps]
            height, width = max(row for row, _ in corners) + 1, max(column for _, column in corners) + 1
            budget.reserve(80 * height * width, f"the sheet {name!r}")
            values: list[list] = sheet.to_python(skip_empty_area=False)
            if gaps:
                values += [[] for _ in range(height - len(values))]
                values = [row + [""] * (width - len(row)) for row in values]
            for row, column in gaps:
                values[row][column] = cells.UNCALCULATED
            yield Sheet(_rows(values), Points.UNKNOWN, "row", name, visible)
    except calamine.CalamineError as error:
        raise InputError(f"this is not a workbook that can be read ({error})") from None


def _sheet_named(wanted: str, names: list[str]) -> str:
    if wanted in names:
        return wanted
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    raise InputError(f"no sheet is named {wanted!r}; the sheets are {cells.listing(names)}")


def _rows(values: Sequence[Sequence[object]]) -> Iterator[Row]:
    for number, row in enumerate(values, start=1):
        if number % 4096 == 0:
            budget.tick("Reading rows", number / len(values))
        yield number, [_number_text(value) if type(value) is float else str(value) for value in row]


def _number_text(value: float) -> str:
    text = repr(value).removesuffix(".0")
    return text + cells.STORED if "." in text else text
