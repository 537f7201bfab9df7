"""The small timing pane, and the lab that is its enlarged form."""

from collections.abc import Iterable

from PySide6.QtWidgets import QTabWidget

from explorer.export.timings import Lab, amount, shown
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.plots import NUMBER_TICKS, TIME_TICKS, Chart, Dot, Plot, Series
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Choice, Prose, above, button, column, label, row, tool_button
from explorer.shap.methods import METHODS
from explorer.teaching import markup
from explorer.timing import growth, verdict
from explorer.timing.race import TEXTBOOK, Race
from explorer.timing.sampling import RUNS
from explorer.timing.stopwatch import Timing, duration
from explorer.workspace import lab

STYLES = {
    "circuit": ("open box: circuit", "yes", "o"),
    "gamma-delta": ("open box: γ/δ", "green", "d"),
    "network-black-box": ("black box: network", "no", "s"),
    "circuit-black-box": ("black box: circuit", "gold", "t1"),
    TEXTBOOK: ("textbook black box", "dim", "t"),
}


def _dot(x: float, timing: Timing, what: str) -> Dot:
    spread = f"\nmedian of {timing.repeats}, from {duration(timing.low)} to {duration(timing.high)}" * (
        timing.repeats > 1
    )
    return Dot(x, timing.seconds, timing.low, timing.high, timing.estimated, f"{what}: {shown(timing)}{spread}")


def race_chart(race: Race, methods: Iterable[str] = STYLES) -> Chart:
    def dots(method: str) -> tuple[Dot, ...]:
        return tuple(
            _dot(p.entities, p.timing, f"{method}, {p.entities:,} entities, {amount(p.calls)} model calls")
            for p in race.of(method)
        )

    series = tuple(Series(*STYLES[method], dots(method)) for method in methods)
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
        enlarge = tool_button("Open the lab", lambda: document.arrange(page="analysis", analysis="timing"))
        header = row(
            label("Timing", bold=True, wrap=False),
            label("by number of entities", dim=True, wrap=False),
            None,
            enlarge,
        )
        self.setLayout(column(header, self.plot, self.verdict, grow=self.plot, spacing=2))

    def refresh(self) -> None:
        job = self.doc.results.ask(lab.race)
        if self.differs("plot", job.value):
            self.verdict.setText(" ")
            if race := job.value:
                self.plot.display(race_chart(race, METHODS))
                self.verdict.setText(verdict.brief(race))
        self.cover.lifted_by(job)


class RaceView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("The race", legend_columns=2))
        self.figures = Prose("The race's figures")
        self.run = button(
            "Run the paper's experiment", document.run_lab, "With more repeats, and the textbook black box"
        )
        caption = label("Medians with their spread, on distinct entities. Compiling and JIT warm-up are left out.")
        body = above((self.plot, 58), (self.figures, 42))
        self.setLayout(column(row(caption, self.run, grow=caption), body, grow=body, margin=4))

    def refresh(self) -> None:
        job = self.doc.results.ask(lab.race)
        if self.differs("plot", job.value):
            self.figures.display((job.value and self._figures(Lab("", job.value))) or "")
            if job.value:
                self.plot.display(race_chart(job.value))
        self.cover.lifted_by(job)

    def _figures(self, lab: Lab) -> str:
        (_, (header, *rows)), (_, stages) = list(lab.tables())[:2]
        scoring = [[STYLES[str(method)][0], *rest] for method, *rest in rows]
        tables = (
            markup.table([str(cell) for cell in header], scoring),
            markup.table(["compiling", "time"], stages),
        )
        note = "The textbook black box, unlike the two vectorised ones, calls the model for every coalition."
        return markup.paragraphs(" ".join(lab.sentences()), *tables, markup.span("dim", note))


class GrowthView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("Growth"))
        self.measure = Choice("What to plot", lambda _: self.refresh(), [("Time", "time"), ("SDD size", "size")])
        caption = label(
            "The black box doubles with each feature. The open box, compiling included, follows the size of its SDD."
        )
        self.note = label(dim=True)
        self.setLayout(column(row(caption, self.measure, grow=caption), self.plot, self.note, grow=self.plot, margin=4))

    def refresh(self) -> None:
        job = self.doc.results.ask(lab.growth)
        if self.cover.lifted_by(job) and self.differs("plot", job.value, self.measure.value):
            series: list[Series] = []
            for (family, shape), colours in zip(growth.SHAPES.items(), (("yes", "no"), ("green", "gold")), strict=True):
                steps = [step for step in job.result if step.family == family]
                symbols = ("o", "s") if family == "narrow" else ("d", "t1")
                if self.measure.value == "size":
                    sizes = [(s.n_features, max(s.sdd_size, 1), s.open_box.estimated) for s in steps]
                    dots = tuple(
                        Dot(n, size, size, size, guess, f"{n} features: {amount(size)}") for n, size, guess in sizes
                    )
                    series.append(Series(shape, colours[0], symbols[0], dots))
                    continue
                for box, colour, symbol in zip(("open_box", "black_box"), colours, symbols, strict=True):
                    dots = tuple(_dot(s.n_features, getattr(s, box), f"{s.n_features} features") for s in steps)
                    series.append(Series(f"{shape} {box.replace('_', ' ')}", colour, symbol, dots))
            titles = (
                ("SDD size", NUMBER_TICKS)
                if self.measure.value == "size"
                else (f"time for {growth.ENTITIES} entities", TIME_TICKS)
            )
            self.plot.display(Chart("features, n", *titles, tuple(series)))
            widest = max(job.result, key=lambda step: step.n_features)
            self.note.setText(
                f"On random networks. At {widest.n_features} features the open box takes {shown(widest.open_box)}, "
                f"and the black box {shown(widest.black_box)}."
            )


class SamplingView(_PlotView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, Plot("What sampling costs"))
        caption = label(
            "The usual tools estimate Shap from random orders of the features. This is their largest "
            "error on this entity, "
            "against the exact uniform scores: ten times less error takes a hundred times more calls."
        )
        self.setLayout(column(caption, self.plot, grow=self.plot, margin=4))

    def refresh(self) -> None:
        job = self.doc.results.ask(lab.sampling)
        if self.cover.lifted_by(job) and self.differs("plot", job.value):
            dots = tuple(
                Dot(
                    s.predictions,
                    max(s.error, 1e-6),
                    max(s.low, 1e-6),
                    max(s.high, 1e-6),
                    False,
                    f"{s.predictions:,} calls: error {s.error:.4f}",
                )
                for s in job.result
            )
            series = Series(f"permutation sampling: median and range of {RUNS} runs", "no", "s", dots)
            self.plot.display(
                Chart(
                    "model calls, one entity each",
                    "largest error (uniform Shap)",
                    NUMBER_TICKS,
                    (series,),
                    log_x=True,
                )
            )


class TimingLab(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.race, self.growth, self.sampling = (
            RaceView(document),
            GrowthView(document),
            SamplingView(document),
        )
        self.tabs = QTabWidget(documentMode=True, tabPosition=QTabWidget.TabPosition.South)
        for view, title in (
            (self.race, "The race"),
            (self.growth, "Growth"),
            (self.sampling, "What sampling costs"),
        ):
            self.tabs.addTab(view, title)
        self.tabs.currentChanged.connect(lambda _: document.publish())
        self.setLayout(column(self.tabs))

    @property
    def current(self) -> str:
        """The name that exports know the shown chart by."""
        return ("timing", "growth", "sampling")[self.tabs.currentIndex()]
