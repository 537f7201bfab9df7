"""What must hold on every page: all text can be read, and the keyboard reaches every control.

To check one page while working on it: pytest tests/gui/test_every_page.py -k "housing and sdd"
"""

import random
from dataclasses import replace
from typing import get_args

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTextEdit,
    QWidget,
)

from explorer.figures.scene import Figure, Scene, Text
from explorer.formats.models import example_names
from explorer.gui import theme
from explorer.gui.cards import PopoverButton
from explorer.gui.document import Document
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.widgets import label
from explorer.gui.window import Window
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace.lesson import PAGES, DataView, Selection, ShapView
from explorer.workspace.lesson_file import open_lesson
from tests.gui.driver import go, settle
from tests.gui.legible import faults, in_sight

SCREENS = [(1280, 720, False), (1920, 1080, False), (1093, 614, False), (1280, 720, True)]
"""Width, height, and whether it is a presentation. The third is what 1366×768 leaves at 125%."""
CONTROLS = QAbstractButton | QComboBox | QLineEdit | QAbstractSpinBox | QSlider | SceneView
CONTROLS |= QAbstractItemView | QTextEdit | QPlainTextEdit
IN_FULL = ("paper", "housing", "digits")
"""The other examples are seen on each page's first view only."""


@pytest.fixture(scope="module", params=example_names())
def example(request, qapp):
    window = Window(Document(open_lesson(request.param)), scheme="light")
    window.doc.try_compiling()
    window.show()
    yield request.param, window
    window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def states(name, page):
    """The page as it opens, each of its other views, and with something selected."""
    lesson, rng = open_lesson(name), random.Random(f"{name} {page}")
    row = rng.randrange(len(lesson.table)) if lesson.table else 0
    yield "at first", {"row": row, "derivation": None, "selection": None}, {}
    if name not in IN_FULL:
        return
    field, views = {"shap": ("shap_view", ShapView), "data": ("data_view", DataView)}.get(page, ("", None))
    for view in get_args(views)[1:]:
        yield view, {}, {field: view}
    yield "with a selection", {"selection": Selection("neuron" if page in ("network", "formula") else "feature", 0)}, {}
    for derivation, about in DERIVATIONS.items():
        if about.page == page and name == "paper":
            step = rng.randint(1, 5)
            yield f"{derivation}, step {step}", {"derivation": derivation, "step": step, "selection": None}, {}


def visit(example, page):
    name, window = example
    first = replace(open_lesson(name).layout, page=page)
    for title, fields, layout in states(name, page):
        if "row" in fields:
            window.doc.pick(fields.pop("row"))
        window.doc.change(**fields, layout=replace(first, **layout))
        settle(window)
        yield title


def skip_slow(example, page):
    if page == "speed" and example[0] not in ("paper", "housing"):
        pytest.skip("the page is the same for every model, and takes long to measure")


@pytest.mark.parametrize("page", PAGES)
def test_all_text_can_be_read(example, page):
    skip_slow(example, page)
    window, found = example[1], []
    for title in visit(example, page):
        for width, height, presenting in SCREENS:
            window.resize(width, height)
            window.doc.arrange(presenting=presenting)
            window.resize(width, height)
            settle(window)
            where = f"{title}, {width}×{height}{' presenting' * presenting}"
            if window.size().toTuple() != (width, height):
                found.append(f"{where}: the window grew to {window.size().toTuple()}")
            found += [f"{where}: {fault}" for fault in faults(window)[:3]]
        window.doc.arrange(presenting=False)
    assert not found, "\n".join(found)


def controls_of(window):
    """Without the parts of a control, such as a table's header or the field in a spin box."""
    found = [widget for widget in in_sight(window) if isinstance(widget, CONTROLS) and widget.isEnabled()]
    wholes = [widget for widget in found if not isinstance(widget, SceneView)]
    return [
        widget for widget in found if not any(whole is not widget and whole.isAncestorOf(widget) for whole in wholes)
    ]


def keyboard_faults(window):
    controls, reached = controls_of(window), []
    for _ in range(len(controls) + 60):  # a text takes a press for each of its links
        QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
        if (focused := window.focusWidget()) in reached[:-1] and focused is not reached[-1]:
            break
        reached.append(focused)
        if not (window.focus.isVisible() and window.focus.pane is focused):
            yield f"{focused} has no ring"
    for control in controls:
        name = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
        if not any(map(str.isalnum, control.accessibleName() or name)):
            yield f"{control} has no name"
        if control not in reached:
            yield f"Tab doesn't reach {name!r}, {control}"


@pytest.mark.parametrize("page", PAGES)
def test_tab_reaches_every_control_and_each_has_a_name(example, page):
    name, window = example
    if name not in IN_FULL:
        pytest.skip("it has no other controls")
    skip_slow(example, page)
    window.resize(1280, 720)
    window.activateWindow()
    found = [f"{title}: {fault}" for title in visit(example, page) for fault in keyboard_faults(window)]
    assert not found, "\n".join(found)


def test_the_keyboard_works_in_the_popovers(open_window):
    window = open_window("housing")
    go(window, "shap")
    buttons = list(in_sight(window, PopoverButton))
    assert len(buttons) >= 3
    for button in buttons:
        QTest.keyClick(button, Qt.Key.Key_Space)
        settle(window)
        assert len(controls_of(button.popover)) >= 3
        assert not list(keyboard_faults(button.popover))
        assert not faults(button.popover)
        QTest.keyClick(button.popover, Qt.Key.Key_Escape)
        assert not button.popover.isVisible()


def test_the_search_for_faults_finds_each_kind(qapp):
    theme.apply("light")

    def crowded(size, style):
        texts = [(5, 10, "one", 13), (9, 12, "two", 13), (5, 40, "tiny", 6), (190, 70, "past the edge", 13)]
        return Scene(200, 100, [Text(x, y, text, "#000000", size) for x, y, text, size in texts])

    pane = SceneView("Pane")
    pane.setFixedSize(200, 100)
    pane.display(Figure(crowded))
    narrow = label("A label that is too long", wrap=False)
    window = QWidget()
    for part in (pane, narrow):
        part.setParent(window)
    narrow.setGeometry(0, 120, 30, 20)
    window.resize(300, 200)
    window.show()
    assert sorted(faults(window)) == [
        "Pane: 'past the edge' is cut off",
        "Pane: 'tiny' is in type of 6.0 px",
        "Pane: 'two' overlaps 'one'",
        "QLabel: 'A label that is too long' is cut off",
    ]
    window.close()
