"""What is chosen in a widget is in the lesson, and a reopened lesson puts it back."""

from PySide6.QtCore import Qt

from explorer.workspace import lesson_file
from explorer.workspace.lesson import Selection
from tests.gui.driver import choose


def page(window, name, **layout):
    window.doc.arrange(page=name, **layout)
    return window.page()


def test_the_views_choices_are_saved_and_shown_again(open_window, tmp_path):
    window = open_window("paper")
    window.doc.select(Selection("neuron", 1))
    network = page(window, "network")
    choose(network.switch, "matrices")
    network.neuron.editor.source.activated.emit(2)
    choose(network.neuron.switch, "cnf")
    page(window, "cnf").search.setText("x3")
    rows = page(window, "data", data_view="rows").view_of("rows")
    rows.filter.setText("x1")
    rows.header.setSortIndicator(3, Qt.SortOrder.DescendingOrder)
    lesson_file.save(window.doc.lesson, tmp_path / "week.lesson")

    window = open_window(tmp_path / "week.lesson")
    rows = window.page().view_of("rows")
    assert (rows.filter.text(), rows.header.sortIndicatorSection()) == ("x1", 3)
    assert rows.model.order.tolist() == [6, 7, 4, 5]  # those with x1, by falling x2
    assert page(window, "cnf").search.text() == "x3"
    network = page(window, "network")
    assert (network.switch.value, network.neuron.switch.value) == ("matrices", "cnf")
    choose(network.neuron.switch, "rule")
    assert network.neuron.editor.source.value == 2
