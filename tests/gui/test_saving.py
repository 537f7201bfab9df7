"""What a save holds, and what counts as one."""

from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QMessageBox

from explorer import load
from explorer.formats import json_model
from explorer.model import editing
from explorer.model.distribution import Distribution
from explorer.workspace import lesson_file
from explorer.workspace.lesson import EVERY_ENTITY, TourStep
from explorer.workspace.tour import scene_of
from tests.gui.driver import answer

Button = QMessageBox.StandardButton
FILES = Path(__file__).parents[1] / "fixtures" / "editing"
PAY = """member,age,region,joined,income
1,25,north,2024-01-01,91234.5
0,61,south,2024-06-01,777.25
1,40,south,2024-06-01,5
"""


@pytest.fixture
def with_pay(open_window, tmp_path):
    (tmp_path / "pay.csv").write_text(PAY, encoding="utf-8")

    def opener(kind=""):
        window = open_window(FILES / "sliders.json")
        window.files.open_table(tmp_path / "pay.csv", kind)
        return window

    return opener


def has_pay(path):
    text = path.read_text(encoding="utf-8")
    assert ("91234" in text) == ("pay.csv" in text)
    return "91234" in text


def test_a_table_is_left_out_also_of_a_tour_and_its_marginals_are_probabilities(with_pay, tmp_path):
    window = with_pay("marginals")
    window.doc.change(tour=(TourStep("Look.", scene_of(window.doc.lesson)),))
    window.doc.edit(editing.remove_input(window.doc.model, 0))
    window.exports.export(path := tmp_path / "week.lesson")
    lesson = lesson_file.open_lesson(path)
    assert not has_pay(path)
    assert (lesson.table.name, lesson.entity) == (EVERY_ENTITY, window.doc.lesson.entity)
    assert lesson.tour[0].scene.game.distribution.probabilities == pytest.approx(
        [n / 3 for n in (2, 1, 1, 1, 1, 2, 2, 1)]
    )
    assert "without your own rows" in window.status.text.text()
    assert not window.doc.modified


def test_a_background_is_asked_about_and_rows_that_were_chosen_stay(with_pay, open_window, tmp_path):
    window, path = with_pay("background"), tmp_path / "week.lesson"
    window.files.save_to(path)
    answer(window, Button.Cancel)
    assert not path.exists()
    for choice in (Button.No, Button.Yes):
        window.files.save_to(path)
        assert "rows of your own" in answer(window, choice)
        assert has_pay(path) == (choice == Button.Yes)

    other = open_window()
    other.files.open(path)
    for each in (window, other):
        each.doc.edit(editing.add_input(each.doc.model))
        each.files.save_to(path)
        assert lesson_file.open_lesson(path) == each.doc.lesson

    window.doc.undo()
    window.doc.play(distribution=Distribution())
    (tmp_path / "pay.csv").write_text(PAY + "0,33,north,2024-06-01,8\n", encoding="utf-8")
    window.files.open_table(tmp_path / "pay.csv")
    window.files.save_to(path)
    assert not has_pay(path)


def test_a_models_entities_are_left_out_unless_it_is_an_example(with_pay, open_window, tmp_path):
    lesson = with_pay().doc.lesson
    (tmp_path / "kept.json").write_text(json_model.to_text(replace(lesson.model, entities=lesson.table)), "utf-8")
    window, path = open_window(tmp_path / "kept.json"), tmp_path / "week.lesson"
    window.files.save_to(path)
    assert not has_pay(path)
    window.files.save_to(path, with_rows=True)
    assert has_pay(path)

    window.files.open_example("misleading")
    window.doc.edit(editing.remove_input(window.doc.model, 0))
    window.files.save_to(path)
    assert len(lesson_file.open_lesson(path).table) == len(load("misleading").entities)


def test_real_inputs_are_rows_too(open_window, tmp_path):
    (tmp_path / "pay.csv").write_text("income,spend\n91234.5,3\n1,91234.25\n", encoding="utf-8")
    window = open_window()
    window.files.open(FILES / "tie.lesson")
    window.files.open_table(tmp_path / "pay.csv")
    window.files.save_to(tmp_path / "week.lesson")
    answer(window, Button.No)
    window.exports.export(tmp_path / "network.json")
    for name in ("week.lesson", "network.json"):
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert '"real"' in text
        assert "91234" not in text


def test_an_export_is_no_save(open_window, tmp_path):
    window = open_window()
    window.doc.edit(window.doc.model.renamed(["a", "b", "c"]))
    window.exports.export(tmp_path / "network.json")
    assert not window.close()
    assert "unsaved changes" in answer(window, Button.Cancel)


def test_opening_the_file_that_the_edits_are_then_saved_to_shows_them(open_window, tmp_path):
    lesson_file.save(lesson_file.open_lesson("paper"), path := tmp_path / "week.lesson")
    window = open_window()
    window.files.open(path)
    window.doc.edit(window.doc.model.renamed(["a", "b", "c"]))
    window.files.open(path)
    answer(window, Button.Save)
    assert (window.doc.model.feature_names, window.doc.modified) == (("a", "b", "c"), False)
