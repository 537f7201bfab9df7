from itertools import combinations

import pytest
from PySide6.QtWidgets import QPushButton

from explorer.export.views.timing import STYLES
from explorer.figures.scene import Box
from explorer.timing import growth
from tests.gui.driver import click, go, settle


@pytest.fixture(autouse=True)
def little_growth(monkeypatch):
    whole = growth.growth
    monkeypatch.setattr(growth, "growth", lambda *given: whole(*given or [{"narrow": (4, 8, 40)}]))


def test_the_overview_has_our_tuned_black_box_and_the_compiling_beside_the_papers_black_box(open_window):
    window = open_window("housing")
    page = window.page()
    assert page.bars.canvas.figure.data[0] == "Shap for 100 entities, 9 players"
    window.doc.play(groups=False)
    settle(window)
    title, times, note = page.bars.canvas.figure.data
    assert title == "Shap for 100 entities, 13 players"
    assert [time.method for time in times] == ["Black box, as in the paper", "Black box, tuned", "On the circuit"]
    assert times[0].text.startswith("≈")
    assert note.startswith("after compiling once")
    assert [series.name for series in page.growth.plot.chart.series] == ["black box, tuned", "circuit"]


def test_a_tiny_model_shows_no_times_that_are_noise(open_window):
    _, times, note = open_window("xor").page().bars.canvas.figure.data
    assert [time for time in times if "µs" in time.text] == []
    assert note == "So small a model needs no circuit."


def test_speed_opens_on_growth_with_each_name_beside_the_end_of_its_line(open_window):
    plot = go(open_window(), "speed").growth.plot
    assert plot.isVisible()
    black_box, its_time, circuit, _ = plot.names.texts
    assert (black_box.text, circuit.text) == ("our tuned black box", "the circuit, with compiling")
    assert its_time.text.endswith("(estimate)")
    assert black_box.y < plot.height() / 4
    assert circuit.y > plot.height() / 2


def test_the_race_has_the_papers_three_methods_and_ours_on_request(open_window):
    window = open_window("housing")
    race = go(window, "speed", experiment="timing").race
    names = [series.name for series in race.plot.chart.series]
    assert names == ["black box on the network", "black box on the circuit", "open box: γ/δ"]
    assert race.finding.text().startswith("γ/δ is ")
    assert "our black box" in race.finding.text()
    click(race.ours, race.ours.rect().topLeft() + race.ours.rect().center() / 8)
    settle(window)
    assert [(series.colour, series.symbol) for series in race.plot.chart.series] == list(STYLES.values())
    race.figures.open()
    assert "pays back" in race.figures.popover.content.prose.toPlainText()
    race.figures.popover.close()
    assert race.plot.chart.x_title == "entities, with 9 players"
    click(race.apart, race.apart.rect().topLeft() + race.apart.rect().center() / 8)
    settle(window)
    assert race.plot.chart.x_title == "entities, with 13 players"


def test_in_a_presentation_the_race_fills_the_window_and_its_names_stay_apart(open_window):
    window = open_window("housing")
    plot = go(window, "speed", experiment="timing", our_methods=True, presenting=True).race.plot
    assert plot.height() > 0.55 * window.height()
    boxes = [text.box for text in plot.names.texts]
    assert len(boxes) >= 6
    assert all(Box(0, 0, plot.width(), plot.height()).contains(corner) for box in boxes for corner in box.corners)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_marker_means_the_same_in_every_chart(open_window):
    window = open_window()
    page = go(window, "speed")
    marks = [(series.colour, series.symbol) for series in page.growth.plot.chart.series]
    assert marks == [STYLES["network-black-box"], STYLES["circuit"]]
    (sampled,) = go(window, "speed", experiment="sampling").sampling.plot.chart.series
    assert len({sampled.symbol, *(symbol for _, symbol in STYLES.values())}) == 7


def test_the_small_chart_has_its_names_inside_and_uses_the_cards_width(open_window):
    plot = open_window("housing").page().growth.plot
    plot.grab()
    black_box, circuit = (text.box for text in plot.names.texts)
    assert black_box.bottom < circuit.top
    assert black_box.top > 4
    assert 0.9 * plot.width() < circuit.right <= plot.width()


def test_the_timing_card_waits_for_one_thing_at_a_time(open_window):
    page = open_window("housing", live=True, wait=False).page()
    assert [button.text() for button in page.timing.findChildren(QPushButton) if button.isVisible()] == ["Cancel"]
