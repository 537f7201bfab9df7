"""The small timing pane, and the lab that is its enlarged form."""

from collections.abc import Callable
from typing import get_args

from explorer.export.timings import Lab, shown
from explorer.export.views import timing
from explorer.export.waiting import attempt
from explorer.figures.chart import Chart
from explorer.gui.document import Document
from explorer.gui.figures.plots import Plot
from explorer.gui.prose import Prose
from explorer.gui.tabs import TabbedPages
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Choice, ShortLabel, above, button, column, label, row, tool_button, tooltip
from explorer.teaching.blocks import Block, Paragraph, table
from explorer.teaching.spans import dim
from explorer.timing import growth, verdict
from explorer.timing.race import Race
from explorer.workspace.lesson import Experiment
from explorer.workspace.results import Results
from explorer.workspace.stages import lab

_ABOUT = (
    "The paper times three methods: a black box that calls the network for every coalition, the same on the circuit, "
    "and γ/δ. This program adds black boxes that ask for each label only once, and the gradient method, which gives "
    "the window's scores."
)


class _PlotView(View):
    def __init__(self, document: Document, plot: Plot, shows: Callable[[Results], Chart]) -> None:
        super().__init__(document)
        self.plot, self.shows, self.cover = plot, shows, Cover(document, plot)

    def refresh(self) -> None:
        job = attempt(self.shows, self.doc.results)
        if self.cover.lifted_by(job):
            self.once(self.plot.display, job.result)


class TimingPane(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("Timing", small=True), timing.race_in_brief)
        self.verdict = label(dim=True)
        self.verdict.setToolTip(tooltip(_ABOUT))
        enlarge = tool_button("Open the lab", lambda: document.arrange(page="speed"))
        gloss = ShortLabel("by number of entities")
        header = row(label("Timing", bold=True, wrap=False), gloss, enlarge, grow=gloss, spacing=4)
        self.setLayout(column(header, self.plot, self.verdict, grow=self.plot, spacing=2))

    def refresh(self) -> None:
        super().refresh()
        race, presenting = self.doc.results.ask(lab.race).value, self.doc.lesson.layout.presenting
        self.verdict.setText(self.once(verdict.pane_sentence, race, presenting) if race else " ")


class RaceView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("The race"), timing.race)
        self.figures = Prose("The race's figures")
        self.run = button("Run the paper's experiment", document.run_lab, "Allow more time, and so estimate less")
        caption = label("Median times with their spread, on distinct entities, without compiling or starting up.")
        body = above((self.plot, 58), (self.figures, 42))
        self.setLayout(column(row(caption, self.run, grow=caption), body, grow=body, margin=4))

    def refresh(self) -> None:
        super().refresh()
        self.once(self._show_figures, self.doc.results.ask(lab.race).value)

    def _show_figures(self, race: Race | None) -> None:
        self.figures.display(self._figures(Lab("", race)) if race else ())

    def _figures(self, figures: Lab) -> list[Block]:
        (_, (header, *rows)), (_, stages) = list(figures.tables())[:2]
        scoring = table(header[:-1], [cells[:-1] for cells in rows])  # so that it fits
        tables = scoring, table(["compiling", "time"], stages)
        return [*map(Paragraph, figures.sentences()), *tables, Paragraph(dim(_ABOUT))]


class GrowthView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("Growth"), timing.growth_chart)
        measures = [("Time", "time"), ("SDD size", "size")]
        self.measure = Choice("What to plot", lambda measure: document.arrange(growth_measure=measure), measures)
        shapes = [(f"{shape} networks", family) for family, shape in growth.SHAPES.items()]
        self.family = Choice("The networks' shape", lambda family: document.arrange(growth_family=family), shapes)
        caption = label(
            "The black box doubles with each feature. The open box, compiling included, follows the size of its SDD."
        )
        self.note = label(dim=True)
        header = row(caption, self.family, self.measure, grow=caption)
        self.setLayout(column(header, self.plot, self.note, grow=self.plot, margin=4))

    def refresh(self) -> None:
        super().refresh()
        self.measure.display(self.doc.lesson.layout.growth_measure)
        self.family.display(self.doc.lesson.layout.growth_family)
        self.note.setText("")
        if steps := attempt(timing.growth_steps, self.doc.results).value:
            self.note.setText(
                f"At {steps[-1].n_features} features our open box takes {shown(steps[-1].open_box)}, "
                f"and our black box {shown(steps[-1].black_box)}."
            )


class SamplingView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("What sampling costs"), timing.sampling)
        caption = label(
            "Without a circuit, Shap is estimated from random samples. This is the largest error on this entity, "
            "against the exact uniform scores: ten times less error takes a hundred times more labels."
        )
        self.setLayout(column(caption, self.plot, grow=self.plot, margin=4))


class TimingLab(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.race, self.growth, self.sampling = (
            RaceView(document),
            GrowthView(document),
            SamplingView(document),
        )
        self.tabs = TabbedPages("The experiment")
        for view, title in (
            (self.race, "The race"),
            (self.growth, "Growth"),
            (self.sampling, "What sampling costs"),
        ):
            self.tabs.addTab(view, title)
        self.refresh()
        self.tabs.currentChanged.connect(lambda index: document.arrange(experiment=get_args(Experiment)[index]))
        self.setLayout(column(self.tabs))

    def refresh(self) -> None:
        self.tabs.setCurrentIndex(get_args(Experiment).index(self.doc.lesson.layout.experiment))
