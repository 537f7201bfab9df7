"""The timing experiments. Each is a plot, with what it shows in words above it."""

from collections.abc import Callable

from explorer.export.views import timing
from explorer.export.waiting import attempt
from explorer.figures.chart import Chart
from explorer.gui.cards import GAP, PopoverButton, Segmented
from explorer.gui.document import Document
from explorer.gui.figures.plots import Plot
from explorer.gui.views.base import Cover, ProseView, View
from explorer.gui.views.game import apart_tick
from explorer.gui.widgets import Part, Tick, boxed, button, column, label, row
from explorer.timing import growth, verdict
from explorer.workspace.results import Results
from explorer.workspace.stages import lab

_GROWTH = {
    "time": "A black box doubles its work with each feature. The circuit's work follows the size of the SDD.",
    "size": "The SDD's size decides the circuit's time.",
}
_FAMILIES = {
    "narrow": f"With {growth.NARROW} hidden neurons, that grows slowly.",
    "square": "With as many hidden neurons as features, that too grows exponentially.",
}


class PlotView(View):
    def __init__(self, document: Document, plot: Plot, shows: Callable[[Results], Chart]) -> None:
        super().__init__(document)
        self.plot, self.shows, self.cover = plot, shows, Cover(document, plot)
        self.parts = column(plot, grow=plot)
        self.setLayout(self.parts)

    def refresh(self) -> None:
        job = attempt(self.shows, self.doc.results)
        if self.cover.lifted_by(job):
            self.once(self.plot.display, job.result)


class _Experiment(PlotView):
    """A presentation leaves out the tools below the plot."""

    def __init__(self, document: Document, name: str, shows: Callable[[Results], Chart], *tools: Part) -> None:
        super().__init__(document, Plot(name), shows)
        self.finding, self.tools = label(), boxed(row(*tools, spacing=GAP))
        self.parts.insertWidget(0, self.finding)
        self.parts.addWidget(self.tools)

    def refresh(self) -> None:
        super().refresh()
        self.tools.setVisible(not self.doc.lesson.layout.presenting)


class GrowthView(_Experiment):
    def __init__(self, document: Document) -> None:
        measures = [("Time", "time"), ("SDD size", "size")]
        self.measure = Segmented("What to plot", lambda measure: document.arrange(growth_measure=measure), measures)
        shapes = [(f"{family.capitalize()}, {shape}", family) for family, shape in growth.SHAPES.items()]
        self.family = Segmented("The networks' shape", lambda family: document.arrange(growth_family=family), shapes)
        how = label("Measured now, on this computer. Dashed lines are estimates.", dim=True, wrap=False)
        super().__init__(document, "Growth", timing.growth_chart, self.family, self.measure, None, how)

    def refresh(self) -> None:
        super().refresh()
        layout = self.doc.lesson.layout
        self.measure.display(layout.growth_measure)
        self.family.display(layout.growth_family)
        self.finding.setText(f"{_GROWTH[layout.growth_measure]} {_FAMILIES[layout.growth_family]}")


class RaceView(_Experiment):
    def __init__(self, document: Document) -> None:
        self.ours = Tick("Add our own three methods")
        self.ours.clicked.connect(lambda on: document.arrange(our_methods=on))
        self.apart = apart_tick(document)
        self.run = button("Measure for longer", document.run_lab, "Allow more time, and so estimate less")
        self.figures = PopoverButton("All figures", "The race's figures", self._figures)
        super().__init__(document, "The race", timing.race, self.ours, self.apart, None, self.run, self.figures)

    def _figures(self) -> ProseView:
        view = ProseView(self.doc, "The race's figures", timing.race_figures)
        view.setLayout(column(view.prose))
        view.setMinimumSize(self.size() * 0.75)
        return view

    def refresh(self) -> None:
        """A lead over the paper's black box is never stated without the one over ours."""
        super().refresh()
        race, with_ours = self.doc.results.ask(lab.race).value, self.doc.lesson.layout.our_methods
        self.ours.setChecked(with_ours)
        self.apart.setChecked(not self.doc.lesson.game.groups)
        self.apart.setVisible(bool(self.doc.model.groups))
        papers, ours = (verdict.papers_sentence(race), verdict.winner_sentence(race)) if race else ("", "")
        self.finding.setText(f"{papers} {ours if with_ours or not papers else ''}".strip() or " ")


class SamplingView(_Experiment):
    def __init__(self, document: Document) -> None:
        how = label("The largest error on this entity, against the exact uniform scores.", dim=True)
        super().__init__(document, "What sampling costs", timing.sampling, how)
        self.finding.setText(
            "Random samples need no circuit, but ten times less error takes a hundred times more labels."
        )
