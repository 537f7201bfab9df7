"""No row is dropped on a guess, and what a file or a DataFrame declares is obeyed."""

import json
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import explorer
from explorer.errors import InputError
from explorer.model.features import Feature
from explorer.tables.arguments import entity_table
from explorer.tables.reading import read_entities, read_table
from explorer.tables.table import Table, entities_from
from explorer.training.plan import propose
from tests.tables.test_formats import texts
from tests.tables.test_misreads import FILES, categories_of, model_of, run
from tests.tables.test_reading import PLAIN, as_csv, as_xlsx

WORDS = [
    *("Max", "min", "Mean", "Median", "Count", "Total Recall", "North total", "Subtotal", "Summe", "Copyright law"),
    *("Source: x", "Note: two words", "© 2020", "* a star", "(3 rows)", "Generated on Monday", "-", "---", "+", "="),
    *("NA", "none", "yes", "n", "a, b", "a;b", "a|b", 'a "b"', "Łódź", "a very long cell of many words", "# x"),
]
LABELS = ["Total", "Grand total", "Sum", "Average"]


def random_table(rng):
    """Its last row often holds the others' sums, under any label but those four."""
    n_rows, columns = rng.integers(1, 9), []
    for _ in range(rng.integers(1, 6)):
        if rng.random() < 0.5:
            words = [*rng.choice(WORDS + LABELS, n_rows - 1), rng.choice(WORDS)]
            columns.append(list(map(str, words)))
        else:
            numbers = rng.integers(rng.choice([2, 100]), size=n_rows).tolist()
            columns.append([*numbers[:-1], sum(numbers[:-1])] if rng.random() < 0.5 else numbers)
    return dict(zip(["name", "kind", "size", "b", "c"], columns, strict=False))


@pytest.mark.parametrize("form", [",", ";", "\t", "workbook"])
def test_a_rectangular_table_with_no_closing_total_reads_back_whole(save, form):
    rng = np.random.default_rng(0)
    for _ in range(250):
        columns = random_table(rng)
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        if len(columns) == 1:  # nothing says which separator a file of one column has
            content = as_csv(rows, quoting=1) if form != "workbook" else as_xlsx(s=rows)
        else:
            content = as_xlsx(s=rows) if form == "workbook" else as_csv(rows, delimiter=form)
        for expected in ([], ["name"], list(columns)):
            table = read_table(save(content), expected)
            assert texts(table) == {name: list(map(str, cells)) for name, cells in columns.items()}
            assert not table.notes


@pytest.mark.parametrize("name", ["max.csv", "copy.csv", "loss.csv", "recall.csv", "claims.csv", "dash.csv"])
def test_every_row_of_these_is_data(name):
    frame = pd.read_csv(FILES / name, dtype=str)
    assert texts(read_table(FILES / name)) == frame.to_dict("list")
    assert len(Table.of_frame(frame)) == len(frame)


def test_one_column_of_names_with_spaces_stays_one(save):
    assert texts(read_table(save("who\nAnn Lee\nBob Ray\nCy Day\n"))) == {"who": ["Ann Lee", "Bob Ray", "Cy Day"]}


def test_a_sparse_first_row_is_no_title_where_there_is_no_header(save):
    assert len(read_table(save("Ann,,,\nBob,1,2,3\nCy,4,5,6\n"))) == 3


@pytest.mark.parametrize("n_rows", [1, 2])
def test_a_category_that_names_a_feature_makes_no_header(save, n_rows):
    places = [Feature(place, "x1", equals=place) for place in ("INLAND", "ISLAND")]
    model = model_of(*places, Feature("large", "x2", above=3), Feature("x3"))
    path = save("".join(["INLAND,3,1\n", "ISLAND,4,0\n"][:n_rows]))
    assert read_entities(path, model).bits.tolist() == [[1, 0, 0, 1], [0, 1, 1, 0]][:n_rows]
    assert read_entities(save("ISLAND,INLAND,large,x3\n1,0,1,0\n"), model).bits.tolist() == [[0, 1, 1, 0]]


def test_a_last_row_with_numbers_and_an_empty_cell_is_no_note(save):
    assert len(read_table(save("title,a,b\nx,1,2\ny,3,4\nNotes: a memoir,5,\n"))) == 3


def test_the_assumed_encoding_is_named_and_another_can_be_given(tmp_path):
    path, cities = FILES / "pl.csv", ["Łódź", "Kraków", "Gdańsk"]
    assert "Windows-1252 was assumed" in read_table(path).notes[0]
    table = read_table(explorer.TableFile(path, encoding="cp1250"))
    assert (texts(table)["miasto"], table.notes) == (cities, ())
    model = model_of(*(Feature(city, "miasto", equals=city) for city in cities))
    with pytest.raises(InputError, match=r"'£ódŸ' is none of .* Windows-1252 was assumed"):
        read_entities(path, model)
    trained = run("train", path, "--target", "y", "--encoding", "windows-1250", "-o", tmp_path / "m.json")
    assert "Łódź" in trained.stdout
    for encoding, message in (("utf-8", "not text in utf-8"), ("polish", "no encoding is named"), ("hex", "no enc")):
        with pytest.raises(InputError, match=message):
            read_table(explorer.TableFile(path, encoding=encoding))


def test_the_encoding_holds_for_names_too(save, tmp_path):
    path, model = save("łąka,żyto,sól\n".encode("cp1250")), tmp_path / "m.json"
    assert "Windows-1252 was assumed" in run("export", "paper", "--names", path, "-o", model).stderr
    assert not run("export", "paper", "--names", path, "--encoding", "cp1250", "-o", model).stderr.count("Note")
    assert explorer.load(model).feature_names == ("łąka", "żyto", "sól")


@pytest.mark.parametrize("name", ["na-class.csv", "nominal_NA.arff"])
def test_na_among_words_is_a_class(name):
    table = read_table(FILES / name)
    plan = propose(table, "region")
    assert (plan.classes(), plan.target.empty) == (("AS", "EU", "NA"), 0)
    model = explorer.train(FILES / name, "region", hidden=2, epochs=1)
    assert [model.classes[k] for k in table.entities(model).classes] == texts(table)["region"]


@pytest.mark.parametrize("others", [["yes", "no"], ["1.5", "7"], ["2024-01-31", "2024-03-01"]])
def test_na_among_bits_numbers_and_dates_is_empty(others):
    assert propose(Table.of({"c": [*others, "NA"], "y": [0, 1, 1]}), "y").rule("c").empty == 1


def test_in_arff_only_a_bare_question_mark_is_missing(save):
    head = "@relation r\n@attribute c {1,NA,null,'?',Red,red}\n@attribute y {0,1}\n@data\n"
    table = read_table(save(head + "1,0\nNA,1\nnull,0\n'?',1\nRed,0\nred,1\n?,?\nNA 1\n"))
    rule = propose(table, "y").rule("c")
    assert (len(table), rule.empty, set(rule.categories)) == (8, 1, {"1", "NA", "null", "?", "Red", "red"})
    with pytest.raises(InputError, match="line 4: 'NA' is not a number, as declared for 'n'"):
        read_table(save("@relation r\n@attribute n real\n@data\nNA\n"))


@pytest.mark.parametrize("name", ["date_month_first.arff", "date_declared_refused.arff"])
def test_arff_dates_have_their_declared_format(name):
    result = run("predict", FILES / "date_model.json", "--entities", FILES / name, "--json")
    assert json.loads(result.stdout) == {"labels": [0, 1]}


def test_arff_dates_with_a_time_or_in_the_wrong_format(save):
    head = "@relation r\n@attribute d date \"d MMM yyyy 'at' h:mm a\"\n@data\n"
    assert texts(read_table(save(head + "'4 Mar 2024 at 1:05 PM'\n"))) == {"d": ["2024-03-04 13:05:00"]}
    with pytest.raises(InputError, match="line 4: '2024-03-04' is not a date in the format declared for 'd'"):
        read_table(save(head + "2024-03-04\n"))


def test_arff_with_tabs_and_quotes():
    assert texts(read_table(FILES / "tabs_and_quotes.arff")) == {"a": ["x y", "z"], "n": ["1", "2"]}


FRAMES = [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_is_read_by_name(frame):
    bits = frame({"x3": [True, True], "who": ["Ann", "Total"], "x2": [0, 0], "x1": ["yes", "no"]})
    assert entity_table(bits, PLAIN).bits.tolist() == [[1, 0, 1], [0, 0, 1]]
    with pytest.raises(InputError, match="no column is named 'x1'"):
        entities_from(frame({"a": [1], "b": [0], "c": [1]}), PLAIN)
    model = model_of(
        Feature("late", "day", above=0, is_date=True, or_empty=True),
        Feature("large", "n", above=2, or_empty=True),
        *categories_of("NA", "EU", or_none=True).features,
    )
    raw = frame({"c": ["NA", None], "n": [None, 3], "day": [date(2024, 1, 1), None]})
    assert entities_from(raw, model).tolist() == [[1, 0, 1, 0], [0, 1, 0, 0]]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_trains_on_every_row(frame):
    model = explorer.train(frame({"c": ["a", "b", "a", "Total"], "n": [1, 2, 3, 6], "y": [0, 1, 0, 1]}), "y", hidden=1)
    assert model.feature_names[-1] == "n > 3"


def test_columns_that_polars_numbered_go_by_position():
    assert entities_from(pl.DataFrame(np.array([[1, 0, 1], [0, 0, 1]])), PLAIN).tolist() == [[1, 0, 1], [0, 0, 1]]
