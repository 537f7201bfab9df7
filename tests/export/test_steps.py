"""A derivation's file has each of its steps."""

import re

import pytest

from explorer.export import catalogue
from explorer.export.html import html_of
from explorer.export.steps import derivation_pages
from explorer.teaching.derivations.step import Listed, Step
from explorer.workspace import lesson_file
from explorer.workspace.results import Results
from explorer.workspace.stages import stepping
from tests.export.reading import pdf_text
from tests.test_cli import run


@pytest.mark.parametrize(("view", "name"), catalogue.STEPS.items())
def test_the_pdf_has_every_steps_sentence_in_order(qapp, tmp_path, view, name):
    run("export", "paper", "--view", view, "-o", tmp_path / "s.pdf")
    derivation = Results(lesson_file.open_lesson("paper")).value(stepping.BY_NAME[name])
    sections = re.split(r"Step \d+ of \d+", pdf_text(tmp_path / "s.pdf"))[1:]
    for step, section in zip(derivation, sections, strict=True):
        sentence = str(step.caption)
        assert all(word in section for word in re.findall(r"[a-z]{4,}", sentence))


def test_the_subject_picks_the_feature_or_the_neuron(tmp_path):
    def text(view, subject):
        run("export", "paper", "--entity", "0,0,1", "--view", view, "--subject", subject, "-o", tmp_path / "s.html")
        return re.sub("(?s)<style.*?</style>|<[^>]*>", "", (tmp_path / "s.html").read_text(encoding="utf-8"))

    assert re.search(r"Shap\(x3\) = .* = −1/6", text("steps-gamma-delta", "x3"))
    formula = text("steps-formula", "h3")
    assert ("h3" in formula, "h1 " in formula) == (True, False)


def test_a_long_derivation_says_which_steps_are_left_out():
    page = html_of(derivation_pages("Long", Listed([Step(f"number {k + 1}.", ()) for k in range(500)])))
    assert re.findall(r"number (\d+)", page) == list(map(str, [*range(1, 16), 498, 499, 500]))
    assert "Steps 16 to 497 are left out" in page
