"""The timings: the Overview's bars, and the charts of the Speed page."""

from collections.abc import Sequence
from dataclasses import replace

from explorer.errors import counted
from explorer.export.timings import Lab, shown
from explorer.export.waiting import NotYet, finished, so_far
from explorer.figures.chart import NUMBER_TICKS, TIME_TICKS, Chart, Dot, Series
from explorer.figures.scene import Figure
from explorer.figures.timings import Time, time_bars
from explorer.teaching.blocks import Block, Paragraph, table
from explorer.teaching.spans import dim
from explorer.timing import growth, verdict
from explorer.timing.race import Race
from explorer.timing.sampling import RUNS
from explorer.timing.stopwatch import Timing
from explorer.timing.words import NAMES, TEXTBOOK, TEXTBOOK_ON_CIRCUIT
from explorer.words import amount, duration
from explorer.workspace.results import Results
from explorer.workspace.stages import lab

STYLES = {
    TEXTBOOK: ("dim", "s"),
    TEXTBOOK_ON_CIRCUIT: ("dim", "t1"),
    "gamma-delta": ("text", "d"),
    "network-black-box": ("gold", "x"),
    "circuit-black-box": ("gold", "+"),
    "circuit": ("green", "o"),
}
"""Each method's colour and marker, in every chart. No other line has these markers."""
PAPERS_METHODS = (TEXTBOOK, TEXTBOOK_ON_CIRCUIT, "gamma-delta")
_IN_BRIEF = {
    TEXTBOOK: ("Black box, as in the paper", "It calls the model for every coalition of every entity."),
    "network-black-box": ("Black box, tuned", "It asks the model for each label only once, and needs no compiling."),
    "circuit": ("On the circuit", "Our gradient method, which gives the window's scores, once the model is compiled."),
}
_METHOD = (
    "These are median times, on distinct entities, without compiling or starting up. The paper times three methods: a "
    "black box that calls the network for every coalition, the same on the circuit, and γ/δ. This program adds black "
    "boxes that ask for each label only once, and the gradient method, which gives the window's scores."
)
_GAME = "Every method is timed on the same players as the scores, under the uniform distribution."
_TINY, _TOO_SHORT = 2**8, 0.001
"""With so few possible entities, times under so many seconds are mostly a call's cost, and their order is noise."""


def _best(timing: Timing) -> Timing:
    """A busy machine only ever adds time, so the best run has the least noise."""
    return Timing(timing.low, timing.low, timing.low, min(timing.repeats, 1))


def _rounded(timing: Timing) -> str:
    return f"≈ {duration(timing.seconds, 1)}" if timing.estimated else duration(timing.seconds, 2)


def bars(results: Results) -> Figure:
    """The paper's black box is never shown without our tuned one, nor the circuit without its compiling."""
    found: Race = so_far(results.ask(lab.race))
    last = {method: points[-1] for method in _IN_BRIEF if (points := found.of(method))}
    is_tiny = found.players.n_possible <= _TINY
    times = []
    for method, point in last.items():
        (name, about), timing = _IN_BRIEF[method], _best(point.timing)
        tip = f"{about}\n{_GAME}" + ("\nThis time is an estimate." if timing.estimated else "\nThis is its best run.")
        if is_tiny and timing.seconds < _TOO_SHORT:
            times.append(Time(name, STYLES[method][0], 0, f"< {duration(_TOO_SHORT)}", tip))
        else:
            times.append(Time(name, STYLES[method][0], timing.seconds, _rounded(timing), tip))
    compiling = min((sum(stages.values()) for stages in verdict.route_stages(found).values()), default=0)
    note = f"after compiling once, in {duration(compiling, 1)}" if compiling else ""
    if is_tiny:
        note = "So small a model needs no circuit."
    count = max((point.entities for point in last.values()), default=0)
    title = f"Shap for {counted(count, 'entity', 'entities')}, {counted(len(found.players), 'player')}"
    return Figure(time_bars, title, tuple(times), note)


def _dot(x: float, timing: Timing, what: str) -> Dot:
    tip = f"{what}: {shown(timing)}"
    if timing.repeats > 1:
        tip += f"\nthe median of {timing.repeats} runs, from {duration(timing.low)} to {duration(timing.high)}"
    return Dot(x, timing.seconds, timing.low, timing.high, timing.estimated, tip)


def _series(name: str, method: str, dots: Sequence[Dot], timings: Sequence[Timing]) -> Series:
    return Series(name, *STYLES[method], tuple(dots), shown(timings[-1]) if timings else "")


def race(results: Results) -> Chart:
    """The Speed page starts with the paper's methods. A file made from elsewhere has ours too."""
    found, layout = so_far(results.ask(lab.race)), results.lesson.layout
    series = []
    for method in PAPERS_METHODS if layout.page == "speed" and not layout.our_methods else NAMES:
        name, points = NAMES[method], found.of(method)
        dots = [
            _dot(p.entities, p.timing, f"{name}, {p.entities:,} entities, {amount(p.calls)} model calls")
            for p in points
        ]
        series.append(_series(name, method, dots, [point.timing for point in points]))
    return Chart(
        f"entities, with {counted(len(found.players), 'player')}", "time (uniform Shap)", TIME_TICKS, tuple(series)
    )


def race_figures(results: Results) -> list[Block]:
    figures = Lab("", so_far(results.ask(lab.race)))
    (_, (header, *rows)), (_, stages) = list(figures.tables())[:2]
    tables = table(header[:-1], [cells[:-1] for cells in rows]), table(["compiling", "time"], stages)
    return [*map(Paragraph, figures.sentences()), *tables, Paragraph(dim(_METHOD))]


def growth_steps(results: Results) -> list[growth.Step]:
    return [step for step in so_far(results.ask(lab.growth)) if step.family == results.lesson.layout.growth_family]


def growth_chart(results: Results) -> Chart:
    layout = results.lesson.layout
    across = f"features, n, of a random {growth.SHAPES[layout.growth_family]} network"
    if layout.growth_measure == "size":
        return _size_chart(growth_steps(results), across)
    return _time_chart(growth_steps(results), across, "our tuned black box", "the circuit, with compiling")


def growth_in_brief(results: Results) -> Chart:
    first = results.ask(lab.race)  # which has the same worker
    if first.working:
        raise NotYet
    if first.interrupted and first.error and results.peek(lab.growth_in_brief) is None:
        raise first.error  # or Cancel would be the start of this work
    steps = finished(results.ask(lab.growth_in_brief))
    best = [replace(step, black_box=_best(step.black_box), open_box=_best(step.open_box)) for step in steps]
    return _time_chart(best, "features", "black box, tuned", "circuit")


def _size_chart(steps: Sequence[growth.Step], across: str) -> Chart:
    dots = []
    for step in steps:
        n, size = step.n_features, max(step.sdd_size, 1)
        dots.append(Dot(n, size, size, size, step.open_box.estimated, f"{n} features: {amount(size)}"))
    return Chart(across, "SDD size", NUMBER_TICKS, (Series("SDD size", "text", "h", tuple(dots)),))


def _time_chart(steps: Sequence[growth.Step], across: str, black_box: str, open_box: str) -> Chart:
    def line(name: str, method: str, timings: Sequence[Timing]) -> Series:
        sizes = (step.n_features for step in steps)
        return _series(
            name, method, [_dot(n, t, f"{n} features") for n, t in zip(sizes, timings, strict=True)], timings
        )

    series = (
        line(black_box, "network-black-box", [step.black_box for step in steps]),
        line(open_box, "circuit", [step.open_box for step in steps]),
    )
    return Chart(across, f"time for {growth.ENTITIES} entities", TIME_TICKS, series)


def sampling(results: Results) -> Chart:
    dots = []
    for point in so_far(results.ask(lab.sampling)):
        error, low, high = (max(value, 1e-6) for value in (point.error, point.low, point.high))
        tip = f"{point.predictions:,} labels: error {point.error:.4f}"
        dots.append(Dot(point.predictions, error, low, high, False, tip))
    series = Series("sampling", "text", "star", tuple(dots), f"median of {RUNS} runs")
    return Chart("labels needed", "largest error (uniform Shap)", NUMBER_TICKS, (series,), log_x=True)
