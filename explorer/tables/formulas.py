"""Find the formulas that no spreadsheet has calculated, which the workbook library reads as empty or as 0."""

import io
import itertools
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree

from explorer import budget
from explorer.errors import InputError

Cell = tuple[int, int]
"""A row and a column, from 0."""


def uncalculated(data: bytes, sheet: str) -> list[Cell]:
    """The binary formats have no way to leave a value out, so only .xlsx and .ods are searched."""
    if not data.startswith(b"PK"):
        return []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            if "content.xml" in book.namelist():
                return list(_in_ods(_part(book, "content.xml"), sheet))
            workbook = next(path for kind, path in _links(book, "").values() if kind.endswith("/officeDocument"))
            return list(_in_xlsx(book, workbook, sheet)) if workbook.endswith(".xml") else []
    except InputError:
        raise
    except (
        zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, ValueError, RuntimeError, EOFError,
        StopIteration,
    ) as error:  # fmt: skip
        raise InputError(f"this is not a workbook that can be read ({error})") from None


def _part(book: zipfile.ZipFile, path: str) -> bytes:
    entry = {entry.filename.lower(): entry for entry in book.infolist()}[path.lower()]
    budget.reserve(2 * entry.file_size, "the workbook")
    return book.read(entry)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.attrib.items()}


def _tags(xml: bytes, tag: str) -> Iterator[dict[str, str]]:
    """The attributes of each such element. Some writers declare no namespaces, which a strict parser refuses."""
    for match in re.finditer(rf"<(?:\w+:)?{tag}\s(?:\"[^\"]*\"|'[^']*'|[^<>\"'])*+>".encode(), xml):
        plain = re.sub(rb"(?<=[<\s])\w+:(?=\w+(?:=[\"']|\s+[\w:]+=))", b"", match[0].rstrip(b"/>"))
        yield ElementTree.fromstring(plain + b"/>").attrib


def _links(book: zipfile.ZipFile, source: str) -> dict[str, tuple[str, str]]:
    """The kind and the path of each part that `source` refers to, by its identifier."""
    folder, name = posixpath.split(source)
    links = {}
    for link in _tags(_part(book, posixpath.join(folder, "_rels", f"{name}.rels")), "Relationship"):
        links[link["Id"]] = link["Type"], posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/")
    return links


def _in_xlsx(book: zipfile.ZipFile, workbook: str, sheet: str) -> Iterator[Cell]:
    contents = _part(book, workbook)
    identifiers = {entry["name"]: entry["id"] for entry in _tags(contents, "sheet")}
    xml = _part(book, _links(book, workbook)[identifiers[sheet]][1])
    if not re.search(rb"[<:]f[\s>/]", xml):
        return
    # XlsxWriter stores 0 for every formula, and asks the spreadsheet to calculate on opening.
    zero_stands_in = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in _tags(contents, "calcPr"))
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if _local(element.tag) != "row":
            continue
        budget.tick("Checking the formulas")
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            column = _column_number(cell.get("r", "")) or column + 1
            parts = {_local(part.tag): part.text or "" for part in cell}
            is_text = cell.get("t") == "str" and "v" in parts  # a formula may well give empty text
            missing = not parts.get("v") and not is_text and "is" not in parts
            if "f" in parts and (missing or (zero_stands_in and parts.get("v") == "0")):
                yield max(row - 1, 0), column - 1
        element.clear()


def _column_number(reference: str) -> int:
    """28 for AB7."""
    number = 0
    for letter in itertools.takewhile(str.isalpha, reference.upper()):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _in_ods(xml: bytes, sheet: str) -> Iterator[Cell]:
    if b":formula=" not in xml:
        return
    row, inside = 0, False
    for event, element in ElementTree.iterparse(io.BytesIO(xml), ("start", "end")):
        tag = _local(element.tag)
        if tag == "table" and event == "start":
            row, inside = 0, _attributes(element).get("name") == sheet
        elif tag == "table-row" and event == "end":
            budget.tick("Checking the formulas")
            column = 0
            for cell in map(_attributes, element):
                if inside and "formula" in cell and "value-type" not in cell:
                    yield row, column
                column += int(cell.get("number-columns-repeated", 1))
            row += int(_attributes(element).get("number-rows-repeated", 1))
            element.clear()
