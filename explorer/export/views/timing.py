"""The timing lab's charts."""

from collections.abc import Mapping, Sequence

from explorer.export.timings import shown
from explorer.export.waiting import so_far
from explorer.figures.chart import NUMBER_TICKS, TIME_TICKS, Chart, Dot, Series
from explorer.timing import growth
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


def _dot(x: float, timing: Timing, what: str) -> Dot:
    tip = f"{what}: {shown(timing)}"
    if timing.repeats > 1:
        tip += f"\nthe median of {timing.repeats} runs, from {duration(timing.low)} to {duration(timing.high)}"
    return Dot(x, timing.seconds, timing.low, timing.high, timing.estimated, tip)


def _race_chart(race: Race, names: Mapping[str, str] = NAMES) -> Chart:
    def dots(method: str) -> tuple[Dot, ...]:
        return tuple(
            _dot(p.entities, p.timing, f"{NAMES[method]}, {p.entities:,} entities, {amount(p.calls)} model calls")
            for p in race.of(method)
        )

    series = tuple(Series(name, *STYLES[method], dots(method)) for method, name in names.items())
    return Chart("entities", "time (uniform Shap)", TIME_TICKS, series)


def race(results: Results) -> Chart:
    return _race_chart(so_far(results.ask(lab.race)))


def race_in_brief(results: Results) -> Chart:
    found = so_far(results.ask(lab.race))
    methods = IN_LARGE_TYPE if results.lesson.layout.presenting and found.of("gamma-delta") else IN_THE_PANE
    return _race_chart(found, {method: _SHORT_NAMES.get(method, NAMES[method]) for method in methods})


def growth_steps(results: Results) -> list[growth.Step]:
    return [step for step in so_far(results.ask(lab.growth)) if step.family == results.lesson.layout.growth_family]


def growth_chart(results: Results) -> Chart:
    layout = results.lesson.layout
    across = f"features, n, of a random {growth.SHAPES[layout.growth_family]} network"
    return (_size_chart if layout.growth_measure == "size" else _time_chart)(growth_steps(results), across)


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


def sampling(results: Results) -> Chart:
    dots = []
    for point in so_far(results.ask(lab.sampling)):
        error, low, high = (max(value, 1e-6) for value in (point.error, point.low, point.high))
        tip = f"{point.predictions:,} labels: error {point.error:.4f}"
        dots.append(Dot(point.predictions, error, low, high, False, tip))
    series = Series(f"sampling: median and range of {RUNS} runs", "text", "star", tuple(dots))
    return Chart("labels needed", "largest error (uniform Shap)", NUMBER_TICKS, (series,), log_x=True)
