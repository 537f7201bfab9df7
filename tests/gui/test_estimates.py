"""Past the frontier, the window estimates."""

from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from explorer import Explainer, budget
from explorer.commands.export import export
from explorer.errors import LimitError
from explorer.formats import json_model
from explorer.gui.dialogs.editing import FocusDialog
from explorer.model.entities import EntityTable, random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.stages import estimates
from tests.gui.charted import charted, said, shap_chart
from tests.gui.driver import click, go, settle, wait_until
from tests.gui.test_files import svg_texts

ROWS = EntityTable("rows", random_entities(64, 5), np.ones(5, np.int64))
HOPELESS = replace(Model.of(Network.random((64, 40, 1), 1)), grid=(8, 8), entities=ROWS)


@pytest.fixture(autouse=True)
def short_times(monkeypatch):
    monkeypatch.setattr(estimates, "TABLE_SECONDS", 0.1)
    with budget.within(budget.Budget(memory=2**26, seconds=1)):
        yield


def test_an_estimate_starts_by_itself_sharpens_and_follows_the_entity(open_window):
    window = open_window(replace(HOPELESS, classifier=Network.random((64, 200, 200, 200, 1), 1)), live=True, wait=False)
    seen = []
    window.doc.arrange(page="shap")

    def watch():
        if charted(window).errors and max(charted(window).errors.values()) not in seen:
            seen.append(max(charted(window).errors.values()))
        return len(seen) >= 3

    wait_until(watch)
    assert seen[-1] < seen[0]
    assert said(shap_chart(window)).startswith("Estimated Shap")
    window.doc.pick(1)
    settle(window)
    expected = Explainer(window.doc.model, method="sampling", marginals=ROWS, samples=20_000, seed=9)(ROWS.bits[1])
    spread = np.hypot(expected.standard_errors[0], list(charted(window).errors.values()))
    assert (np.abs(charted(window).values - expected.values[0]) <= 5 * spread).all()
    assert np.corrcoef(charted(window).values, expected.values[0])[0, 1] > 0.8


def test_every_chart_of_an_estimate_says_so(open_window, tmp_path):
    window = open_window(HOPELESS)
    for chart in ("bars", "waterfall", "heat map"):
        window.doc.arrange(chart=chart, fractions=True)
        window.exports.export(tmp_path / f"{chart}.svg", "shap")
        text = " ".join(svg_texts(tmp_path / f"{chart}.svg"))
        assert "estimated by sampling" in text
        assert "standard errors up to" in text
    assert all(number.startswith("≈") for number in charted(window).numbers)
    assert "estimated by sampling" in said(go(window, "data", data_view="data").view_of("data"))


@pytest.mark.parametrize(
    ("name", "view"), [("s.csv", "shap"), ("s.tex", "shap"), ("s.svg", "shap"), ("t.csv", "data"), ("h.tex", "handout")]
)
def test_the_export_command_estimates_only_when_asked_and_then_says_so(name, view, qapp, tmp_path):
    (tmp_path / "m.json").write_text(json_model.to_text(HOPELESS), encoding="utf-8")
    arguments = [str(tmp_path / "m.json"), "--view", view, "-o", str(tmp_path / name)]
    if view != "handout":
        assert "--method sampling" in str(CliRunner().invoke(export, arguments).exception)
        assert not (tmp_path / name).exists()
    CliRunner().invoke(export, [*arguments, "--method", "sampling"], catch_exceptions=False)
    assert "estimated by sampling" in (tmp_path / name).read_text(encoding="utf-8")


def test_scores_are_estimated_only_where_compiling_is_refused_and_that_is_allowed():
    small, hopeless = Results(Lesson.of(Model.of(Network.random((5, 1))))), Results(Lesson.of(HOPELESS))
    assert not small.value(estimates.scores).explanation.estimated
    small.score_by("sampling")
    assert small.value(estimates.scores).explanation.estimated
    hopeless.score_by("exact")
    with pytest.raises(LimitError):
        hopeless.value(estimates.scores)


def test_suggest_finds_a_focus_with_scores_and_one_without_says_why(open_window):
    """In this vote only the 11 heavy features can overturn the entity's label."""
    window = open_window(Model.of(Network.from_real([([[1] * 50 + [30] * 11], [-30])])))
    window.doc.change(entity=(1,) * 61)
    window.doc.set_focus((0, 1, 2))
    assert "Every score is 0: while the other features are held" in said(shap_chart(window))
    window.doc.focus_wanted.emit()
    dialog = window.findChild(FocusDialog)
    click(dialog.suggest)
    assert set(range(50, 61)) <= set(dialog.chosen)
    click(dialog.ok)
    assert charted(window).values.sum() > 0.1
    assert not charted(window).errors
    assert "Every score is 0" not in said(shap_chart(window))
