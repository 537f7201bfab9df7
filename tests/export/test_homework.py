"""Homework against brute force on the written models, and against what its pages say."""

import json
import re
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest

from explorer.errors import InputError, LimitError
from explorer.teaching.blocks import Illustration
from explorer.teaching.homework import sheets
from explorer.teaching.homework.plan import PARTS, Plan, why_not_asked
from explorer.teaching.homework.variants import variants
from tests import oracle
from tests.derivations import reading
from tests.export.reading import pdf_pages, pdf_text
from tests.test_cli import ask, run

pytestmark = pytest.mark.usefixtures("qapp")
ANSWERS = r"[∨∧¬⊤⊥⌈]|\d/\d|label is \d|seed"


def layers_of(exercise):
    model = json.loads(Path(exercise["model"]).read_text(encoding="utf-8"))
    return [(layer["weights"], layer["biases"]) for layer in model["layers"]]


def brute_force(layers, entity):
    table, entity = oracle.truth(layers), tuple(entity)
    v = oracle.game(table, entity, oracle.product_rows([Fraction(1, 2)] * len(entity)))
    return table, v, oracle.scores(v)


def check_set(exercises):
    """Different functions, none trivial, with every feature mattering and every answer right."""
    functions = set()
    for exercise in exercises:
        table, _, scores = brute_force(layers_of(exercise), exercise["entity"])
        assert exercise["scores"] == list(map(str, scores))
        assert exercise["label"] == table[tuple(exercise["entity"])]
        assert 2 <= sum(table.values()) <= len(table) - 2
        for i in range(len(scores)):
            assert any(label != table[*row[:i], 1 - row[i], *row[i + 1 :]] for row, label in table.items())
        functions.add(tuple(table.values()))

        key, sheet = pdf_text(exercise["key"]).replace("−", "-"), pdf_text(exercise["sheet"])
        assert re.findall(r"Shap\(x ?\d ?\) = \+?(\S+)", key) == exercise["scores"]
        assert not re.search(ANSWERS, sheet)
        assert all(words in sheet for words in ("uniform", "a 0 enters as −1", "Name:"))
    assert len(functions) == len(exercises)


def test_a_set_is_right_and_its_seed_gives_it_again(tmp_path):
    question = 'Is a<b> & 50% "enough"?'
    first = ask("exercises", "-o", tmp_path / "a", "--count", 3, "--seed", 5, "--question", question)["exercises"]
    check_set(first)
    assert question in pdf_text(first[0]["sheet"])
    assert sum("variant 3 Name" in page for page in pdf_pages(tmp_path / "a" / "all-sheets.pdf")[::2]) == 1

    again = ask("exercises", "-o", tmp_path / "b", "--count", 2, "--seed", 5, "--question", question)["exercises"]
    for a, b in zip(first, again, strict=False):
        assert (layers_of(a), pdf_text(a["key"]), pdf_text(a["sheet"])) == (
            layers_of(b),
            pdf_text(b["key"]),
            pdf_text(b["sheet"]),
        )

    other = run("exercises", "-o", tmp_path / "a", "--count", 3, "--seed", 6)
    assert (other.exit_code, "5 as the seed" in other.stderr) == (2, True)
    check_set(first[:1])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_seed_is_random_and_stays_with_its_folder(tmp_path):
    a, b = (ask("exercises", "-o", tmp_path / name, "--count", 1) for name in "ab")
    assert a["seed"] != b["seed"]
    sheet, key = (Path(a["exercises"][0][part]) for part in ("sheet", "key"))
    assert str(a["seed"]) in pdf_text(key)
    assert str(a["seed"]) not in pdf_text(sheet) + pdf_text(a["all_sheets"])
    page = Path(a["exercises"][0]["page"])
    assert set(sheet.parent.iterdir()) == {sheet, page}
    assert str(a["seed"]) not in page.read_text(encoding="utf-8")

    handed_out = sheet.read_bytes(), key.read_bytes()
    later = ask("exercises", "-o", tmp_path / "a", "--count", 2)
    assert (later["seed"], later["exercises"][0]) == (a["seed"], a["exercises"][0])
    assert (sheet.read_bytes(), key.read_bytes()) == handed_out
    check_set(later["exercises"])

    assert len(ask("exercises", "-o", tmp_path / "a", "--count", 1)["exercises"]) == 1
    assert "variant 2" in pdf_text(a["all_sheets"])


def test_a_run_that_would_change_a_sheet_or_a_key_is_refused(tmp_path):
    def refusal(*options):
        before, result = contents(tmp_path), run("exercises", "-o", tmp_path, "--count", 2, *options)
        assert (result.exit_code, contents(tmp_path)) == (2, before)
        return result.stderr

    ask("exercises", "-o", tmp_path, "--count", 1, "--seed", 7, "--ask", "label,cnf")
    ask("exercises", "-o", tmp_path, "--count", 1, "--ask", "cnf,label")
    assert '["label", "cnf"] as what is asked' in refusal("--seed", 7, "--ask", "label")
    for option, value in {"--shape": "3-2-1", "--give": "sdd", "--question": "Why?", "--title": "B"}.items():
        assert "would change" in refusal("--ask", "label,cnf", option, value)

    (tmp_path / "models" / "model-01.json").write_text("{}", encoding="utf-8")
    assert "another variant 1" in refusal("--ask", "label,cnf")
    (tmp_path / "plan.json").write_text("[]", encoding="utf-8")
    assert "damaged" in refusal("--ask", "label,cnf")
    (tmp_path / "plan.json").unlink()  # as in a folder that 0.2.0 made
    assert "no plan.json" in refusal("--seed", 7, "--ask", "label,cnf")


def plain(pages):
    return reading.text(pages.blocks)


def holds(formula, values):
    python = formula.replace("¬", " not ").replace("∧", " and ").replace("∨", " or ")
    return bool(eval(python, {}, dict(values)))


@pytest.mark.parametrize("shape", [(3, 2, 1), (4, 3, 1), (5, 1), (6, 3, 1)])
def test_every_step_of_the_key_equals_brute_force(shape):
    plan = Plan(2, shape, seed=3, asked=tuple(PARTS)[1:])
    for variant in variants(plan):
        key, names, n = sheets.key(plan, variant), variant.names, shape[0]
        text = plain(key)
        layers = [(layer.weights.tolist(), layer.biases) for layer in variant.pipeline.network.layers]
        table, v, scores = brute_force(layers, variant.entity.tolist())

        lines = map(reading.text, key.blocks)
        formulas = [found.groups() for line in lines if (found := re.fullmatch(r"(h\d|o) = (.*)", line))]
        cnf = re.search(r"So the CNF is (.*?)\.", text)[1]
        for row, label in table.items():
            values = dict(zip(names, row, strict=True))
            for neuron, formula in formulas:
                values[neuron] = holds(formula, values)
            assert values["o"] == holds(cnf, values) == label

        neurons = [(row, bias) for weights, biases in layers for row, bias in zip(weights, biases, strict=True)]
        least = [min(k for k in range(len(row) + 1) if 2 * k - len(row) + bias >= 0) for row, bias in neurons]
        assert list(map(int, re.findall(r"⌉ \+ \d = (\d)", text))) == least

        printed = dict(re.findall(r"\{([x\d, ]*)\} \| (\S+)", text.split("9. The Shap")[0]))
        assert printed == {", ".join(names[i] for i in sorted(s)): str(value) for s, value in v.items()}

        working, result = re.search(r"Shap\(x\d\) = \(e[^=]*= ([^=]*)= (\S+)", text).groups()
        exact = re.sub(r"(\d+)", r"Fraction(\1)", working.replace("×", "*"))
        assert eval(exact) == Fraction(result) == scores[variant.subject]
        tables = [reading.table([block]) for block in key.blocks]
        assert [sum(Fraction(row[-1]) for row in rows[1:]) for rows in tables if rows and "weight" in rows[0]] == scores
        assert list(map(Fraction, re.findall(r"Shap\(x\d\) = ([-+]\S+)", text))) == scores

        x, (_, *lists) = variant.subject, next(rows for rows in tables if rows and "gate" in rows[0])[-1]
        for bit, listed in zip((1, 0), lists, strict=True):
            entity = [bit if i == x else value for i, value in enumerate(variant.entity.tolist())]
            fixed, others = brute_force(layers, entity)[1], set(range(n)) - {x}
            sums = [sum(fixed[frozenset((*s, x))] for s in combinations(others, k)) for k in range(n)]
            assert listed == ", ".join(map(str, sums))


@pytest.mark.parametrize("given", list(PARTS))
def test_a_sheet_shows_what_is_given_and_nothing_that_is_asked(given):
    asked = tuple(part for part in PARTS if not why_not_asked(part, (given,)))
    plan = Plan(1, seed=0, given=(given,), asked=asked, questions=("Why?",))
    variant = next(variants(plan))
    sheet = sheets.sheet(plan, variant)
    text = plain(sheet)
    shown = {
        "label": "label is 0." in text or "label is 1." in text,
        "d": bool(re.search(r"d \| \d", text)),
        "formula": "h1 = " in text,
        "cnf": ") ∧ (" in text,
        "coalitions": bool(re.search(r"\{\} \| \d", text)),
        "gamma-delta": "x | γ | δ" in text,
        "scores": bool(re.search(r"Shap \| -?\d", text)),
    }
    figures = {block.name for block in sheet.blocks if isinstance(block, Illustration)}
    shown |= {part: PARTS[part] in figures for part in ("network", "sdd", "circuit")}
    assert [part for part in PARTS if shown[part]] == [given]
    assert f"{len(asked) + 1}. Why?" in text
    assert "a 0 enters as -1" in text


@pytest.mark.parametrize(
    ("choices", "error", "words"),
    [
        ({"given": ("network", "cnf")}, InputError, "both given and asked"),
        ({"given": ("circuit",), "asked": ("sdd",)}, InputError, "read off circuit"),
        ({"given": ("sdd",), "asked": ("d",)}, InputError, "give network"),
        ({"asked": ("vtree",)}, InputError, "no part 'vtree'"),
        ({"asked": ()}, InputError, "asks nothing"),
        ({"shape": (40, 3, 1)}, InputError, "3 to 6 features"),
        ({"shape": (4, 3, 2)}, InputError, "one output"),
        ({"count": 10**6}, LimitError, "limit of 500"),
        ({"count": 9, "shape": (3, 1)}, LimitError, "only 8 different functions"),
    ],
)
def test_a_plan_that_cannot_be_met_says_why(choices, error, words):
    with pytest.raises(error, match=words):
        list(variants(Plan(**{"count": 1, "seed": 0} | choices)))


@pytest.mark.parametrize(("shape", "count"), [((3, 2, 1), 30), ((4, 3, 1), 30), ((5, 3, 1), 8), ((6, 1), 4)])
def test_variants_are_equally_hard(shape, count):
    drawn = list(variants(Plan(count, shape, seed=1)))
    sizes = [variant.pipeline.sdd.size for variant in drawn]
    assert len({len(variant.pipeline.cnf) for variant in drawn}) == 1
    assert max(sizes) - min(sizes) <= 4


def test_the_combined_key_has_every_variants_answers_and_paper_may_be_letter(tmp_path):
    made = ask("exercises", "-o", tmp_path, "--count", 3, "--seed", 2, "--paper", "Letter")
    _, *keys = re.split(r"Variant \d", pdf_text(made["all_keys"]).replace("−", "-"))
    for key, exercise in zip(keys, made["exercises"], strict=True):
        assert f"label is {exercise['label']}" in key
        assert all(score in key.split() for score in exercise["scores"])
    for path in (made["all_keys"], made["all_sheets"], made["exercises"][0]["sheet"], made["exercises"][0]["key"]):
        assert re.search(rb"/MediaBox \[0 0 612\.0* 792\.0*\]", Path(path).read_bytes())
