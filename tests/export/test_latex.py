"""The .tex files compile, and print the names as they were typed."""

import json
import re
import string
import unicodedata

import pytest

from explorer.export import catalogue
from explorer.export.latex import latex_of
from explorer.figures.compose import around
from explorer.figures.scene import Stroke, Text
from explorer.figures.tikz import tikz_document
from explorer.teaching.blocks import Pages, Paragraph, Space, grid, table
from explorer.teaching.spans import truth
from tests.export.reading import compiled, pdf_pages, pdf_text
from tests.test_cli import run

NAMES = ["a_b & 50%", r"#1{\end}$", "<x^2>[~]"]
NAMELESS = ("step", "keep", "count", "robustness")


@pytest.fixture
def model(tmp_path):
    layers = [{"weights": [[1, -1, 2], [-1, 1, 1]], "biases": [0.5, -0.25]}, {"weights": [[1, 1]], "biases": [-1]}]
    document = {"name": "R&D größe 年齢", "features": NAMES, "layers": layers}
    (path := tmp_path / "m.json").write_text(json.dumps(document), encoding="utf-8")
    return path


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("view", [view for view in catalogue.views_with(".tex") if view not in NAMELESS])
def test_every_view_with_latex_compiles_and_keeps_its_names(model, tmp_path, view):
    assert run("export", model, "--view", view, "-o", tmp_path / "v.tex").exit_code == 0
    assert r"\& 50\%" in (tmp_path / "v.tex").read_text(encoding="utf-8")
    pages = pdf_pages(compiled(tmp_path / "v.tex"))
    assert all(squeezed(name) in squeezed("".join(pages)) for name in NAMES)
    assert len(pages) == 1 or view not in ("network", "vtree", "sdd", "map", "circuit")


def test_the_papers_clauses_weights_and_score_are_written(tmp_path):
    def source(view):
        run("export", "paper", "--entity", "0,0,1", "--view", view, "-o", tmp_path / "v.tex")
        return (tmp_path / "v.tex").read_text(encoding="utf-8")

    clauses = re.findall(r"lnot\\\)x\\textsubscript\{(\d).*lor.*lnot\\\)x\\textsubscript\{(\d)", source("cnf"))
    assert sorted(clauses) == [("1", "2"), ("1", "3"), ("2", "3")]
    assert r"x\textsubscript{3} & 1 & \(-\)0.1667" in source("shap")
    lines = re.findall(r"\\path\[draw=bnn-(?:yes|no)[^]]*opacity[^]]*\] (.*);", source("network"))
    assert "".join(lines).count(" -- ") == 12


def test_any_character_and_any_size_compiles(tmp_path):
    every = string.printable + "".join(map(chr, [*range(0xA0, 0x180), *range(0x391, 0x3CA), *range(0x2200, 0x22A6)]))
    rows = [[f"[{k}]*", truth(True, every[k])] for k in range(90)]
    blocks = Paragraph(every), table(["long", "table"], rows), grid(["to", "fill"], [["in", Space(2)]])
    (tmp_path / "all.tex").write_text(latex_of(Pages("", blocks)), encoding="utf-8")
    assert "[89]*" in pdf_text(compiled(tmp_path / "all.tex"))

    wide = around([Stroke(((0, 0), (90_000, 300)), "#123456"), Text(89_000, 0, "far", "#000000", 13)])
    (tmp_path / "wide.tex").write_text(tikz_document(wide), encoding="utf-8")
    assert pdf_pages(compiled(tmp_path / "wide.tex")) == ["far"]


def test_each_character_that_latex_spells_out_prints_as_itself(tmp_path):
    """In the sans-serif type of figures, whose fonts have other glyphs in some places than those of a text."""
    characters = "£$&%#<>|{}_~^[]*ßæÆœŒøØéüñçå≤≥×±−γδ∧∨¬"
    marks = [Text(0, 30 * k, f"a{c}b", "#000000", 13, bold=bool(k % 2)) for k, c in enumerate(characters)]
    marks += [Text(90, mark.y, mark.text, "#000000", 13, bold=not mark.bold) for mark in marks]
    (tmp_path / "c.tex").write_text(tikz_document(around(marks)), encoding="utf-8")
    printed = unicodedata.normalize("NFKC", squeezed(pdf_text(compiled(tmp_path / "c.tex"))))
    assert [c for c in characters if printed.count(f"a{c}b") != 2] == []


def test_a_view_without_latex_names_those_with(tmp_path):
    result = run("export", "paper", "--view", "growth", "-o", tmp_path / "v.tex")
    assert (result.exit_code, "network, formula" in result.stderr) == (2, True)


def test_the_tables_of_scores_call_a_class_by_its_name(tmp_path):
    layers = [{"weights": [[1, 1], [-1, 1], [1, -1]], "biases": [0, 0.5, 0.2]}]
    (model := tmp_path / "m.json").write_text(json.dumps({"classes": ["cat", "dog", "emu"], "layers": layers}))

    def source(view, *options):
        assert run("export", model, "--view", view, *options, "-o", tmp_path / "v.tex").exit_code == 0
        return (tmp_path / "v.tex").read_text(encoding="utf-8")

    dog = "{``}dog{''}"  # it wins for 0,0 and 0,1
    assert f"The probability of {dog} is 0.5000, and this entity gets {dog}." in source("shap", "--entity", "0,1")
    assert f"row & gets {dog} &" in source("data", "--all", "--class", "1")
