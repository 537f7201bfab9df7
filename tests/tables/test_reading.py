import csv
import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from xml.sax.saxutils import escape

import numpy as np
import pytest

from explorer import Explainer, budget
from explorer.errors import ExplorerError, InputError, LimitError
from explorer.export.spreadsheet import write_scores
from explorer.model.features import Feature, Target
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.tables.reading import read_entities, read_feature_names, read_table
from explorer.training.plan import propose
from explorer.training.trainer import Settings, train

MODEL = Model(
    "homes",
    Network.random((4, 1)),
    (
        Feature("NEAR BAY", "place", equals="NEAR BAY"),
        Feature("Inländ", "place", equals="Inländ"),
        Feature("large", "floor_area", above=1000.25, or_empty=True),
        Feature("garden"),
    ),
    target=Target("price", 2.0),
)
PLAIN = Model.of(Network.random((3, 1)))
HEADER = ["floor_area", "place", "garden", "price"]
ROWS = [[1200.5, "NEAR BAY", "yes", 1.234], [-80.0, "Inländ", "no", 3.5], ["", "Inländ", "yes", ""]]
BITS = [
    [place == "NEAR BAY", place == "Inländ", (area or 0) > 1000.25, garden == "yes"] for area, place, garden, _ in ROWS
]


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    """The least workbook that readers accept."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else "<c/>"
        return f"<c><v>{value}</v></c>"

    def links(kind, targets):
        kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        items = [f'<Relationship Id="{key}" Type="{kind}" Target="{to}"/>' for key, to in targets.items()]
        return f"<Relationships>{''.join(items)}</Relationships>"

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as book:
        book.writestr("_rels/.rels", links("officeDocument", {"book": "xl/workbook.xml"}))
        listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        book.writestr("xl/workbook.xml", f"<workbook><sheets>{listed}</sheets></workbook>")
        book.writestr("xl/_rels/workbook.xml.rels", links("worksheet", {n: f"worksheets/{n}.xml" for n in sheets}))
        for name, rows in sheets.items():
            body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{body}</sheetData></worksheet>")
    return data.getvalue()


GERMAN = as_csv(delimiter=";").replace(".", ",")
ORDINARY = {
    "clean": as_csv(),
    "tabs": as_csv(delimiter="\t"),
    "semicolons": as_csv(delimiter=";"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\xa0200"),
    "thousands commas": as_csv().replace("1200.5", '"1,200.5"'),
    "mark and CRLF": "\ufeff" + as_csv(lineterminator="\r\n"),
    "UTF-16": as_csv(delimiter="\t").encode("utf-16"),
    "Windows-1252": as_csv().encode("cp1252"),
    "dollars": as_csv().replace("1200.5", '"$1,200.50"').replace("-80.0", "($80.00)"),
    "euros": GERMAN.replace("1200,5", "1.200,50 €").replace("-80,0", "-80,00 €").encode("cp1252"),
    "Y and N": as_csv().replace("yes", "Y").replace(",no", ",N"),
    "source line": as_csv() + "Source: the census, 1990\n",
    "padded notes": as_csv([HEADER, *ROWS, [], ["Prices are those of 1990", "", "", ""], ["Ann", "", "", ""]]),
    "total": as_csv([HEADER, *ROWS, [1120.5, "Total", "", 4.734]]),
    "total and source": as_csv([HEADER, *ROWS, ["Total", "", "", 4.734], ["Source: the census"]]),
    "aligned": '  floor_area  place garden price\n1200.5 "NEAR BAY" yes  1.234 \n-80 Inländ no 3.5\nNA Inländ yes NA\n',
    "quotes": as_csv(quoting=csv.QUOTE_ALL),
    "spaces": as_csv().replace(",", " , "),
    "empty rows": as_csv([[], HEADER, [" "], *ROWS, [""] * 4]),
    "title": as_csv([["Homes, 1990; a sample"], ["Exported", "today"], [], HEADER, *ROWS]),
    "padded title": as_csv([["Homes", "", "", ""], HEADER, *ROWS], delimiter=";"),
    "separator line": "sep=;\n" + GERMAN,
    "trailing separators": as_csv().replace("\n", ",\n"),
    "names as words": as_csv([["Floor Area", " PLACE", "Garden ", "Price"], *ROWS]),
    "column order": as_csv(row[::-1] for row in (HEADER, *ROWS)),
    "index column": as_csv([[i or "", *row] for i, row in enumerate((HEADER, *ROWS))]),
    "long remark": as_csv([[*HEADER, "note"], *([*row, "one,\ntwo"] for row in ROWS)]),
    "other spellings": as_csv().replace("NEAR BAY", "near\xa0bay").replace("ä", "a\u0308").replace("-", "−"),
    "NA": as_csv([[cell or "NA" for cell in row] for row in (HEADER, *ROWS)]),
    "workbook": as_xlsx(homes=[HEADER, *ROWS]),
    "workbook with title": as_xlsx(blank=[], homes=[["Homes"], [], *(["", *r] for r in (HEADER, *ROWS))]),
}


@pytest.mark.parametrize("way", ORDINARY)
def test_ordinary_ways_of_saving_give_the_same_entities(save, way):
    path = save(ORDINARY[way])
    entities = read_entities(path, MODEL)
    assert entities.bits.tolist() == BITS
    assert entities.classes.tolist() == [0, 1, -1]
    assert entities.counts.tolist() == [1] * len(ROWS)
    np.testing.assert_array_equal(entities.raw["floor_area"], [row[0] or np.nan for row in ROWS])
    np.testing.assert_array_equal(read_table(path).column("price").values, [r[3] or np.nan for r in ROWS])


def test_the_sheet_with_the_models_columns_is_read(save):
    path = save(as_xlsx(about=[["Homes"], ["A sample"]], homes=[HEADER, *ROWS]))
    assert read_entities(path, MODEL).bits.tolist() == BITS


@pytest.mark.parametrize(
    "text",
    [
        "1,0,1\n0,0,1\n",
        "+1;-1;+1\n-1;-1;+1",
        "Yes\tNo\tTRUE\nfalse\t0\t1.0\n",
        "1.0e+00 0.0e+00 1.0e+00\n0.0e+00 0.0e+00 1.0e+00\n",
        "My entities\n\n1,0,1\n0,0,1\n",
        "0,1,2\n1,0,1\n0,0,1\n",
        ",0,1,2\n0,1,0,1\n1,0,0,1\n",
        "X3,other,x1,x2\n1,a,1,0\n1,b,0,0\n",
    ],
)
def test_tables_of_bits_keep_every_row(save, text):
    assert read_entities(save(text), PLAIN).bits.tolist() == [[1, 0, 1], [0, 0, 1]]


@pytest.mark.parametrize(
    ("content", "model", "message"),
    [
        ("", PLAIN, "the file is empty"),
        ("\n,,\n", PLAIN, "the table is empty"),
        ("x1,x2,x3\n", PLAIN, "the table is empty"),
        ("1,0\n", PLAIN, "2 columns for 3 features"),
        ("1,,\n1,0,1\n", PLAIN, "line 1, column 'x2': NaN or an empty cell"),
        ("1,0,1\n1,0\n", PLAIN, "line 2: 2 cells where line 1 has 3"),
        ("1,0\n1,0,1\n1,0,1\n", PLAIN, "line 2: 3 cells where line 1 has 2"),
        ("1,x,y\n1,0,1\n", PLAIN, "no column is named 'x1'"),
        ("x1,x2,x3\n\n1,2,1\n", PLAIN, "line 3, column 'x2': '2' is not 0/1"),
        ("x1,x2,x3,x2\n1,0,1,1\n", PLAIN, "2 columns are named 'x2'"),
        ('x1,x2,x3,note\n1,0,1,"a\n1,1,1,b\n', PLAIN, "line 2: a quotation mark"),
        ('x1,x2,x3,note\n1,0,1,"a\n1,1,1,b', PLAIN, "line 2: a quotation mark"),
        (as_csv().replace("NEAR BAY", "ISLAND"), MODEL, "line 2, column 'place': 'ISLAND' is none of"),
        (as_csv().replace("-80.0", "small"), MODEL, "line 3, column 'floor_area': 'small' is not"),
        (as_csv().replace("-80.0", '"8,5"'), MODEL, "another decimal mark"),
        (as_csv().replace("floor_area", "area"), MODEL, "'large' or 'floor_area'"),
        (b"a,b\n\x81\x8d,1\n", MODEL, "not text in UTF-8"),
        (as_xlsx(homes=[[], HEADER, [1, "moon", 1, 1]]), MODEL, "row 3, column 'place'"),
        (b"PK not a workbook", MODEL, "not a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_the_file_the_place_and_the_cause(save, content, model, message):
    path = save(content)
    with pytest.raises(InputError) as error:
        read_entities(path, model)
    assert str(error.value).startswith(str(path))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("a,b\n1.234,7\n", 1.234),
        ("a;b\n1.234;7,5\n", 1234),
        ("a;b\n1.234;7.5\n", 1.234),
        ("a;b\n1,234;7,5\n", 1.234),
        ('a,b\n"1,234",7.5\n', 1234),
        ('a,b\n1.234,"7,5"\n', 1234),
        ("a;b\n1.234;7\n", None),
        ('a,b\n"1,234",7\n', None),
        ("a;b;c\n1,234;7,5;7.5\n", None),
        (as_xlsx(s=[["a", "b"], [1.234, "7,5"]]), 1.234),
        (as_xlsx(s=[["a", "b"], ["1.234", "7,5"]]), 1234),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_number_is_settled_by_the_other_columns_or_refused(save, content, value):
    column = read_table(save(content)).column("a")
    if value is None:
        with pytest.raises(InputError, match=r"line 2, column 'a': .* could be"):
            column.numbers()
    else:
        assert column.numbers().tolist() == [value]


def test_rows_far_down_keep_their_order_and_line_numbers(save):
    bits = np.random.default_rng(0).integers(2, size=(3000, 3))
    text = as_csv([PLAIN.feature_names, *bits.tolist()])
    np.testing.assert_array_equal(read_entities(save(text), PLAIN).bits, bits)
    with pytest.raises(InputError, match=f"line {len(bits) + 3}, column 'x3'"):
        read_entities(save(text + "\n1,1,maybe\n"), PLAIN)
    with budget.within(budget.Budget(memory=10_000)), pytest.raises(LimitError):
        read_table(save(text))


def test_an_unknown_category_is_none_of_a_group_that_allows_it(save):
    model = replace(MODEL, features=(replace(MODEL.features[0], or_none=True), *MODEL.features[1:]))
    assert not read_entities(save(as_csv().replace("NEAR BAY", "ISLAND")), model).bits[0, :2].any()


def test_features_take_their_names_from_a_header(save):
    assert read_feature_names(save(as_csv()), len(HEADER)) == HEADER
    assert read_feature_names(save("who,a,b\nAnn,1,0\n"), 2) == ["a", "b"]
    assert read_feature_names(save("a,b,Prediction\n1,0,1\n"), 2) == ["a", "b"]
    assert read_feature_names(save("a,b\n"), 2) == ["a", "b"]
    with pytest.raises(InputError, match="3 features, but the table has 4 columns"):
        read_feature_names(save(as_csv()), 3)
    with pytest.raises(InputError, match="no header"):
        read_feature_names(save("1,0\n"), 2)


PIECES = [
    *(bytes([b]) for b in b',;\t"\n\r .-\0\xff01e'),
    b"NA",
    b"inf",
    b"1e999",
    b"1e308",
    b"yes",
    b"price",
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("way", ["clean", "thousands points", "title", "index column", "workbook"])
def test_damaged_tables_give_only_our_own_errors(save, way):
    rng = np.random.default_rng(0)
    original = save(ORDINARY[way]).read_bytes()
    if way != "workbook":
        original += b"".join(original.splitlines(keepends=True)[-3:])
    for _ in range(120):
        data = bytearray(original)
        for _ in range(rng.integers(1, 5)):
            start = rng.integers(len(data) + 1)
            data[start : start + rng.choice([0, 1, 1, 5, 60])] = PIECES[rng.integers(len(PIECES))]
        path = save(bytes(data))
        with suppress(ExplorerError):
            read_entities(path, MODEL)
        with suppress(ExplorerError):
            table = read_table(path)
            train(table, propose(table, table.names[-1]), Settings(hidden=(), epochs=1))


@pytest.mark.parametrize("rows", [[[1, 0, 1]], [[1, 0, 1], [0, 0, 1]]])
def test_exported_scores_read_back_as_their_entities(tmp_path, rows):
    model = replace(PLAIN, features=tuple(map(Feature, ["=1+1", "a|b", "-x"])))
    write_scores(tmp_path / "scores.csv", Explainer(model)(rows))
    assert read_entities(tmp_path / "scores.csv", model).bits.tolist() == rows


@pytest.mark.parametrize(
    ("text", "names"),
    [("a|b,c,d", ["a|b", "c", "d"]), ("a|b|c", ["a", "b", "c"]), ("a|b|c\n1,5|2,5|0,5", ["a", "b", "c"])],
)
def test_a_bar_separates_only_where_it_does_better_than_a_comma(tmp_path, text, names):
    (tmp_path / "names.csv").write_text(text, encoding="utf-8")
    assert read_feature_names(tmp_path / "names.csv", 3) == names
