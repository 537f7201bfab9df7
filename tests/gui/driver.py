"""Use the window as a person does."""

import time

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from explorer.figures.scene import Figure
from explorer.figures.switches import Part

LEFT = Qt.MouseButton.LeftButton


def wait_until(condition, seconds=120):
    end = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if condition():
            return
        assert time.monotonic() < end, "waited too long"
        time.sleep(0.002)


def settle(window, files_only=False):
    for _ in range(2):
        wait_until(lambda: not window.doc.file_job and (files_only or not window.doc.results.working))


def click(widget, at=None):
    QTest.mouseClick(widget, LEFT, pos=at or widget.rect().center())


def go(window, page, **layout):
    """Click a page's name, and return the page. `layout` then picks one of its tabs."""
    click(window.bar.buttons[page])
    window.doc.arrange(**layout)
    settle(window)
    return window.page()


def flip(window, feature):
    """By its switch in the strip, or directly on a page that shows none for it."""
    strip = getattr(window.page(), "strip", None)
    part = Part(window.doc.model.feature_names[feature], "switch")
    if strip and strip.isVisible() and (position := strip.switches.position_of(part)):
        click(strip.switches, position.toPoint())
    else:
        window.doc.flip(feature)


def game(window):
    """The choices of how the scores are defined, in their open popover."""
    close_popups()
    window.menus.actions["How the scores are defined"].trigger()
    return QApplication.activePopupWidget().content


def entity_panel(window):
    """What the strip's popover holds. The Overview has no strip, so it gives way to the Network page."""
    close_popups()
    strip = (go(window, "network") if window.doc.lesson.layout.page == "overview" else window.page()).strip
    click(strip.more)
    return strip.more.popover.content


def close_popups():
    while popup := QApplication.activePopupWidget():
        popup.close()


def open_example(window, name):
    window.bar.model.open()
    window.bar.model.popover.content.tiles[name].click()


def choose(choice, value):
    """In a menu, or in a segmented switch."""
    if hasattr(choice, "buttons"):
        choice.buttons[value].click()
        return
    index = [item for _, item in choice._items].index(value)
    choice.setCurrentIndex(index)
    choice.activated.emit(index)


def spot(figure, target):
    return figure.position_of(target).toPoint()


def drawn_from(canvas):
    """The data of the figure that a SceneView shows, inside any caption."""
    data = canvas.figure.data
    return data[0].data if isinstance(data[0], Figure) else data


def cells(canvas):
    """Each cell of a diagram, with its shape and its look."""
    drawing, looks, *_ = drawn_from(canvas)
    shapes = zip(drawing.graph.shapes, looks, strict=True)
    return [(shape, *pair) for shape, own in shapes for pair in zip(shape.cells, own, strict=True)]


def circles(canvas):
    return {shape.node for shape, _, _ in cells(canvas) if shape.slot is None}


def cell_position(canvas, wanted):
    """The first cell for which wanted(shape, cell) holds, and where it is."""
    place = next(each.target for each in canvas.scene.hotspots if wanted(each.target.shape, each.target.cell))
    return place.cell, canvas.position_of(place).toPoint()


def answer(window, button=QMessageBox.StandardButton.Ok):
    """Press a button of the message that appears, and return its text."""
    wait_until(lambda: any(box.isVisible() for box in window.findChildren(QMessageBox)))
    box = next(box for box in window.findChildren(QMessageBox) if box.isVisible())
    text = box.text()
    box.button(button).click()
    return text


def trigger(window, action):
    window.menus.actions[action].trigger()
    settle(window)
