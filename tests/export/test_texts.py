"""A view in words says the same in the window and in every format, and users' text stays text."""

import re
from dataclasses import replace
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer import load
from explorer.export import catalogue
from explorer.export.html import html_of
from explorer.export.views import texts
from explorer.gui.prose import Prose
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.blocks import Heading, Pages, Paragraph, table
from explorer.teaching.spans import bold, name
from explorer.teaching.wording import labels_of
from explorer.workspace import lesson_file
from explorer.workspace.results import Results
from tests.derivations.reading import text
from tests.export.reading import pdf_text
from tests.test_cli import run

pytestmark = pytest.mark.usefixtures("qapp")


def letters(words):
    """A PDF's reader may take a table's cells, or a subscript, in another order."""
    return sorted("".join(words.split()))


def searching(example, search):
    lesson = lesson_file.open_lesson(example)
    return replace(lesson, inquiry=replace(lesson.inquiry, clause_search=search))


@pytest.mark.parametrize("view", ["formula", "cnf", "coalitions"])
def test_the_window_and_the_files_have_the_same_words(tmp_path, view):
    shown, prose = catalogue.function_of(view)(Results(lesson_file.open_lesson("paper"))), Prose("")
    if view == "cnf":
        words = " ".join(shown().texts)
    else:
        prose.display(shown)
        words = prose.toPlainText()
    assert len(words) > 60
    for suffix in (".pdf", ".svg"):
        assert run("export", "paper", "--view", view, "-o", tmp_path / f"v{suffix}").exit_code == 0
    svg = "".join(re.findall(r"<text[^>]*>([^<]*)", (tmp_path / "v.svg").read_text(encoding="utf-8")))
    assert letters(pdf_text(tmp_path / "v.pdf")) == letters(unescape(svg)) == letters(words)


def test_exports_obey_the_clause_search(tmp_path):
    lesson_file.save(searching("paper", "~x3"), tmp_path / "a.lesson")
    for suffix in (".pdf", ".tex"):
        run("export", tmp_path / "a.lesson", "--view", "cnf", "-o", tmp_path / f"c{suffix}")
    printed = pdf_text(tmp_path / "c.pdf")
    assert "2 of 3 clauses" in printed
    assert re.findall(r"¬x.", printed) == ["¬x₁", "¬x₃", "¬x₂", "¬x₃"]
    assert re.findall(r"subscript\{(\d)", (tmp_path / "c.tex").read_text(encoding="utf-8")) == list("1323")


def test_a_literal_is_found_as_it_is_written():
    found = texts.cnf(Results(searching("housing", "¬(NEAR BAY)")), most=1000)[1:]
    every = texts.cnf(Results(searching("housing", "")), most=1000)[1:]
    assert len(found) == sum("¬(NEAR BAY)" in text(clause) for clause in every) > 0


def test_a_class_is_called_by_its_name():
    results = Results(lesson_file.open_lesson("housing"))
    answer = results.lesson.model.classes[results.label]
    scenes = [catalogue.function_of(view)(results)() for view in ("shap", "reasons", "keep", "count", "influence")]
    for said in (text(texts.cnf(results, 40)), *(" ".join(scene.texts) for scene in scenes)):
        assert f"“{answer}”" in said
        assert not re.search(r"(?<!average )label [01]", said)
    three = replace(Model.of(Network.random((3, 3), 0)), classes=("cat", "dog", "eel"))
    assert labels_of(three, 1) == ("a class other than “dog”", "“dog”")
    assert labels_of(load("paper"), 0) == ("class 1", "class 0")


@given(st.lists(st.sampled_from([*"<>&;\"'/\\ab1", "<b>", "</p>", "&lt;", "<!--"]), min_size=1).map("".join))
def test_any_text_stays_text(typed):
    blocks, prose = (Heading(typed), Paragraph(bold(name(typed))), table([typed], [[typed]])), Prose("")
    prose.display(blocks)
    assert prose.toPlainText().split() == [typed] * 4
    body = html_of(Pages("", blocks)).partition("<body>")[2]
    assert unescape(re.sub("<[^>]*>", " ", body)).replace(" ", "").replace("\n", "") == typed * 4
