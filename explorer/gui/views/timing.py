"""The small timing pane, and the lab that is its enlarged form."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import get_args

from explorer.export.timings import Lab, shown
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.plots import NUMBER_TICKS, TIME_TICKS, Chart, Dot, Plot, Series
from explorer.gui.tabs import TabbedPages
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Choice, Prose, ShortLabel, above, button, column, label, row, tool_button, tooltip
from explorer.teaching import markup
from explorer.timing import growth, verdict
from explorer.timing.race import Race
from explorer.timing.sampling import RUNS
from explorer.timing.stopwatch import Timing
from explorer.timing.words import NAMES, TEXTBOOK, TEXTBOOK_ON_CIRCUIT
from explorer.words import amount, duration
from explorer.workspace.lesson import Experiment
from explorer.workspace.stages import lab

STYLES = {
    TEXTBOOK: ("dim", "s"),
    TEXTBOOK_ON_CIRCUIT: ("dim", "t1"),
    "gamma-delta": ("green", "d"),
    "network-black-box": ("gold", "x"),
    "circuit-black-box": ("gold", "+"),
    "circuit": ("yes", "o"),
}
"""Each method's colour and marker, in every chart. No other line has these markers."""
IN_THE_PANE = (TEXTBOOK, TEXTBOOK_ON_CIRCUIT, "gamma-delta", "network-black-box", "circuit")
IN_LARGE_TYPE = IN_THE_PANE[:4]
_SHORT_NAMES = {
    TEXTBOOK: "black box: network",
    TEXTBOOK_ON_CIRCUIT: "black box: circuit",
    "network-black-box": "our black box",
    "circuit": "our gradient method",
}
_ABOUT = (
    "The paper times three methods: a black box that calls the network for every coalition, the same on the circuit, "
    "and γ/δ. This program adds black boxes that ask for each label only once, and the gradient method, which gives "
    "the window's scores."
)


def _dot(x: float, timing: Timing, what: str) -> Dot:
    tip = f"{what}: {shown(timing)}"
    if timing.repeats > 1:
        tip += f"\nthe median of {timing.repeats} runs, from {duration(timing.low)} to {duration(timing.high)}"
    return Dot(x, timing.seconds, timing.low, timing.high, timing.estimated, tip)


def race_chart(race: Race, names: Mapping[str, str] = NAMES) -> Chart:
    def dots(method: str) -> tuple[Dot, ...]:
        return tuple(
            _dot(p.entities, p.timing, f"{NAMES[method]}, {p.entities:,} entities, {amount(p.calls)} model calls")
            for p in race.of(method)
        )

    series = tuple(Series(name, *STYLES[method], dots(method)) for method, name in names.items())
    return Chart("entities", "time (uniform Shap)", TIME_TICKS, series)


class _PlotView(View):
    def __init__(self, document: Document, plot: Plot) -> None:
        super().__init__(document)
        self.plot, self.cover = plot, Cover(document, plot)

    def picture(self) -> Picture:
        self.cover.require()
        return self.plot.picture()


class TimingPane(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("Timing", small=True))
        self.verdict = label(dim=True)
        self.verdict.setToolTip(tooltip(_ABOUT))
        enlarge = tool_button("Open the lab", lambda: document.arrange(page="analysis", analysis="timing"))
        self.fold = tool_button(
            "✕", lambda: document.arrange(timing_pane=False), "Fold away. The View menu brings it back"
        )
        gloss = ShortLabel("by number of entities")
        header = row(label("Timing", bold=True, wrap=False), gloss, enlarge, self.fold, grow=gloss, spacing=4)
        self.setLayout(column(header, self.plot, self.verdict, grow=self.plot, spacing=2))

    def refresh(self) -> None:
        job = self.doc.results.ask(lab.race)
        presenting = self.doc.lesson.layout.presenting
        if self.differs("plot", job.value, presenting):
            self.verdict.setText(" ")
            if job.value:
                self._display(job.value, IN_LARGE_TYPE if presenting else IN_THE_PANE, presenting)
        self.cover.lifted_by(job)

    def _display(self, race: Race, methods: Sequence[str], brief: bool) -> None:
        if not race.of("gamma-delta"):
            methods = IN_THE_PANE
        self.plot.display(race_chart(race, {method: _SHORT_NAMES.get(method, NAMES[method]) for method in methods}))
        self.verdict.setText(verdict.pane_sentence(race, brief))


class RaceView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("The race"))
        self.figures = Prose("The race's figures")
        self.run = button("Run the paper's experiment", document.run_lab, "Allow more time, and so estimate less")
        caption = label("Median times with their spread, on distinct entities, without compiling or starting up.")
        body = above((self.plot, 58), (self.figures, 42))
        self.setLayout(column(row(caption, self.run, grow=caption), body, grow=body, margin=4))

    def refresh(self) -> None:
        job = self.doc.results.ask(lab.race)
        if self.differs("plot", job.value):
            self.figures.display(self._figures(Lab("", job.value)) if job.value else "")
            if job.value:
                self.plot.display(race_chart(job.value))
        self.cover.lifted_by(job)

    def _figures(self, figures: Lab) -> str:
        (_, (header, *rows)), (_, stages) = list(figures.tables())[:2]
        scoring = markup.table([str(cell) for cell in header[:-1]], [cells[:-1] for cells in rows])  # so that it fits
        tables = scoring, markup.table(["compiling", "time"], stages)
        return markup.paragraphs(*map(escape, figures.sentences()), *tables, markup.span("dim", _ABOUT))


class GrowthView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("Growth"))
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
        job, layout = self.doc.results.ask(lab.growth), self.doc.lesson.layout
        measure, family = layout.growth_measure, layout.growth_family
        self.measure.display(measure)
        self.family.display(family)
        if self.cover.lifted_by(job) and self.differs("plot", job.value, measure, family):
            steps = [step for step in job.result if step.family == family]
            across = f"features, n, of a random {growth.SHAPES[family]} network"
            self.plot.display(_size_chart(steps, across) if measure == "size" else _time_chart(steps, across))
            self.note.setText("")
            if steps:
                self.note.setText(
                    f"At {steps[-1].n_features} features our open box takes {shown(steps[-1].open_box)}, "
                    f"and our black box {shown(steps[-1].black_box)}."
                )


def _size_chart(steps: Sequence[growth.Step], across: str) -> Chart:
    dots = []
    for step in steps:
        n, size = step.n_features, max(step.sdd_size, 1)
        dots.append(Dot(n, size, size, size, step.open_box.estimated, f"{n} features: {amount(size)}"))
    return Chart(across, "SDD size", NUMBER_TICKS, (Series("SDD size", "text", "h", tuple(dots)),))


def _time_chart(steps: Sequence[growth.Step], across: str) -> Chart:
    boxed = tuple(_dot(step.n_features, step.black_box, f"{step.n_features} features") for step in steps)
    opened = tuple(_dot(step.n_features, step.open_box, f"{step.n_features} features") for step in steps)
    series = (
        Series(NAMES["network-black-box"], *STYLES["network-black-box"], boxed),
        Series(f"{NAMES['circuit']}, with compiling", *STYLES["circuit"], opened),
    )
    return Chart(across, f"time for {growth.ENTITIES} entities", TIME_TICKS, series)


class SamplingView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("What sampling costs"))
        caption = label(
            "Without a circuit, Shap is estimated from random samples. This is the largest error on this entity, "
            "against the exact uniform scores: ten times less error takes a hundred times more labels."
        )
        self.setLayout(column(caption, self.plot, grow=self.plot, margin=4))

    def refresh(self) -> None:
        job = self.doc.results.ask(lab.sampling)
        if self.cover.lifted_by(job) and self.differs("plot", job.value):
            dots = []
            for point in job.result:
                error, low, high = (max(value, 1e-6) for value in (point.error, point.low, point.high))
                tip = f"{point.predictions:,} labels: error {point.error:.4f}"
                dots.append(Dot(point.predictions, error, low, high, False, tip))
            series = Series(f"sampling: median and range of {RUNS} runs", "text", "star", tuple(dots))
            chart = Chart("labels needed", "largest error (uniform Shap)", NUMBER_TICKS, (series,), log_x=True)
            self.plot.display(chart)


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
