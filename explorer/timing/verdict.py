"""What a race shows: who won, and after how many entities compiling has paid for itself."""

import math
from dataclasses import dataclass

from explorer.errors import counted
from explorer.timing.race import Race
from explorer.timing.stopwatch import duration

BLACK_BOXES = ("network-black-box", "circuit-black-box")
"""The vectorised ones. The textbook's is never the yardstick."""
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


def payback(compile_seconds: float, open_box: Cost, black_box: Cost, n_features: int) -> int | None:
    """The fewest entities for which compiling and then scoring beats the black box; None if it never does."""
    debt, gain = compile_seconds + open_box.fixed - black_box.fixed, black_box.each - open_box.each
    if debt <= gain:
        return 1
    if gain <= 0:
        return None
    count = math.ceil(debt / gain)
    return count if count <= 2**n_features else None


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
        route: payback(sum(stages.values()), *costs, race.n_features) for route, stages in route_stages(race).items()
    }


def _pays_back(count: int | None) -> str:
    return "never pays back" if count is None else f"pays back at {counted(count, 'entity', 'entities')}"


def payback_sentences(race: Race) -> list[str]:
    stages = route_stages(race)
    return [
        f"Compiling by the {ROUTE_NAMES[route]} takes {duration(sum(stages[route].values()))} and {_pays_back(count)}."
        for route, count in paybacks(race).items()
    ]


def winner_sentence(race: Race, short: bool = False) -> str:
    """The open box against the faster black box, at the most entities that both have done."""
    ours = {point.entities: point for point in race.of("circuit")}
    rivals = [point for point in race.points if point.method in BLACK_BOXES and point.entities in ours]
    if not rivals:
        return ""
    rival = min(rivals, key=lambda point: (-point.entities, point.timing.seconds))
    ratio = rival.timing.seconds / ours[rival.entities].timing.seconds
    guess = "an estimated " if rival.timing.estimated or ours[rival.entities].timing.estimated else ""
    on = f"On {counted(rival.entities, 'entity', 'entities')}"
    if short:
        winner = "black" if ratio < 1 else "open"
        return f"The {winner} box wins by {guess}{_times(max(ratio, 1 / ratio))}."
    if ratio < 1:
        return f"{on} the black box wins: it is {guess}{_times(1 / ratio)} as fast as the open box."
    return f"{on} the open box is {guess}{_times(ratio)} as fast as the best black box."


def brief(race: Race) -> str:
    """The winner, and the first route's pay-back."""
    costs = [
        f"Compiling ({duration(sum(route_stages(race)[r].values()))}) {_pays_back(n)}."
        for r, n in paybacks(race).items()
    ]
    return "\n".join([winner_sentence(race, short=True), *costs[:1]])


def _times(ratio: float) -> str:
    return f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×" if ratio < 1e6 else f"{ratio:.0e}×".replace("e+", "e")
