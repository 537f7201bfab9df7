import base64
import re
from dataclasses import replace

import pytest

from explorer.gui.figures import pdf
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.teaching.blocks import Heading, Pages, Space, table
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson
from tests.export.reading import pdf_pages, pdf_text
from tests.test_cli import run

pytestmark = pytest.mark.usefixtures("qapp")


def html_text(path):
    """With that of its pictures."""
    page = path.read_text(encoding="utf-8")
    pictures = [base64.b64decode(svg).decode() for svg in re.findall('base64,(.*?)"', page)]
    return " ".join(re.sub("<[^>]*>", "", part) for part in (page, *pictures))


def test_the_pdf_has_numbered_pages_with_every_stage(tmp_path):
    run("export", "paper", "--entity", "0,0,1", "--view", "handout", "-o", tmp_path / "h.pdf")
    pages = pdf_pages(tmp_path / "h.pdf")
    assert len(pages) > 1
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, start=1))
    for words in ("Its label is 1", "at least 2 of 3", "(¬x1 ∨ ¬x2)", "It has size 6", "g₈ ∨", "−0.167"):
        assert words in " ".join(pages)


def test_every_entity_gets_its_own_label_and_scores(tmp_path):
    run("export", "paper", "--entity", "0,0,1", "--entity", "1,1,1", "-o", tmp_path / "h.html")
    text = html_text(tmp_path / "h.html")
    assert re.findall(r"Its label is (\d)", text) == ["1", "0"]
    assert text.count("−0.167") == 1 + 3

    too_many = run("export", "housing", "--all", "-o", tmp_path / "all.html")
    one_only = run(
        "export", "paper", "--entity", "0,0,1", "--entity", "1,1,1", "--view", "sdd", "-o", tmp_path / "s.svg"
    )
    assert (too_many.exit_code, one_only.exit_code) == (3, 2)
    assert [path.name for path in tmp_path.iterdir()] == ["h.html"]


@pytest.mark.parametrize(("suffix", "read"), [(".html", html_text), (".pdf", pdf_text)])
def test_a_hidden_handout_asks_and_gives_nothing_away(tmp_path, suffix, read):
    lesson_file.save(replace(lesson_file.open_lesson("paper"), hidden=True), tmp_path / "a.lesson")
    run("export", tmp_path / "a.lesson", "--view", "handout", "-o", tmp_path / f"h{suffix}")
    text = read(tmp_path / f"h{suffix}")
    assert all(words in text for words in ("uniform", "a 0 enters as −1", "+0.16", "Draw the classifier's SDD"))
    assert not re.search("[∨∧¬⊤⊥]|at least|d =|label is|Hide the answers|0.167", text)


def test_a_long_table_loses_no_row_and_a_heading_stays_with_its_text(tmp_path):
    long = table(["k"], [[f"row{k}."] for k in range(150)])
    blocks = Space(30), Heading("Late"), Space(4), long
    (tmp_path / "t.pdf").write_bytes(pdf.pdf_of([pdf.typeset(Pages("Title", blocks))]))
    pages = pdf_pages(tmp_path / "t.pdf")
    assert "Late" in pages[1]
    assert re.findall(r"row(\d+)\.", " ".join(pages)) == list(map(str, range(150)))


def test_a_formula_is_printed_in_symbols_and_a_picture_gets_the_map(tmp_path, capfd):
    (tmp_path / "f.formula").write_text('(a & "b c") or not d  # a comment', encoding="utf-8")
    run("export", tmp_path / "f.formula", "--view", "handout", "-o", tmp_path / "f.pdf")
    assert 'The formula (a ∧ "b c") ∨ ¬d The CNF' in pdf_text(tmp_path / "f.pdf")

    run("export", "digits", "--view", "handout", "-o", tmp_path / "d.pdf")
    pages = pdf_pages(tmp_path / "d.pdf")
    assert len(pages) <= 4
    assert "chance of “8”" in " ".join(pages)
    assert "qt.svg" not in capfd.readouterr().err


def test_a_worksheet_says_which_class_to_explain_without_its_name(tmp_path):
    model = replace(Model.of(Network.random((3, 3), 0)), classes=("cat", "dog", "eel"))
    lesson_file.save(replace(Lesson.of(model), hidden=True), tmp_path / "a.lesson")
    run("export", tmp_path / "a.lesson", "-o", tmp_path / "h.html")
    text = html_text(tmp_path / "h.html")
    assert "label 1 means the class that this entity gets" in text
    assert not re.search(r"\b(cat|dog|eel)\b", text)


@pytest.mark.parametrize(("weight", "asks_for_d"), [(2, True), (0.123457, False)])
def test_a_worksheets_table_has_the_weights_in_the_units_of_its_picture(tmp_path, weight, asks_for_d):
    model = Model.of(Network.from_real([([[1, -1, weight]], [0.5])]))
    lesson_file.save(replace(Lesson.of(model), hidden=True), tmp_path / "a.lesson")
    run("export", tmp_path / "a.lesson", "-o", tmp_path / "h.html")
    text = html_text(tmp_path / "h.html")
    assert f"bias bo+1−1+{weight}+0.5" in text
    assert ("find d" in text) == asks_for_d
