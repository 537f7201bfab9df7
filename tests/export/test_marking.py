"""Marks against answers that are worked out here by brute force."""

import csv
import os
import random
import re
import shutil
import sys
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest

from explorer.teaching.homework.folder import read_variant
from explorer.teaching.homework.parts import ASKABLE
from explorer.teaching.homework.plan import PARTS
from tests.export.test_homework import brute_force, layers_of
from tests.test_cli import ask, run

MARKED = ["label", "d", "formula", "cnf", "coalitions", "gamma-delta", "scores"]
SPELLINGS = [
    ("~", " & ", " | "),
    ("¬", " ∧ ", " ∨ "),
    ("NOT ", " AND ", " OR "),
    ("!", " && ", " || "),
    ("-", " ^ ", " v "),
    ("\\neg ", " /\\ ", " \\/ "),
    ("~", "*", "+"),
]


@pytest.fixture(scope="module")
def homework(qapp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    options = "--count", 4, "--seed", 11, "--ask", ",".join(list(PARTS)[1:]), "--question", "Why?"
    return folder, ask("exercises", "-o", folder, *options)["exercises"]


def cnf_of(table, names, rng):
    """A clause for each entity with label 0, which is far from the key's own."""
    negation, conjunction, disjunction = rng.choice(SPELLINGS)
    clauses = [[negation * bit + x for x, bit in zip(names, row, strict=True)] for row in table if not table[row]]
    rng.shuffle(clauses)
    return conjunction.join(f"({disjunction.join(rng.sample(clause, len(clause)))})" for clause in clauses)


def right_answers(exercise, sheet):
    """By part and item: a number, or the names and truth table of a function."""
    layers, entity, xs = layers_of(exercise), exercise["entity"], ["x1", "x2", "x3", "x4"]
    table, v, scores = brute_force(layers, entity)
    d, formula, inputs = {}, {}, xs
    for (weights, biases), names in zip(layers, (["h1", "h2", "h3"], ["o"]), strict=True):
        for row, bias, name in zip(weights, biases, names, strict=True):
            d[name] = min(k for k in range(len(row) + 1) if 2 * k - len(row) + bias >= 0)
            formula[name] = inputs, brute_force([([row], [bias])], [0] * len(row))[0]
        inputs = names
    x, lists = (sheet - 1) % 4, {}
    for side, bit in (("γ", 1), ("δ", 0)):
        fixed = brute_force(layers, [*entity[:x], bit, *entity[x + 1 :]])[1]
        for k in range(4):
            lists[f"{side}[{k}]"] = sum(fixed[frozenset((*s, x))] for s in combinations(set(range(4)) - {x}, k))
    return {
        "label": {"": table[tuple(entity)]},
        "d": d,
        "formula": formula,
        "cnf": {"": (xs, table)},
        "coalitions": {f"v({{{', '.join(xs[i] for i in sorted(s, reverse=True))}}})": v[s] for s in v},
        "gamma-delta": lists,
        "scores": dict(zip(xs, scores, strict=True)),
    }


def typed(answers, sheet, rng):
    def written(value):
        if isinstance(value, tuple):
            return cnf_of(value[1], value[0], rng)
        value = Fraction(value)
        decimal = f"{float(value):.4f}"
        doubled = f"{2 * value.numerator} / {2 * value.denominator}"
        return rng.choice([str(value), str(value).replace("-", "−"), doubled, decimal, decimal.replace(".", ",")])

    lines = []
    for part, items in answers.items():
        key = rng.choice([part, part.upper(), f"3. {part}"])
        if "" in items or (part in ("d", "scores") and rng.random() < 0.5):
            lines.append(f"{key}: {rng.choice([', ', '; ']).join(map(written, items.values()))}")
        else:
            named = [f"{item}{rng.choice([' = ', ': '])}{written(value)}" for item, value in items.items()]
            lines.append(f"{key}: " + rng.choice(["; ", "\n", ",\n  "]).join(rng.sample(named, len(named))))
    text = "\n".join(rng.sample([f"Sheet: {sheet:0{rng.choice([1, 2])}}", *lines], 1 + len(lines)))
    return re.sub(r"x(\d)", lambda x: rng.choice([x[0], f"X{x[1]}", "x" + "₀₁₂₃₄"[int(x[1])]]), text)


def marks_of(folder, files):
    return ask("mark", folder, *files)["marks"]


def test_any_form_of_the_key_is_right_and_any_change_loses_just_its_part(homework, tmp_path):
    (folder, exercises), files, expected = homework, [], []
    for seed in range(160):
        rng, sheet, changed = random.Random(seed), 1 + seed % 4, [None, *MARKED][seed // 4 % 8]
        answers = right_answers(exercises[sheet - 1], sheet)
        if changed:
            item = rng.choice([item for item in answers[changed] if item != "o"])
            if isinstance(value := answers[changed][item], tuple):
                row = rng.choice([row for row in value[1] if value[1][row] or sum(value[1].values()) < 15])
                answers[changed][item] = value[0], value[1] | {row: 1 - value[1][row]}
            else:
                answers[changed][item] = value + Fraction(rng.choice([-1, 1]), rng.choice([1, 96]))
        files.append(tmp_path / f"{seed}.txt")
        text = typed(answers, sheet, rng).replace("\n", rng.choice(["\n", "\r\n"]))
        files[-1].write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
        expected.append({part: part != changed for part in MARKED} | dict.fromkeys(["sdd", "circuit", "question 1"]))
    for mark, parts, file in zip(marks_of(folder, files), expected, files, strict=True):
        assert (mark["file"], mark["parts"]) == (str(file), parts), mark["feedback"]


def mark_text(homework, tmp_path, text):
    (tmp_path / "one.txt").write_text(text, encoding="utf-8")
    return marks_of(homework[0], [tmp_path / "one.txt"])[0]


def test_a_wrong_cnf_gets_an_entity_on_which_it_differs(homework, tmp_path):
    _, table = right_answers(homework[1][1], 2)["cnf"][""]
    mark = mark_text(homework, tmp_path, "sheet: 2\ncnf: (x1 | ~x2) & (x3 | x4)")
    a, b, c, d = entity = tuple(map(int, re.findall(r"x\d = (\d)", mark["feedback"]["cnf"])))
    assert (mark["parts"]["cnf"], table[entity]) == (False, not ((a or not b) and (c or d)))


def test_a_cnf_must_be_one_but_a_formula_may_be_the_whole_classifier(homework, tmp_path):
    names, table = right_answers(homework[1][0], 1)["cnf"][""]
    terms = [" & ".join("~" * (1 - bit) + x for x, bit in zip(names, row, strict=True)) for row in table if table[row]]
    mark = mark_text(homework, tmp_path, f"sheet: 1\ncnf: {' | '.join(terms)}\nformula: {' | '.join(terms)}")
    assert (mark["parts"]["cnf"], mark["parts"]["formula"], mark["parts"]["label"]) == (False, True, None)
    assert "no CNF" in mark["feedback"]["cnf"]


@pytest.mark.parametrize(
    ("line", "part", "verdict", "words"),
    [
        ("label: 0\nlabel: 1", "label", None, "two different answers"),
        ("label: 1 0", "label", None, "one number"),
        ("scores: 1/3, 1/6", "scores", None, "needs 4 answers"),
        ("scores: x1 = 7", "scores", False, "x1 is wrong.\nNot answered: x2, x3, x4."),
        ("formula: h1 = h1; h2 = x1", "formula", None, "no feature is named 'h1'"),
        ("cnf: __import__('os').system('echo')", "cnf", None, "can't be read"),
        ("cnf: " + "(" * 500, "cnf", None, "nested"),
        ("label: o = 1, h1 = 0", "label", None, "write a number"),
        ("d:\n- 1\n- 1\n- 2\n- 2", "d", None, "bullets or minus signs"),
        ("gamma-delta: gamma0 = 1½", "gamma-delta", None, "one number"),
        ("cnf: (x1 x2) & x3", "cnf", None, "operator is missing"),
        ("formula: (h1 & ~h2) | (h1 & h3) | (~h2 & h3)", "formula", None, "needs 4 answers"),
        ("scores:", "scores", None, "Not answered."),
    ],
)
def test_an_unclear_answer_says_why(homework, tmp_path, line, part, verdict, words):
    mark = mark_text(homework, tmp_path, f"sheet: 1\n{line}")
    assert mark["parts"][part] is verdict
    assert words in mark["feedback"][part]


# Sheet 2 has the label 0, these answers, and a d of 2, 2, 1 and 2.
CNF, SCORES = "~x3 & (~x1 | ~x2) & (~x1 | x4) & (x1 | x2 | ~x4)", "7/96, -1/96, -11/32, 1/32"
AS_TYPED = {
    "label": [
        "label 0",
        'label: "0"  # not 1',
        "label: 0.",
        "label: false",
        "label: L(e) = 0",
        "**Label:** 0",
        "> label:\n\n0\nThanks!",
    ],
    "d": ["d: d(h1)=2, d(h2)=2, d(h3)=1, d(o)=2", "d:\nh1: d = 2\nh2: d = 2\nh3: d = 1\no: d = 2", "Q2 d\t2 2 1 2"],
    "formula": [
        f"formula: {CNF.replace(' & ', chr(10) + '& ')}",
        "formula:\nh1 ↔ x1(x2' + x3 + x4) + x2'(x3 + x4) + x3x4\nh2 <-> x1'(x2' + x3' + x4) + x2'(x3' + x4) + x4x3'"
        "\nh3 ≡ x1' + x2 + x3 + x4'\no := h1'(h2 + h3') + h2.h3'",
    ],
    "cnf": [
        "cnf: " + CNF.replace(" & ", "\n\n& "),
        "cnf: " + CNF.replace(" & ", ""),
        "cnf: " + CNF.replace(" | ", "v").replace("&", "Λ"),
        "cnf: " + CNF.replace("~", "not").replace("|", "⋁").replace("&", "."),
        "cnf: " + re.sub(r"~(x\d)", r"\\overline{\1}", CNF),
        "cnf: " + CNF.replace("~x", "x\u0304"),
        f"cnf: f(x) = `{CNF}`;\n-- \nSent from my phone",
    ],
    "gamma-delta": ["γ/δ: 1/4 3/4 1/2 0\n1/4 1/2 1/2 0", "gamma delta:\n1/4 1/4\n3/4 1/2\n1/2 1/2\n0 0"],
    "scores": [
        "scores: x1 = 7/96\n\nx2 = -1/96\n\nx3 = -11/32\n\nx4 = 1/32",
        "scores:\n- x1: 7/96\n- x2: -1/96\n- x3: -11/32\n- x4: 1/32",
        "scores: 7/96 ≈ 0.1, —1/96, -11/32 = -0.34375 and 1/32.",
        r"scores: \frac{7}{96}, -\frac{1}{96}, -\frac{11}{32}, \frac{1}{32}",
        f"  question 1: So.\n  scores: {SCORES}",
    ],
}


@pytest.mark.parametrize(("part", "text"), [(part, text) for part, texts in AS_TYPED.items() for text in texts])
def test_a_right_answer_is_right_as_students_type_it(homework, tmp_path, part, text):
    mark = mark_text(homework, tmp_path, f"Sheet 2\n{text}")
    assert mark["parts"][part] is True, mark["feedback"][part]


@pytest.mark.parametrize("shape", ["3-1", "5-3-2-1"])
def test_the_keys_own_formulas_are_right_in_any_shape(qapp, tmp_path, shape):
    ask("exercises", "-o", tmp_path, "--count", 1, "--seed", 1, "--shape", shape, "--ask", "formula,cnf")
    variant = read_variant(tmp_path, 1)
    lines = {part: [str(block.text) for block in ASKABLE[part].answer(variant)] for part in ("formula", "cnf")}
    mark = mark_text([tmp_path], tmp_path, "\n".join(["sheet: 1", "formula:", *lines["formula"], *lines["cnf"]]))
    assert mark["parts"] == {"formula": True, "cnf": True}, mark["feedback"]


def test_a_free_answer_keeps_its_paragraphs(homework, tmp_path):
    mark = mark_text(homework, tmp_path, "sheet: 2\nQuestion1: One.\n\nScores add up.\n# 2\nlabel: 0")
    assert (mark["answers"]["question 1"], mark["parts"]["label"]) == ("One.\n\nScores add up.\n# 2", True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_a_name_in_another_encoding_or_a_damaged_model_stops_no_other_file(homework, tmp_path):
    folder = shutil.copytree(homework[0], tmp_path / "copy")
    (folder / "models" / "model-01.json").write_text("{", encoding="utf-8")
    files = [tmp_path / "one.txt", tmp_path / os.fsdecode(b"Jos\xe9.txt")]
    for sheet, file in enumerate(files, start=1):
        file.write_text(f"sheet: {sheet}\nlabel: 0", encoding="utf-8")
    first, second = marks_of(folder, files)
    assert "model-01.json" in first["notes"][0]
    assert second["parts"]["label"] is True


def test_every_file_is_accounted_for_and_the_table_is_safe(homework, tmp_path):
    folder, exercises = homework
    names, table = right_answers(exercises[2], 3)["cnf"][""]
    texts = {
        "=cmd.txt": f"name: =1+1 <script>\nsheet: 1\nlabel: {exercises[0]['label']}\nquestion 1: @SUM(A1)\n  label: 7",
        "again.txt": "sheet: 1\nhomework: Week 3\n\nThanks!",
        "swapped.txt": f"sheet: 2\ncnf: {cnf_of(table, names, random.Random(0))}",
        "far.txt": "sheet: 9",
        "none.txt": "label: 1",
        "empty.txt": "",
        "long.txt": "x" * 100_000,
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    files = [*(tmp_path / name for name in texts), Path(exercises[0]["sheet"]), tmp_path / "gone.txt", tmp_path]
    assert run("mark", folder, *files, "-o", tmp_path / "marks.csv").exit_code == 0
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines(keepends=True)))

    assert [row["file"] for row in rows] == list(map(str, files))
    assert [row["sheet"] for row in rows] == ["1", "1", "2", *[""] * 7]
    assert (rows[0]["label"], rows[0]["right"], rows[0]["key"]) == ("1", "1", exercises[0]["key"])
    assert (rows[0]["name"], rows[0]["question 1"]) == ("'=1+1 <script>", "'@SUM(A1)\nlabel: 7")
    assert all(words in rows[1]["notes"] for words in ("2 files name sheet 1", "Week 3", "no key: 4"))
    assert "that of sheet 3" in rows[2]["notes"]
    assert all("not marked" in row["notes"] for row in rows[3:])
    assert "98 KB, and the limit is 64 KB" in rows[6]["notes"]
    pages = [Path(row["feedback"]).read_text(encoding="utf-8") for row in rows]
    assert "=1+1 &lt;script&gt;" in pages[0]
    assert "✓ Right." in pages[0]
    assert "sheet 9" in pages[3]


def test_a_second_marking_keeps_the_first_table(homework, tmp_path):
    (tmp_path / "a.txt").write_text("sheet: 1", encoding="utf-8")
    first, second = (ask("mark", homework[0], tmp_path / "a.txt")["table"] for _ in range(2))
    assert first != second
    assert run("mark", tmp_path, tmp_path / "a.txt").exit_code == 2
    assert run("mark", homework[0], tmp_path / "a.txt", "-o", tmp_path / "a.txt").exit_code == 2
