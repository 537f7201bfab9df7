"""Homework, the handout and LaTeX from a live window, whose workers write them."""

import re

from PySide6.QtWidgets import QMessageBox

from explorer.export.waiting import NotYet
from explorer.gui import printing
from explorer.gui.dialogs.homework import HomeworkDialog
from explorer.gui.dialogs.marking import MarkingDialog
from tests.export.reading import pdf_text
from tests.gui.driver import choose, click, settle, trigger, wait_until
from tests.test_cli import ask


def test_documents_and_homework_come_from_the_menus(open_window, tmp_path):
    window = open_window(live=True, wait=False)
    window.exports.export(tmp_path / "handout.pdf", "handout")
    window.exports.export(tmp_path / "circuit.tex", "circuit")
    window.exports.export(tmp_path / "steps.pdf", "steps-sdd-from-cnf")
    wait_until(lambda: len(list(tmp_path.glob("[!.]*"))) == 3 or window.findChild(QMessageBox))
    assert "g₈ ∨" in pdf_text(tmp_path / "handout.pdf")
    assert "Step 2 of" in pdf_text(tmp_path / "steps.pdf")
    assert r"{g\({}_8\) \(\lor\)}" in (tmp_path / "circuit.tex").read_text(encoding="utf-8")

    trigger(window, "Make homework")
    dialog = window.findChild(HomeworkDialog)
    dialog.count.setValue(2)
    dialog.folder.setText(str(tmp_path / "week 4"))
    dialog.questions.setPlainText("Why is it fast?\n")
    choose(dialog.parts["circuit"], "given")
    click(dialog.ok)
    assert "read off circuit" in dialog.problem.text()
    choose(dialog.parts["sdd"], "left out")
    click(dialog.ok)
    settle(window)
    sheet = pdf_text(tmp_path / "week 4" / "sheets" / "sheet-02.pdf")
    assert ("The circuit" in sheet, "SDD" in sheet, "7. Why is it fast?" in sheet) == (True, False, True)
    assert "Shap(x4) =" in pdf_text(tmp_path / "week 4" / "keys" / "key-02.pdf")
    assert re.search(r"seed \d{7}", pdf_text(tmp_path / "week 4" / "keys" / "key-02.pdf"))


def test_an_export_still_waits_while_another_is_written(open_window, tmp_path, monkeypatch):
    window, ready, export_job = open_window(), set(), printing.export_job

    def once_ready(results, path, *more):
        if path.name not in ready:
            raise NotYet
        return export_job(results, path, *more)

    monkeypatch.setattr(printing, "export_job", once_ready)
    for name in ("slow.cnf", "quick.cnf"):
        window.exports.export(tmp_path / name)
    for name in ("quick.cnf", "slow.cnf"):
        ready.add(name)
        window.doc.progressed.emit()
        assert "p cnf 3 3" in (tmp_path / name).read_text(encoding="utf-8")
    assert not window.files.awaited


def test_homework_is_marked_from_the_menu(open_window, tmp_path):
    (exercise,) = ask("exercises", "-o", tmp_path, "--count", 1, "--ask", "label,cnf")["exercises"]
    (tmp_path / "ada.txt").write_text(f"sheet: 1\nlabel: {exercise['label']}\ncnf: x1", encoding="utf-8")
    window = open_window()
    trigger(window, "Mark homework")
    dialog = window.findChild(MarkingDialog)
    dialog.folder.setText(str(tmp_path))
    click(dialog.ok)
    assert "answer files" in dialog.problem.text()
    dialog.take([str(tmp_path / "ada.txt")])
    click(dialog.ok)
    settle(window)
    assert dialog.marks.toPlainText().split()[-4:] == ["ada.txt", "1", "right", "wrong"]
    assert ",1,1,0,1,2," in (tmp_path / "marks.csv").read_text(encoding="utf-8")
