from explorer.export.views.timing import STYLES
from explorer.timing.words import NAMES
from tests.gui.driver import click, go, settle, trigger


def test_the_first_chart_has_the_papers_methods_first_and_names_the_lines_that_it_compares(open_window):
    pane = open_window("housing").timing
    names = [series.name for series in pane.plot.chart.series]
    assert names == [
        "black box: network",
        "black box: circuit",
        "open box: γ/δ",
        "our black box",
        "our gradient method",
    ]
    assert pane.verdict.text().startswith("γ/δ is ")
    assert "the black box on the network, and" in pane.verdict.text()
    assert "our black box." in pane.verdict.text()


def test_a_marker_means_the_same_in_every_chart(open_window, monkeypatch):
    from explorer.timing import growth

    few = growth.growth({"narrow": (4, 8)})
    monkeypatch.setattr(growth, "growth", lambda: few)
    window = open_window()
    lab, meanings = go(window, "analysis", "timing"), {}
    for view in (lab.race, lab.growth, lab.sampling):
        lab.tabs.setCurrentWidget(view)
        settle(window)
        for series in view.plot.chart.series:
            meanings.setdefault(series.symbol, set()).add((series.name.partition(",")[0], series.colour))
    assert [len(meant) for meant in meanings.values()] == [1] * 7
    assert all(meanings[symbol] == {(NAMES[method], colour)} for method, (colour, symbol) in STYLES.items())


def test_timing_folds_away_without_shap(open_window):
    window = open_window()
    click(window.timing.fold)
    assert (window.timing.isVisible(), window.shap.isVisible()) == (False, True)
    trigger(window, "Timing under Shap")
    assert window.timing.isVisible()
