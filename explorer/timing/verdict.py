"""What a race shows: who won, and after how many entities compiling has paid for itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from explorer.errors import counted
from explorer.timing.race import Point, Race
from explorer.timing.stopwatch import Timing
from explorer.timing.words import NAMES, TEXTBOOK
from explorer.words import amount, duration, power_of_ten

BLACK_BOXES = ("network-black-box", "circuit-black-box")
"""Our vectorised ones. A lead over the paper's slower black boxes is never stated without the lead over these."""
CLOSE = 1.3
"""Two methods within this ratio are about as fast as each other."""
ROUTE_STAGES = {
    "direct": {"right_linear": "network → SDD", "sdd_from_network": "to its vtree", "sdd": "minimising"},
    "cnf": {"formula": "formula", "cnf": "CNF", "sdd_from_cnf": "CNF → SDD", "sdd": "minimising"},
}
ROUTE_NAMES = {"direct": "direct route", "cnf": "paper's route"}


@dataclass(frozen=True)
class Cost:
    """Seconds for N entities: fixed + N × each."""

    fixed: float
    each: float

    @classmethod
    def of(cls, race: Race, method: str) -> "Cost":
        """The line through the method's times for one entity and for the most."""
        last, alone = race.of(method)[-1], race.alone[method]
        each = max(last.timing.seconds - alone, 0) / max(last.entities - 1, 1)
        return cls(alone - each, each)


def payback(compile_seconds: float, open_box: Cost, black_box: Cost, n_possible: int) -> int | None:
    """The fewest entities for which compiling and then scoring beats the black box; None if it never does."""
    debt, gain = compile_seconds + open_box.fixed - black_box.fixed, black_box.each - open_box.each
    if debt <= gain:
        return 1
    if gain <= 0:
        return None
    count = math.ceil(debt / gain)
    return count if count <= n_possible else None


def route_stages(race: Race) -> dict[str, dict[str, float]]:
    """The seconds of each stage up to the SDD, for each route that was taken. Stages that did nothing are left out."""
    seconds = race.compile_seconds
    return {
        route: {
            label: seconds[key]
            for key, label in stages.items()
            if key in seconds and (key not in ("sdd", "sdd_from_network") or seconds[key] > 2e-4)
        }
        for route, stages in ROUTE_STAGES.items()
        if ("sdd_from_cnf" if route == "cnf" else "right_linear") in seconds
    }


def paybacks(race: Race) -> dict[str, int | None]:
    """By route, against the network as a black box, which needs no compiling."""
    if not (race.of("circuit") and race.of("network-black-box")):
        return {}
    costs = Cost.of(race, "circuit"), Cost.of(race, "network-black-box")
    return {
        route: payback(sum(stages.values()), *costs, race.players.n_possible)
        for route, stages in route_stages(race).items()
    }


def _pays_back(count: int | None) -> str:
    return "never pays back" if count is None else f"pays back at {counted(count, 'entity', 'entities')}"


def payback_sentences(race: Race) -> list[str]:
    stages = route_stages(race)
    sentences: list[str] = []
    for route, count in paybacks(race).items():
        between = "" if sentences else f", for our gradient method against {NAMES['network-black-box']},"
        seconds = duration(sum(stages[route].values()))
        sentences.append(f"Compiling by the {ROUTE_NAMES[route]} takes {seconds} and{between} {_pays_back(count)}.")
    return sentences


@dataclass(frozen=True)
class Lead:
    """How many times as fast one method was as another, and the range that their repeats leave open."""

    ratio: float
    low: float
    high: float
    estimated: bool = False
    repeated: bool = True

    @classmethod
    def of(cls, timing: Timing, other: Timing) -> "Lead":
        # A busy machine only ever adds time, so each true time lies between the best run and the median.
        low, high = other.low / timing.seconds, other.seconds / timing.low
        estimated = timing.estimated or other.estimated
        return cls(other.seconds / timing.seconds, low, high, estimated, min(timing.repeats, other.repeats) >= 3)

    @property
    def is_clear(self) -> bool:
        """An estimate may be out by a factor of 3."""
        return self.low > 3 if self.estimated else self.low > 1 and self.ratio >= CLOSE

    def __str__(self) -> str:
        """With no more digits than are known."""
        if self.estimated:
            halves = round(2 * math.log10(self.ratio))
            return f"an estimated {_one_digit(10 ** (halves / 2))}×"
        if self.high > 2 * self.low:
            return f"{_one_digit(self.low)} to {_one_digit(self.high)}×"
        if self.repeated and self.high < 1.05 * self.low and self.ratio < 10:
            return f"{self.ratio:.1f}×"
        return f"about {_one_digit(self.ratio)}×"


def _one_digit(ratio: float) -> str:
    """Below 3, to the nearest half."""
    if ratio < 3:
        return f"{round(2 * ratio) / 2:g}"
    if ratio >= 1e7:
        return power_of_ten(round(math.log10(ratio)))
    return f"{float(f'{ratio:.0e}'):,.0f}"


def _last_pair(race: Race, method: str, rivals: Sequence[str]) -> tuple[Point, Point] | None:
    """The method and the fastest of its rivals, at the most entities that both have done."""
    own = {point.entities: point for point in race.of(method)}
    others = [point for point in race.points if point.method in rivals and point.entities in own]
    if not others:
        return None
    rival = min(others, key=lambda point: (-point.entities, point.timing.seconds))
    return own[rival.entities], rival


def _comparison(own: Point, rival: Point) -> str:
    """'about 2× as fast as our black box on the network'."""
    name = NAMES[rival.method] if rival.method in BLACK_BOXES else f"the paper's {NAMES[rival.method]}"
    ahead, behind = Lead.of(own.timing, rival.timing), Lead.of(rival.timing, own.timing)
    if ahead.is_clear:
        return f"{ahead} as fast as {name}"
    if behind.is_clear:
        return f"{behind} slower than {name}"
    return f"too close to tell from {name}"


def _sentence(race: Race, subject: str, method: str, *rivals: Sequence[str]) -> str:
    pairs = [pair for some in rivals if (pair := _last_pair(race, method, some))]
    if not pairs:
        return ""
    text = f"{subject} is {', and '.join(_comparison(own, rival) for own, rival in pairs)}."
    if any(Lead.of(rival.timing, own.timing).is_clear for own, rival in pairs):
        text += f" A black box wins here: asking for all {amount(race.players.n_possible)} labels is less work."
    return text


def papers_sentence(race: Race) -> str:
    """γ/δ against the paper's black box, and against the fastest of ours."""
    return _sentence(race, "γ/δ", "gamma-delta", [TEXTBOOK], BLACK_BOXES)


def winner_sentence(race: Race) -> str:
    """Our open box against the fastest of our black boxes."""
    return _sentence(race, "Our gradient method", "circuit", BLACK_BOXES)
