"""The vtree is rearranged with the mouse."""

from explorer import pipeline
from tests.gui.driver import click, go, settle, spot


def test_a_circle_is_rotated_and_swapped_and_undo_goes_back(open_window):
    window = open_window()
    page, doc = go(window, "sdd", companion="vtree"), window.doc

    def shown():
        settle(window)
        vtree = doc.results.value(pipeline.sdd).vtree
        return vtree.depths, vtree.order

    assert not page.rotate.isEnabled() and not page.swap.isEnabled()
    click(page.vtree.canvas, spot(page.vtree.canvas, 3))
    click(page.rotate)
    assert shown() == ((1, 0), (0, 1, 2))
    assert not page.rotate.isEnabled()
    click(page.swap)
    assert shown() == ((0, 1), (2, 0, 1))
    click(page.swap)
    assert shown() == ((1, 0), (0, 1, 2))
    doc.undo()
    assert shown() == ((0, 1), (2, 0, 1))
