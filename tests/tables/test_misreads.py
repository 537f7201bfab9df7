"""Tables that were once read as something else, each with its right result."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import explorer
from explorer import budget
from explorer.cli import program
from explorer.errors import InputError, TableNote
from explorer.export.spreadsheet import write_scores
from explorer.model.entities import all_entities
from explorer.model.features import Feature
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.tables import cells
from explorer.tables.reading import read_entities, read_table
from explorer.tables.table import Table
from explorer.training.plan import propose
from explorer.training.recipe import plan_for
from tests.tables.test_reading import as_xlsx

FILES = Path(__file__).parents[1] / "fixtures" / "tables"
INCOME = explorer.load(FILES / "income.json")


def run(*arguments):
    return CliRunner().invoke(program, list(map(str, arguments)))


def model_of(*features):
    return Model("test", Network.random((len(features), 1)), features)


def categories_of(*words, or_none=False):
    return model_of(*(Feature(f"is {word}", "c", equals=word, or_none=or_none) for word in words))


@pytest.mark.parametrize(
    ("name", "labels", "note"),
    [
        ("total_entities.csv", [0, 0], "line 4"),
        ("empty_number.csv", [0, 0, 1], "2 empty cells in 'income'"),
        ("cp1252.csv", [1], "Windows-1252 was assumed"),
        ("utf16.txt", [1], ""),
        ("currency.csv", [1], ""),
    ],
)
def test_these_are_read(name, labels, note):
    result = run("predict", FILES / "income.json", "--entities", FILES / name, "--json")
    assert json.loads(result.stdout) == {"labels": labels}
    assert note in result.stderr if note else not result.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("marks_us.csv", "line 2, column 'income': '3,000' could be 3000 or 3"),
        ("marks_de.csv", "line 2, column 'income': '3.000' could be 3 or 3000"),
        ("stray_quote.csv", "line 2: a quotation mark"),
        ("formula.xlsx", "row 2, column 'income': its formula has no stored value"),
    ],
)
def test_these_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        read_entities(FILES / name, INCOME)


def test_a_total_does_not_move_the_thresholds():
    table = read_table(FILES / "train_total_row.csv")
    plan = propose(table, "price")
    assert [plan.rule(name).threshold_text for name in ("age", "income", "price")] == ["44.92", "2811", "9033"]
    assert "line 202" in table.notes[0]


@pytest.mark.parametrize(
    ("rows", "incomes"),
    [
        ("A,10\nB,25\nGrand Total,35", [10, 25]),
        ("A,10\nB,25\nSum:,35", [10, 25]),
        ("A,10\nB,25\nTotal,35\nAverage,17.5", [10, 25]),
        ("A,1\nB,1\nC,2\nAVERAGE,1.33", [1, 1, 2]),
        ("A,10\nB,25\n,35", [10, 25, 35]),
        ("Total,35\nA,10\nB,25", [35, 10, 25]),
        ("A,10\nB,25\nNorth Total,35", [10, 25, 35]),
        ("A,10\nB,25\nMax,25", [10, 25, 25]),
        ('A,900\nB,800\nTotal,"1,700"', [900, 800]),
        ("Shell,10\nTotal,25\nBP,9", [10, 25, 9]),
        ("partial,10\ntotal,25\npartial,9\ntotal,4", [10, 25, 9, 4]),
        ("Alien,10\nHeat,25\nTotal Recall,9", [10, 25, 9]),
        ("average,10\npoor,25\naverage,9", [10, 25, 9]),
        ("Ann,10\nBob,25\nCy,35", [10, 25, 35]),
    ],
)
def test_a_row_is_a_total_only_if_it_adds_up(save, rows, incomes):
    entities = read_entities(save(f"name,income\n{rows}\n"), INCOME)
    assert entities.raw["income"].tolist() == incomes
    assert bool(entities.notes) == (len(incomes) < len(rows.splitlines()))


def test_a_stale_total_is_refused_unless_the_word_is_a_category(save):
    path = save("c,income\nnone,10\nsome,25\nTotal,99\n")
    with pytest.raises(InputError, match="line 4, column 'c': 'Total' looks like a row of totals"):
        read_entities(path, INCOME)
    assert read_entities(path, categories_of("none", "some", "total")).bits.tolist() == np.eye(3).tolist()


@pytest.mark.parametrize("row", ["Average,35,3", "Sum,17.5,1.5", "Grand total,35,4", "Total,,"])
def test_each_number_of_a_closing_row_must_bear_its_label_out(save, row):
    with pytest.raises(InputError, match=r"line 4, .* does not add up"):
        read_table(save(f"name,income,n\nA,10,1\nB,25,2\n{row}\n"))


def test_a_last_row_with_only_a_name_is_data(save):
    assert len(read_entities(save("name,income\nAnn Lee,10\nBob,20\nCy van der Berg,\n"), INCOME)) == 3
    with pytest.raises(InputError, match="line 4: 1 cell"):
        read_entities(save("name,income\nAnn,10\nBob,20\nCy\n"), INCOME)


def test_only_used_columns_settle_the_decimal_mark(save):
    path = save("income;rate;y\n3.000;0,5;1\n4.500;1,25;0\n")
    both = model_of(*INCOME.features, Feature("high", "rate", above=1))
    assert read_entities(path, both).raw["income"].tolist() == [3000, 4500]
    assert plan_for(read_table(path), "y").rule("income").threshold == 3750
    for change in ({"leave_out": ["rate"]}, {"categories": ["rate"]}):
        with pytest.raises(InputError, match="could be 3 or 3000"):
            plan_for(read_table(path), "y", **change).check()
    assert read_entities(save('income,tags\n1.234,"1,2"\n'), INCOME).raw["income"].tolist() == [1.234]
    with pytest.raises(InputError, match="could be"):
        read_entities(save(as_xlsx(s=[["income", "rate"], ["1,234", 7.5]])), both)


def test_two_quotation_marks_do_not_swallow_the_rows_between(save):
    with pytest.raises(InputError, match=r"line 2: .* down to line 4"):
        read_entities(save('income,note\n3000,"big\n1000,x\n2000,27"\n4000,y\n'), INCOME)
    address = 'income,note\n3000,"12 Main St\nSpringfield, IL" \n4000,27" screen\n'
    assert read_entities(save(address), INCOME).raw["income"].tolist() == [3000, 4000]


def edited(data, old, new):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w") as book:
        for name in source.namelist():
            book.writestr(name, source.read(name).replace(old, new))
    return result.getvalue()


def test_a_formula_counts_once_it_has_a_value(save):
    book = (FILES / "formula.xlsx").read_bytes()
    assert read_entities(save(edited(book, b"<v />", b"<v>3000</v>")), INCOME).bits.tolist() == [[1], [1]]
    with pytest.raises(InputError, match=r"row 2, .* formula"):  # 0 stands in until the workbook is opened
        read_entities(save(edited(book, b"<v />", b"<v>0</v>")), INCOME)
    unused = model_of(Feature("Ann", "name", equals="Ann"))
    assert read_entities(FILES / "formula.xlsx", unused).bits.tolist() == [[1], [0]]


def test_a_formula_without_a_value_is_refused_in_ods_too(tmp_path):
    names = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text"))
    rows = ['office:value-type="string" office:string-value="income"', 'table:formula="of:=1500*2"']
    body = "".join(f"<table:table-row><table:table-cell {cell}/></table:table-row>" for cell in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="s">{body}</table:table>'
        book.writestr("content.xml", f"<office:document-content {names}>{sheet}</office:document-content>")
    with pytest.raises(InputError, match=r"row 2, .* formula"):
        read_entities(tmp_path / "t.ods", INCOME)


def test_codes_stay_apart(save):
    table = read_table(FILES / "train_case.csv")
    model = model_of(*propose(table, "y").features())
    genotypes = pd.get_dummies(pd.read_csv(FILES / "train_case.csv").genotype)
    assert [feature.equals for feature in model.features[:4] if feature.equals] == ["AA", "Aa", "aa", "BB"]
    np.testing.assert_array_equal(table.entities(model).bits[:, :4], genotypes[["AA", "Aa", "aa", "BB"]])

    table = read_table(save("c,y\n1.1,0\n1.10,1\n1.2,1\n1.10,0\n"))
    model = model_of(*plan_for(table, "y", categories=["c"]).features())
    assert [feature.equals for feature in model.features] == ["1.1", "1.10", "1.2"]
    assert table.entities(model).bits.argmax(axis=1).tolist() == [0, 1, 2, 1]
    assert read_entities(save("c\n1.10\n"), model).bits.tolist() == [[0, 1, 0]]
    assert table.entities(categories_of("1.1")).bits[:, 0].tolist() == [1, 0, 0, 0]


def test_a_code_in_another_case_is_never_taken_for_the_models(save):
    assert read_entities(save("c\nAA\nAa\naa\n"), categories_of("AA")).bits[:, 0].tolist() == [1, 0, 0]
    with pytest.raises(InputError, match="'aa' is spelt almost like"):
        read_entities(save("c\naa\n"), categories_of("AA", "BB", or_none=True))
    assert read_entities(save("c\n01\n02\n"), categories_of("1", "2")).bits.tolist() == [[1, 0], [0, 1]]
    assert read_entities(save("c\nNone\n"), categories_of("Gas", "None")).bits.tolist() == [[0, 1]]


def test_words_that_are_merged_are_named():
    rule = propose(Table.of({"c": ["red", "Red", "red", "blue", "red."], "y": [0, 1, 0, 1, 1]}), "y").rule("c")
    assert rule.summary() == "one-hot: 'blue', 'red'; read as one: 'red', 'Red', 'red.'"


def test_an_empty_number_is_allowed_only_where_training_met_one(save):
    table = Table.of({"a": [1, np.nan, 5, 9], "b": [1, 2, 7, 8], "y": [0, 0, 1, 1]})
    model = model_of(*propose(table, "y").features())
    with pytest.warns(TableNote, match="1 empty cell in 'a'"):
        assert len(explorer.Explainer(model)(pd.DataFrame({"a": [None], "b": [3]}))) == 1
    with pytest.raises(InputError, match="line 3, column 'b': '#N/A' has no value"):
        read_entities(save("a,b\n,3\n4,#N/A\n"), model)


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("$3,000.50", ".", 3000.5),
        ("-$5", ".", -5),
        ("$-5", ".", -5),
        (" $ (5.25)", ".", -5.25),
        (" $-   ", ".", 0),
        ("3.000,50\xa0€", ",", 3000.5),
        ("CHF 1'200.50", ".", 1200.5),
        ("7.3%", ".", 0.073),
        ("7,3 %", ",", 0.073),
        ("(1,080.00)", ".", -1080),
        ("80,50-", ",", -80.5),
        ("１２．５", ".", 12.5),
        ("(1)", ".", None),
        ("5$3", ".", None),
        ("$5%", ".", None),
        ("$", ".", None),
    ],
)
def test_money_and_percents_mean_what_a_spreadsheet_means(text, mark, value):
    assert cells.number(text, mark) == value


def test_amounts_in_different_units_are_not_compared(save):
    assert read_entities(save('n,income\na,"$3,000"\nb,$40\n'), INCOME).raw["income"].tolist() == [3000, 40]
    for rows, message in (("$5\n€5", "among cells in \\$"), ("5%\n5", "among cells in %"), ("$3.000", "could be")):
        with pytest.raises(InputError, match=message):
            read_entities(save(f"income\n{rows}\n"), INCOME)


def test_exported_groups_name_their_categories(tmp_path):
    path = tmp_path / "g.csv"
    assert run("export", FILES / "rooms.json", "--entities", FILES / "rooms.csv", "-o", path).exit_code == 0
    assert pd.read_csv(path)["class"].tolist() == [2, 3]
    assert read_entities(path, explorer.load(FILES / "rooms.json")).bits.tolist() == [[0, 1, 0, 1], [0, 0, 1, 1]]


@pytest.mark.parametrize("groups", [True, False])
def test_every_kind_of_group_reads_back_from_its_scores(tmp_path, groups):
    words = categories_of("-1", 'a, "b"', "=x", "Total", or_none=True).features
    low = Feature("-5 or less", "n", at_most=-5, or_empty=True)
    model = model_of(*words, low, replace(low, name="more", above=-5, at_most=None), Feature("bit"))
    explainer = explorer.Explainer(model, groups=groups)
    rows = explorer.Explainer(model).players.possible_entities()
    write_scores(tmp_path / "scores.csv", explainer(rows))
    np.testing.assert_array_equal(read_entities(tmp_path / "scores.csv", model).bits, rows)


def test_scores_written_in_slices_keep_every_digit(tmp_path):
    explanation = explorer.Explainer(Model.of(Network.random((9, 3, 1))))(all_entities(9))
    with budget.within(budget.Budget(memory=100_000)):
        write_scores(tmp_path / "s.csv", explanation)
    frame = pd.read_csv(tmp_path / "s.csv", dtype=str).drop(columns="distribution").map(float)
    np.testing.assert_array_equal(frame.filter(like="shap("), explanation.values)
    np.testing.assert_array_equal(frame.iloc[:, :9], all_entities(9))
    np.testing.assert_array_equal(frame.label, explanation.labels)
