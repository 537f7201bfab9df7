"""Many cells at once give what the csv module, a dict and `cells.number` give one by one."""

import csv
import io
import random
import tracemalloc

import numpy as np
import pytest

from explorer.errors import InputError
from explorer.tables import cells, encoding
from explorer.tables.numerals import numbers_in
from explorer.tables.reading import read_table
from explorer.tables.rows import Grid
from explorer.tables.splitting import Splitter, lines_of
from explorer.tables.texts import Texts


@pytest.mark.parametrize("separator", ",;\t ")
def test_a_grid_has_the_cells_that_csv_finds(separator):
    rng, n_grids = random.Random(0), 0
    pieces = ["a", "é", " ", "  ", '"', '""', '"b"', f'"{separator}"', separator, separator]
    for _ in range(1500):
        text = "\n".join("".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(rng.randint(1, 2)))
        rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        try:
            [part] = Splitter(iter([text]), separator).rest(len(rows[0]))
        except InputError:  # a stray quotation mark
            continue
        if isinstance(part, Grid):
            n_grids += 1
            assert part.rows() == list(enumerate(rows, start=1)), text
    assert n_grids > 300


@pytest.mark.parametrize("longest", [1, 8, 20, 70])
def test_distinct_texts_come_in_the_order_of_first_appearance(longest):
    rng = random.Random(longest)
    words = ["".join(rng.choices("ab ", k=rng.randint(0, longest))) for _ in range(2000)] + ["é"]
    texts = rng.choices(words, k=5000)
    distinct, codes = Texts.of(texts).distinct()
    found = list(distinct)
    assert found == list(dict.fromkeys(texts))
    assert [found[code] for code in codes] == texts


ODD = ["", "NA", "-", "-0", "-0.0", "007", ".5", "5.", "+1", "1e5", "1e999", "1_0", "1,234", "1.234", "1 234", "1 2",
       "$5", "-$5", "5%", "1,2,3", "1]", "1.5\f", "2,5\f", "9007199254740993", "1" * 30, "2024-01-31"]  # fmt: skip


@pytest.mark.parametrize("mark", ".,")
def test_numbers_in_bulk_are_those_of_single_cells(mark):
    rng = random.Random(0)
    plain = [repr(rng.gauss(0, 1) * 10.0 ** rng.randint(-30, 30)).replace(".", mark) for _ in range(100)]
    for odd in ODD:
        words = [*plain[:50], odd, *plain[50:]]
        expected, found = [cells.number(word, mark) for word in words], numbers_in(Texts.of(words), mark)
        assert (found is None) if None in expected else (repr(found.tolist()) == repr(expected)), odd


@pytest.mark.parametrize("block", [1, 300, 2**18])
def test_rows_keep_their_lines_wherever_the_blocks_end(tmp_path, monkeypatch, block):
    monkeypatch.setattr(encoding, "_BLOCK", block)
    lines, numbers, words = ["word,amount"], [], []
    for i in range(400):
        words.append({0: "two\nlines", 1: 'a "b", c', 2: ""}.get(i % 70, "北京"))
        numbers.append(len(lines) + 1)
        lines += '"{}", {}'.format(words[-1].replace('"', '""'), i / 4).split("\n")
        lines += {5: [""], 45: [" ,\xa0"]}.get(i % 90, [])
    path = tmp_path / "table.csv"
    path.write_text("\n".join([*lines, "Source: a survey,", *[","] * 50]), encoding="utf-8")
    table = read_table(path)
    assert table.column("word").values.tolist() == words
    np.testing.assert_array_equal(table.column("amount").values, np.arange(400) / 4)
    assert table.columns[0].places.labels.tolist() == numbers
    assert f"from line {len(lines) + 1}" in table.notes[0]

    lines[-30:-28] = ["a,1,2", "3"]  # as many cells as two whole rows
    path.write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=f"line {len(lines) - 29}: 3 cells"):
        read_table(path)


@pytest.mark.parametrize("text", ["", "\n", "a", "a\n\n\nb", "a\f\x1c\x85\u2028b\n"])
def test_only_a_line_feed_ends_a_line(text):
    assert lines_of(text) == list(io.StringIO(text))


def test_a_long_gap_before_a_cell_is_left_to_csv():
    [rows] = Splitter(iter(["1," + " " * 10_000 + "x\n"]), ",").rest(2)
    assert rows == [(1, ["1", "x"])]


def test_a_huge_cell_is_refused_in_little_memory(tmp_path):
    size, path = 5_000_000, tmp_path / "table.csv"
    path.write_text("a,b\n" + "1,x\n" * 200 + "2," + "y" * size + "\n")
    encoding.detected(b"a")  # which imports a library
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="line 202: field larger"):
            read_table(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 6 * size
