"""A seeded monkey that mixes everything the window can do, on every kind of model.

For a long run with live workers: python -m tests.gui.monkey SEED MOVES [KIND ...]
"""

import random
import re
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QEvent, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QDialog,
    QLabel,
    QMenu,
    QTextBrowser,
)

from explorer import load
from explorer.errors import InputError
from explorer.export import catalogue
from explorer.formats.models import example_path
from explorer.gui.dialogs.tour import TourEditor
from explorer.gui.document import Document
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.start import application
from explorer.gui.views.gallery import Gallery
from explorer.gui.widgets import Choice
from explorer.gui.window import Window
from explorer.model import editing
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.runtime.jobs import Runner
from explorer.tables.reading import read_entities
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace import between
from explorer.workspace.lesson import PAGES, DataView, Lesson, ShapView
from explorer.workspace.lesson_file import open_lesson
from explorer.workspace.stages.workers import WORKERS
from tests.gui.driver import LEFT, choose, close_popups, settle
from tests.gui.legible import in_sight
from tests.gui.test_network_page import random_edit

WIDER = Path(__file__).parents[1] / "fixtures" / "models" / "wider"
FILES = {
    "dimacs": ("f.cnf", "p cnf 4 3\n1 -2 0\n2 3 -4 0\n-1 4 0\n"),
    "formula": ("f.formula", "(a & b) | (c & ~d)\n"),
    "sdd": ("f.sdd", "sdd 5\nL 0 0 1\nL 1 2 2\nL 2 0 -1\nF 3\nD 4 1 2 0 1 2 3\n"),
    "nnf": ("f.nnf", "nnf 7 6 2\nL 1\nL -1\nL 2\nL -2\nA 2 0 2\nA 2 1 3\nO 1 2 4 5\n"),
}
SMALL_KINDS = ("paper", "classes", *FILES, "constant")
KINDS = (*SMALL_KINDS, "housing", "real", "digits", "mnist", "hopeless")
MENU_ITEMS = (
    *("Undo", "Undo", "Redo", "Next entity", "Random entity", "Cancel, or clear the selection", "Next stage"),
    *("How the scores are defined", "Split one-hot groups", "Hide the answers", "Presentation"),
    *("Next step", "Previous step", "Copy this picture"),
)
VIEWS = [
    *({"page": page} for page in PAGES if page != "speed"),
    *({"page": "sdd", "companion": companion} for companion in ("map", "vtree")),
    *({"page": "shap", "shap_view": view} for view in get_args(ShapView)),
    *({"page": "data", "data_view": view} for view in get_args(DataView)),
]
"""The layouts whose content follows from the lesson alone, and not from a clock."""


def lesson_of(kind, folder):
    if kind in FILES:
        name, text = FILES[kind]
        (folder / name).write_text(text)
        (folder / "f.vtree").write_text("vtree 3\nL 0 1\nL 2 2\nI 1 0 2\n")
        return open_lesson(folder / name)
    if kind == "real":
        lesson = open_lesson(WIDER / "torch_real_inputs_a.onnx", inputs="real")
        return between.with_table(lesson, read_entities(WIDER / "raw-a.csv", lesson.model))
    if kind == "constant":
        return Lesson.of(editing.set_weights(load("majority"), 0, 0, {}, 99))
    shapes = {"classes": (5, 4, 3), "hopeless": (100, 30, 1)}
    return Lesson.of(Model.of(Network.random(shapes[kind], 1)) if kind in shapes else load(kind))


def words(pane):
    """All that the pane says, with times left out."""
    texts = [each.text() for each in in_sight(pane, QLabel)]
    texts += [each.toPlainText() for each in in_sight(pane, QTextBrowser)]
    canvases = [each for each in in_sight(pane, SceneView) if each.accessibleName() != "The timings"]
    texts += [each.scene.description for each in canvases]
    return sorted(re.sub(r"[\d.,]+ [µm]?s\b", "", text) for text in texts)


class Monkey:
    def __init__(self, window, seed, folder):
        self.window, self.doc, self.rng, self.folder = window, window.doc, random.Random(seed), folder
        self.log = []

    def move(self):
        weights = {
            self.turn_page: 5,
            self.derive: 3,
            self.press: 6,
            self.pick: 4,
            self.point: 6,
            self.use_menu: 5,
            self.flip: 3,
            self.edit: 3,
            self.focus: 1,
            self.type_formula: 1,
            self.compare: 0.5,
            self.record: 0.7,
            self.export: 1,
            self.save_and_reopen: 0.5,
        }
        move = self.rng.choices(list(weights), list(weights.values()))[0]
        self.log.append(move.__name__)
        move()
        QApplication.processEvents()
        for _ in range(3):  # in the popover or the menu that the move has opened
            if popup := QApplication.activePopupWidget():
                self.use_popup(popup)
        self.close_dialogs()
        self.doc.lesson.check()

    def use_popup(self, popup):
        if isinstance(popup, QMenu):
            popup.close()
            self.rng.choice(popup.actions()).trigger()
        elif not isinstance(popup.content, Gallery) and (buttons := list(in_sight(popup, QAbstractButton))):
            self.rng.choice(buttons).click()

    def close_dialogs(self):
        close_popups()
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _one(self, *kinds):
        found = [widget for kind in kinds for widget in in_sight(self.window, kind) if widget.isEnabled()]
        widget = self.rng.choice(found)
        self.log[-1] += f" {type(widget).__name__} {widget.accessibleName()}"
        return widget

    def turn_page(self):
        self.doc.change(derivation=None)
        self.doc.arrange(**self.rng.choice(VIEWS))

    def derive(self):
        name = self.rng.choice(list(DERIVATIONS))
        layout = replace(self.doc.lesson.layout, page=DERIVATIONS[name].page)
        self.doc.change(derivation=name, layout=layout, step=self.rng.choice([1, 2, 3, 5, 20, 10**6]))

    def press(self):
        widget = self._one(QAbstractButton)
        if widget.text() not in ("Play", "Speed", "Take the tour") and "Speed" not in widget.toolTip():
            self.log[-1] += widget.text()
            widget.click()

    def pick(self):
        if any(each.isEnabled() for each in in_sight(self.window, Choice)) and (choice := self._one(Choice)).count():
            choose(choice, self.rng.choice(choice._items)[1])

    def point(self):
        if not any(list(in_sight(self.window, kind)) for kind in (SceneView, QAbstractItemView)):
            return
        widget = self._one(SceneView, QAbstractItemView)
        if isinstance(widget, SceneView):
            places = [QPoint(*map(round, spot.box.centre)) for spot in widget.scene.hotspots]
        else:
            places, widget = [], widget.viewport()
        anywhere = QPoint(self.rng.randint(1, widget.width() + 1), self.rng.randint(1, widget.height() + 1))
        click = self.rng.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])
        click(widget, LEFT, pos=self.rng.choice([anywhere, *places]))

    def use_menu(self):
        item = self.rng.choice(MENU_ITEMS)
        self.log[-1] += f" {item}"
        self.window.menus.actions[item].trigger()

    def flip(self):
        self.doc.toggle(self.rng.randrange(self.doc.model.n_features))

    def edit(self):
        if self.doc.model.network and editing.is_reshapable(self.doc.model.network):
            with suppress(InputError):
                self.doc.edit(random_edit(self.doc.model, self.rng))

    def focus(self):
        n = self.doc.model.n_features
        self.doc.set_focus(tuple(sorted(self.rng.sample(range(n), self.rng.randint(0, min(n, 5))))))

    def type_formula(self):
        if self.doc.model.classifier.enters_at == "formula":
            self.doc.arrange(page="overview")
            typed = self.rng.choice(["a", "a & ~a", "a | (b", "(p ^ q) & r | b", "a & b & c & d & e & f & g"])
            line = self.window.page().formula.text
            line.selectAll()
            QTest.keyClicks(line, typed)

    def compare(self):
        self.window.changes.open_file(self.window.files, example_path(self.rng.choice(["paper", "xor", "housing"])))

    def record(self):
        editor = TourEditor(self.doc, self.window)
        editor.show()
        editor.record.click()
        choose(editor.ask, self.rng.choice(editor.ask._items)[1])
        self.rng.choice([editor.earlier, editor.retake, editor.retake, editor.remove]).click()

    def export(self):
        slow = "timing", "growth", "sampling", "page"
        view = self.rng.choice([view for view in catalogue.VIEWS if view not in slow])
        path = self.folder / f"{view}{self.rng.choice(catalogue.suffixes_of(view))}"
        self.log[-1] += f" {path.name}"
        self.window.exports.export(path, view)

    def save_and_reopen(self):
        path, lesson = self.folder / "saved.lesson", self.doc.lesson
        self.window.files.save_to(path, with_rows=True if lesson.is_between else None)
        settle(self.window, files_only=True)
        reopened = between.shown(open_lesson(path))
        for name in ("entity", "layout", "selection", "derivation", "hidden"):
            assert getattr(reopened, name) == getattr(lesson, name), name
        for name in ("focus", "groups", "class_index"):
            assert getattr(reopened.game, name) == getattr(lesson.game, name), name
        self.doc.open(reopened, path)

    def check_against_a_fresh_window(self):
        """No view may show what is left from an earlier state."""
        self.window.changes.dismiss.click()
        self.doc.arrange(**self.rng.choice(VIEWS), presenting=False)
        self.doc.resume()
        settle(self.window)
        self.close_dialogs()
        fresh = Window(Document(self.doc.lesson, self.doc.runner and Runner(WORKERS)), scheme="light")
        fresh.resize(self.window.size())
        fresh.show()
        fresh.doc.publish()
        settle(fresh)
        try:
            assert words(self.window.page()) == words(fresh.page())
        finally:
            fresh.close()
            fresh.deleteLater()


def main(seed, moves, kinds):
    application(offscreen=True)
    window = Window(Document(Lesson.of(load("paper")), Runner(WORKERS)), scheme="light")
    window.show()
    with tempfile.TemporaryDirectory() as folder:
        for kind in kinds:
            print(kind, flush=True)
            monkey = Monkey(window, f"{seed} {kind}", Path(folder))
            window.doc.open(lesson_of(kind, Path(folder)))
            for _ in range(moves):
                start = time.thread_time()
                monkey.move()
                if (seconds := time.thread_time() - start) > 0.4:
                    print(f"  {seconds:.2f} s in {monkey.log[-1]}, on {window.doc.lesson.layout.page}", flush=True)
                patience = time.monotonic() + monkey.rng.choice([0, 0.1, 0.5])
                while window.doc.results.working and time.monotonic() < patience:
                    QTest.qWait(5)
            window.status.cancel_all()
            settle(window, files_only=True)
            if kind not in ("mnist", "hopeless") and moves > 50:
                monkey.check_against_a_fresh_window()
    window.doc.runner.close()
    heavy = {"numba", "pysdd", "pygraphviz", "graphviz"} & set(sys.modules)
    assert not heavy, f"the window's process loaded {heavy}"


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3:] or KINDS)
