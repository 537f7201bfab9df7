"""Tables without a header, ARFF, dates, sheets, and columns of classes to compare with."""

import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import explorer
from explorer import budget
from explorer.errors import ExplorerError, InputError
from explorer.formats import json_model, json_text
from explorer.model.features import Feature
from explorer.tables.reading import read_entities, read_table
from explorer.tables.source import TableFile
from explorer.tables.table import Table, entities_from
from explorer.training.plan import propose
from explorer.training.recipe import plan_for
from explorer.training.rules import Kind
from tests.tables.test_misreads import FILES, INCOME, edited, model_of, run
from tests.tables.test_reading import as_xlsx

ARFF = """% A comment, with 'a quote
@RELATION homes
@attribute 'floor area' REAL
@attribute grade {1, 2,3}
@attribute place {'NEAR BAY', "it's, 5%", inland}  % another
@attribute built date "yyyy-MM-dd"
@DATA
1.234, 2, 'NEAR BAY', 2001-02-03
?,1,'it\\'s, 5%',?

{0 7, 2 inland, 3 1999-12-31}
"""


def texts(table):
    return {column.name: [column.text(row) for row in range(len(table))] for column in table.columns}


def test_arff_is_read_with_its_declarations(save):
    table = read_table(save(ARFF))
    assert texts(table) == {
        "floor area": ["1.234", "", "7"],
        "grade": ["2", "1", "1"],
        "place": ["NEAR BAY", "it's, 5%", "inland"],
        "built": ["2001-02-03", "", "1999-12-31"],
    }
    plan = propose(table, "place")
    assert (plan.rule("grade").kind, plan.rule("floor area").threshold) == (Kind.CATEGORIES, 4.117)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.234, 2", "1.234, 4", "line 8: '4' is none of the categories of 'grade'"),
        ("1.234, 2", "2", "line 8: 3 values for 4 attributes"),
        ("2001-02-03", "2001-02-03, {5}", "line 8: the row has a weight"),
        ("2, 'NEAR BAY'", "2, 'NEAR BAY", "line 8: a quotation mark"),
        ("{0 7", "{9 7", "line 11: .* not an index below 4"),
        ("REAL", "relational", "line 3: 'floor area' has the type 'relational'"),
        ("@DATA", "", "line 8: .* is not '@attribute"),
    ],
)
def test_a_fault_in_arff_is_named_with_its_line(save, old, new, message):
    with pytest.raises(InputError, match=message):
        read_table(save(ARFF.replace(old, new)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b\n1,5 x\n2,5 y\n", {"a": ["1,5", "2,5"], "b": ["x", "y"]}),
        (" a\t b\n 1   x \n2  y\n", None),
        ("full name,age\nAnn Lee,3\nBob Ray,4\n", {"full name": ["Ann Lee", "Bob Ray"], "age": ["3", "4"]}),
        ("full name\nAnn Lee\nBob Ray\n", {"full name": ["Ann Lee", "Bob Ray"]}),
    ],
)
def test_spaces_separate_only_where_nothing_else_does(save, text, expected):
    assert texts(read_table(save(text), ["full name"])) == (expected or {"a": ["1", "2"], "b": ["x", "y"]})


@pytest.mark.parametrize(
    "text",
    ["A11,6,A34,good\nA12,48,A32,bad\nA11,12,A33,good\n", "p,x,s,good\ne,x,y,bad\np,b,s,good\n", "y,n,y,y\n" * 3],
)
def test_a_first_row_that_is_plainly_data_is_never_taken_for_names(save, text):
    for expected in ([], ["x4"], ["good"]):
        table = read_table(save(text), expected)
        assert (table.names, len(table)) == (["x1", "x2", "x3", "x4"], 3)
    with pytest.raises(InputError, match="the first row is data"):
        propose(table, "good")


def test_the_user_can_say_whether_there_is_a_header(save):
    path = save("ant,red\nbee,blue\n")
    assert read_table(path).names == ["ant", "red"]
    assert texts(read_table(TableFile(path, header=False))) == {"x1": ["ant", "bee"], "x2": ["red", "blue"]}
    path = save("2019,2020\n5,6\n")
    assert read_table(TableFile(path, header=True)).names == read_table(path, ["2020"]).names == ["2019", "2020"]
    assert read_table(save("a,y,n\n5,y,n\n6,n,n\n")).names == ["a", "y", "n"]


def test_no_header_holds_for_every_table_of_a_command(save, tmp_path):
    path, model = save("odd,rare,no\n" + "red,big,yes\nblue,low,no\nblue,big,no\n" * 4), tmp_path / "m.json"
    trained = json.loads(run("train", path, "--no-header", "--target", "x3", "-o", model, "--json").stdout)
    assert trained["train_rows"] + trained["test_rows"] == 13
    for option in ("--background", "--marginals"):
        result = run("explain", model, "--entities", path, option, path, "--no-header", "--json")
        assert len(json.loads(result.stdout)["values"]) == 13


def test_raw_numbers_without_a_header_go_to_the_columns_x1_x2():
    model = model_of(Feature("a", "x1", at_least=127.5), Feature("b", "x2", above=0), Feature("c", "x2", at_least=0))
    assert entities_from([[255, 0], [0, -3]], model).tolist() == [[1, 0, 1], [0, 0, 0]]
    assert entities_from([[1, 0, 1]], model).tolist() == [[1, 0, 1]]


def test_a_repeated_name_matters_only_if_its_column_is_used(save):
    table = read_table(
        save("id,a,id,note,note,a,y\n" + "".join(f"{k},{k % 2},{k + 9},x,{k % 3},{k % 2},{k // 4}\n" for k in range(8)))
    )
    with pytest.raises(InputError, match="2 columns are named 'note'"):
        propose(table, "y").check()
    plan = plan_for(table, "y", leave_out=["note"])
    plan.check()
    assert table.entities(model_of(*plan.features())).bits[:, 0].tolist() == [0, 1] * 4


DAYS = pd.date_range("2024-01-01", periods=30)


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%m/%d/%Y %I:%M %p", None],
)
def test_dates_are_ordered(form):
    table = Table.of_frame(pd.DataFrame({"day": DAYS.strftime(form) if form else DAYS, "y": [0, 1] * 15}))
    model = model_of(*propose(table, "y").features())
    text = json_model.to_text(model)
    assert json.loads(text)["features"] == [{"name": "day > 2024-01-15", "column": "day", "above": "2024-01-15"}]
    model = json_model.from_document(json_text.parse(text.encode()), "test")
    assert table.entities(model).bits[:, 0].tolist() == [0] * 15 + [1] * 15
    assert plan_for(table, "y", above={"day": "2024-01-20"}).features()[0].name == "day > 2024-01-20"
    assert table.entities(model_of(*plan_for(table, "y", bins=3).features())).bits.sum(axis=0).tolist() == [10] * 3


def test_an_empty_date_is_before_no_date_and_after_none():
    table = Table.of({"day": ["2024-01-01", "", "2024-03-01 09:30:00"], "y": [0, 0, 1]})
    entities = table.entities(model_of(*propose(table, "y").features()))
    assert entities.bits[:, 0].tolist() == [0, 0, 1]
    assert entities.raw["day"].tolist() == ["2024-01-01", "", "2024-03-01 09:30:00"]


def test_a_date_that_reads_two_ways_is_not_guessed():
    table = Table.of({"day": ["01/02/2024", "03/04/2024"], "a": [0, 1], "y": [0, 1]})
    assert "could be 2024-02-01 or 2024-01-02" in propose(table, "y").rule("day").describe()
    with pytest.raises(InputError, match="row 1, column 'day': '01/02/2024' could be"):
        table.entities(model_of(Feature("late", "day", above=0, is_date=True)))


def test_a_run_of_years_is_no_identifier():
    assert propose(Table.of({"season": range(1990, 2020), "y": [0, 1] * 15}), "y").features() == (
        Feature("season > 2004", "season", above=2004),
    )


def test_a_sheet_can_be_chosen(save):
    path = save(as_xlsx(old=[["income"], [1]], New=[["income"], [3000], [5]]))
    for option, labels in (([], [0]), (["--sheet", "new"], [1, 0])):
        result = run("predict", FILES / "income.json", "--entities", path, *option, "--json")
        assert json.loads(result.stdout)["labels"] == labels
    with pytest.raises(InputError, match="no sheet is named 'other'; the sheets are 'old', 'New'"):
        read_entities(explorer.TableFile(path, sheet="other"), INCOME)


def test_predict_counts_the_rows_that_match_a_column_of_classes(save):
    path = save("income,label,Predicted,class,mine\n3000,1,1,a,no\n10,1,0,b,no\n20,,0,c,no\n")

    def matches(*more):
        result = run("predict", FILES / "income.json", "--entities", path, *more, "--json")
        return [tuple(entry.values()) for entry in json.loads(result.stdout)["matches"]]

    assert matches() == [("label", 1, 2), ("Predicted", 3, 3)]
    assert matches("--target", "mine") == [("mine", 2, 3)]
    assert "'label' in 1 of 2 rows" in run("predict", FILES / "income.json", "--entities", path).stdout


PIECES = [
    *(bytes([byte]) for byte in b",;\t\"'\n \\%{}@?-/$()\0\xff"),
    *(
        b"Total",
        b"Average",
        b"1e999",
        b"1e308",
        b"9999-12-31",
        b"0001-01-01T00:00+05",
        b"Source: x",
        b"1,234",
        b"9" * 12,
    ),
]
SAMPLES = {
    "arff": ARFF.encode(),
    "spaces": b'income day place\n1,5 13/01/2024 "a b"\n$2 14/01/2024 c\n3 15/01/2024 c\n6,5 NA Total\n',
    "dates": "income;day;y\n5 %;2024-01-02;a\n7 %;2024-03-04 10:00;b\n12 %;;Total\n\nSource: x\n".encode("utf-16"),
    "formula": (FILES / "formula.xlsx").read_bytes(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SAMPLES)
def test_damaged_files_give_only_refusals_within_the_budget(save, kind):
    rng = np.random.default_rng(0)
    inside = [b'r="B2"', b'r="2"', b"<f>", b"<v />", b"sheet1", b"rId1", b'name="Sheet"', b"</row>", b"Target", b"B2"]
    for _ in range(200):
        data = SAMPLES[kind]
        for _ in range(rng.integers(1, 4)):
            piece, start = PIECES[rng.integers(len(PIECES))], rng.integers(len(data) + 1)
            if kind == "formula":
                old = inside[rng.integers(len(inside))]
                data = edited(data, old, old[: start % len(old)] + piece + old[start % len(old) + 1 :])
            else:
                data = data[:start] + piece + data[start + rng.choice([0, 1, 2, 8]) :]
        with budget.within(budget.Budget(memory=2**26)), suppress(ExplorerError):
            table = read_table(save(data))
            plan = plan_for(table, table.names[-1], bins=3)
            plan.check()
            assert len(table.entities(model_of(*plan.features()))) == len(table)
