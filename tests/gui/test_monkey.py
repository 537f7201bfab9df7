"""Everything together: random use, hidden answers, and changes of colour and type in a window that has been used."""

import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

from explorer.gui import theme
from explorer.teaching.derivations.names import DERIVATIONS
from tests.gui.driver import settle
from tests.gui.monkey import SMALL_KINDS, VIEWS, Monkey, lesson_of, words


def every_view(window):
    """Turns to each in turn, and gives its name."""
    doc = window.doc
    for layout in VIEWS:
        doc.change(derivation=None, layout=replace(doc.lesson.layout, **layout))
        yield str(layout)
    for name, about in DERIVATIONS.items():
        doc.change(derivation=name, step=10**6, layout=replace(doc.lesson.layout, page=about.page))
        yield name


@pytest.mark.parametrize("kind", SMALL_KINDS)
def test_random_use_raises_nothing_and_leaves_no_view_behind(open_window, tmp_path, kind):
    window = open_window()
    window.doc.start(lesson_of(kind, tmp_path))
    monkey = Monkey(window, kind, tmp_path)
    for _ in range(2):
        for _ in range(20):
            monkey.move()
        monkey.check_against_a_fresh_window()


def test_the_windows_own_process_loads_no_compiler_and_no_graphviz():
    run = subprocess.run([sys.executable, "-m", "tests.gui.monkey", "0", "40", "paper"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("kind", ["paper", "formula", "classes"])
def test_with_the_answers_hidden_no_view_tells_two_labels_apart(open_window, tmp_path, kind):
    window, lesson = open_window(), lesson_of(kind, tmp_path)
    doc = window.doc
    doc.start(replace(lesson, hidden=True))
    labels = (lesson.model.classifier.predict(lesson.table.bits) == lesson.game.class_index).tolist()
    for view in every_view(window):
        seen = []
        for label in (False, True):
            doc.pick(labels.index(label))
            settle(window)
            layout = doc.lesson.layout
            is_table = (layout.page, layout.data_view) == ("data", "rows")  # which marks the entity's row
            shows_inputs = layout.page in ("overview", "network") or is_table or "keep" in view
            picture = None if shows_inputs else window.page().card.grab().toImage()
            seen.append((words(window.page()), picture))
        assert seen[0] == seen[1], view


def test_every_view_follows_a_later_change_of_colours_and_type(open_window):
    window = open_window()
    for _ in every_view(window):
        settle(window)
    for scheme, zoom in (("dark", 1), ("light", -1)):
        window.set_scheme(scheme)
        window.magnifier.step(zoom)
        for view in every_view(window):
            settle(window)
            shown = [widget for widget in window.page().findChildren(QWidget) if widget.isVisible()]
            grounds = [widget for widget in shown if widget.autoFillBackground() or isinstance(widget, QLabel)]
            stale = [each for each in grounds if each.palette().base().color().name() != theme.colours.paper]
            assert grounds and not stale, view
            controls = [widget for widget in shown if isinstance(widget, QPushButton)]
            assert all(abs(each.font().pointSizeF() - QApplication.font().pointSizeF()) < 0.01 for each in controls), (
                view
            )
