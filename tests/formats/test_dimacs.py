import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.errors import InputError, LimitError
from explorer.formats import dimacs
from explorer.formats.models import load
from explorer.model.cnf import Cnf
from explorer.model.entities import all_entities
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson
from tests import oracle

TEXT = "c a formula\nc var 1 año\np cnf 3 2\n1 -2 0\n2 3 0\n"


def test_variable_i_is_feature_i():
    model = dimacs.from_text(TEXT, "formula")
    assert model.feature_names == ("año", "x2", "x3")
    expected = [(a or not b) and (b or c) for a, b, c in all_entities(3).tolist()]
    assert model.classifier.predict(all_entities(3)).tolist() == expected


@given(st.lists(st.lists(st.sampled_from([-3, -2, -1, 1, 2, 3]), max_size=3), max_size=6))
def test_saved_clauses_and_names_read_back_the_same(clauses):
    cnf, names = Cnf.from_clauses(3, clauses), ("<1H OCEAN", "age > 28.6", "%")
    model = dimacs.from_text(dimacs.to_text(cnf, names), "formula")
    assert (model.classifier, model.feature_names) == (cnf, names)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", " \n\n ").encode(),
        TEXT.replace(" ", "\t").encode(),
        TEXT.replace("0\n2 ", "0 2\nc between\n").encode(),
        TEXT.replace("p cnf", "P CNF").rstrip().encode(),
        (TEXT + "%\n0\n").encode(),
        "cf. José\n".encode("latin-1") + TEXT.encode(),
    ],
)
@pytest.mark.parametrize("suffix", [".cnf", ".txt"])
def test_ordinary_ways_of_saving_give_the_same_model(tmp_path, data, suffix):
    path = tmp_path / f"formula{suffix}"
    path.write_bytes(data)
    assert load(path) == dimacs.from_text(TEXT, "formula")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 3 0", "2 -4 0", "line 5: literal -4 is out of range for 3 variables"),
        ("2 3 0", "2 x 0", "line 5: a clause holds whole numbers only"),
        ("2 3 0", "2 3", "line 5: .*cut off"),
        ("2 3 0", "", "promises 2 clauses; the file has 1, so it may have been cut off"),
        ("2 3 0", "2 0 3 0", "promises 2 clauses; the file has 3$"),
        ("p cnf 3 2\n", "", "line 3: expected 'p cnf"),
        ("p cnf", "p wcnf", "line 3: expected 'p cnf"),
        ("p cnf 3", "p cnf 0", "line 3: .*at least one variable"),
        ("año", "x2", "same name"),
    ],
)
def test_a_fault_is_named_with_its_place(old, new, message):
    with pytest.raises(InputError, match=message):
        dimacs.from_text(TEXT.replace(old, new), "formula")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_instead_of_garbling_a_name(tmp_path, encoding):
    path = tmp_path / "formula.cnf"
    path.write_bytes(TEXT.encode(encoding))
    with pytest.raises(InputError, match=r"line \d: .*not UTF-8"):
        load(path)


def test_too_many_variables_pass_a_limit():
    with pytest.raises(LimitError, match="1,000,000,000 variables"):
        dimacs.from_text("p cnf 1000000000 0", "formula")


LITERALS = st.sampled_from([x for x in range(-7, 8) if x])


@given(
    st.lists(st.lists(LITERALS, min_size=1, max_size=4), max_size=14),
    st.sets(st.integers(1, 7), min_size=1),
    st.sampled_from(["c p show {} 0", "c ind {} 0", "c ind {0} 0\nc p show {0} 0"]),
)
def test_variables_that_are_not_shown_are_quantified_away(clauses, shown, form):
    shown = sorted(shown)
    lines = [" ".join(map(str, [*clause, 0])) for clause in clauses] + [form.format(x) for x in reversed(shown)]
    model = dimacs.from_text("\n".join([f"p cnf 7 {len(clauses)}", *lines]), "formula")
    models = [row for row in oracle.cube(7) if all(any(row[abs(x) - 1] == (x > 0) for x in c) for c in clauses)]
    projected = {tuple(row[x - 1] for x in shown) for row in models}
    for each in (model, lesson_file.from_text(lesson_file.to_text(Lesson.of(model)).encode()).model):
        assert each.feature_names == tuple(f"x{x}" for x in shown)
        labels = each.classifier.predict(all_entities(len(shown))).tolist()
        assert labels == [row in projected for row in oracle.cube(len(shown))]


def test_weights_are_a_distribution_that_a_lesson_keeps():
    weights = "c p weight 1 3 0\nc p weight -1 1 0\nc p weight -3 1/5 0\n"
    lesson = Lesson.of(dimacs.from_text(TEXT + weights, "formula"))
    assert lesson.game.distribution.probabilities == (0.75, 0.5, 0.8)
    assert lesson_file.from_text(lesson_file.to_text(lesson).encode()) == lesson


@pytest.mark.parametrize(
    ("comments", "message"),
    [
        ("c p show 1 4 0", "line 6: '4' is not one of the 3 variables"),
        ("c p show a b 0", "line 6: 'a' is not one of"),
        ("c p show 0", "line 6: no variable is shown"),
        ("c p show 1 0\nc ind 2 0", "line 7: .*different variables"),
        ("c p weight 1 -0.5 0", "line 6: expected 'c p weight"),
        ("c p weight 1 0,5 0", "line 6: expected 'c p weight"),
        ("c p weight 4 0.5 0", "line 6: expected 'c p weight"),
        ("c p weight 1 2 0", "line 6: .*opposite literal"),
        ("c p weight 1 0 0\nc p weight -1 0 0", "line 7: both literals"),
        ("c p weight 1 .1 0\nc p weight 1 .2 0", "line 7: .*another weight"),
        ("c p show 1 2 0\nc p weight 3 0.1 0", "line 7: variable 3 has a weight, but is not shown"),
    ],
)
def test_a_comment_that_means_something_must_be_right(comments, message):
    with pytest.raises(InputError, match=message):
        dimacs.from_text(TEXT + comments, "formula")


@pytest.mark.parametrize(
    "prose",
    [
        "c var 2 is an input\nc var 3 is an input",
        "c var 3 and var 2 were swapped by Jos\ufffd",
        "c var 2 unused\nc var 3 unused",
        "c var 1 is the year",
        "c ind is short for independent",
    ],
)
def test_prose_neither_blocks_loading_nor_names_a_variable(prose):
    assert dimacs.from_text(TEXT + prose, "formula").feature_names == ("año", "x2", "x3")
