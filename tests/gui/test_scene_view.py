"""The widget that shows every figure."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF
from PySide6.QtTest import QTest

from explorer.figures.scene import Box, Figure, Hotspot, Rect, Scene
from explorer.figures.style import text_width
from explorer.gui import theme
from explorer.gui.figures.scene_view import SceneView
from tests.gui.driver import LEFT, click, wait_until

INK = "#102030"


def rows(lengths, size, style):
    boxes = [Box(10, 10 + 30 * k, length, 20) for k, length in enumerate(lengths)]
    marks = [Rect(box, INK, key=f"bar {k}") for k, box in enumerate(boxes)]
    spots = [Hotspot(box, f"row {k} is {box.width}", k) for k, box in enumerate(boxes)]
    return Scene(size.width, 30 * len(boxes) + 10, marks, spots, "Some rows.")


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(view := SceneView("Rows"))
    view.resize(300, 200)
    view.show()
    view.activateWindow()
    return view


def inked(view, y):
    image = view.grab().toImage()
    return sum(image.pixelColor(x, y).name() == INK for x in range(image.width()))


def test_the_keyboard_walks_scrolls_rings_and_speaks(view):
    view.display(Figure(rows, [50] * 40))
    chosen, activated = [], []
    view.chosen.connect(chosen.append)
    view.activated.connect(activated.append)
    wait_until(view.hasFocus, seconds=5)
    wait_until(lambda: view.accessibleDescription().startswith("Some rows.\nrow 0 is 50\nrow 1 is 50"), seconds=5)
    for _ in range(30):
        QTest.keyClick(view, Qt.Key.Key_Down)
    QTest.keyClick(view, Qt.Key.Key_Space)
    assert (chosen, activated, view.accessibleDescription()) == (list(range(30)), [29], "row 29 is 50")
    place = view.position_of(29).toPoint()
    assert view.rect().contains(place)
    assert view.grab().toImage().pixelColor(8, place.y()).name() == theme.colours.mark
    click(view, (view.position_of(29) - QPointF(0, 30)).toPoint())
    QTest.mouseDClick(view, LEFT, pos=view.position_of(28).toPoint())
    assert (chosen[30], activated[-1]) == (28, 28)


@pytest.mark.parametrize("motion", [False, True])
def test_a_bar_slides_to_its_new_length_unless_motion_is_off(view, monkeypatch, motion):
    monkeypatch.setattr(theme, "motion", motion)
    view.display(Figure(rows, [20]))
    assert inked(view, 20) == 20
    view.display(Figure(rows, [220]))
    assert view.scene.hotspots[0].tip == "row 0 is 220"
    if motion:
        view.movement.setCurrentTime(60)
        assert 30 < inked(view, 20) < 200
        view.movement.setCurrentTime(250)
    assert inked(view, 20) == 220


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize(
    "text", ["housing_median_age > 28.64", "¬(<1H OCEAN)", "−0.888", "WWW mmm", "größe ≤ 3", "x₁₂"]
)
def test_text_is_measured_as_qt_sets_it(qapp, text, bold):
    font = QFont("DejaVu Sans")
    font.setPixelSize(100)
    font.setBold(bold)
    if not font.exactMatch():
        pytest.skip("DejaVu Sans is not installed")
    assert 0.96 < text_width(text, 100, bold) / QFontMetricsF(font).horizontalAdvance(text) < 1.08
