"""The timing lab's figures as tables, sentences, JSON and CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from explorer.errors import counted
from explorer.export.spreadsheet import to_csv
from explorer.timing import growth, verdict
from explorer.timing.growth import Step
from explorer.timing.machine import machine
from explorer.timing.race import Point, Race
from explorer.timing.sampling import RUNS, Sample
from explorer.timing.stopwatch import Timing
from explorer.timing.words import NAMES, TEXTBOOK, TEXTBOOK_ON_CIRCUIT, TEXTBOOKS
from explorer.words import agreement, amount, duration

Rows = list[Sequence[object]]


def shown(timing: Timing) -> str:
    return f"≈ {duration(timing.seconds, digits=1)} (estimate)" if timing.estimated else duration(timing.seconds)


def _timing(timing: Timing) -> dict[str, Any]:
    return asdict(timing) | {"estimated": timing.estimated}


def _point(point: Point) -> dict[str, Any]:
    return {key: value for key, value in vars(point).items() if key != "timing"} | _timing(point.timing)


@dataclass(frozen=True)
class Lab:
    model: str
    race: Race
    steps: Sequence[Step] = ()
    samples: Sequence[Sample] = ()

    def _last_points(self) -> dict[str, Point]:
        return {point.method: point for point in self.race.points}

    def to_json(self) -> dict[str, Any]:
        last, stages = self._last_points(), verdict.route_stages(self.race)
        return {
            "players": self.race.players.names,
            "compile_seconds": sum(self.race.compile_seconds.values()),
            "stage_seconds": stages,
            "methods": {method: _point(point) for method, point in last.items() if method not in TEXTBOOKS},
            "textbook": _point(last[TEXTBOOK]) if TEXTBOOK in last else None,
            "textbook_on_circuit": _point(last[TEXTBOOK_ON_CIRCUIT]) if TEXTBOOK_ON_CIRCUIT in last else None,
            "skipped": self.race.skipped,
            "payback_entities": verdict.paybacks(self.race),
            "points": [_point(point) for point in self.race.points],
            "growth": [
                vars(s) | {"open_box": _timing(s.open_box), "black_box": _timing(s.black_box)} for s in self.steps
            ],
            "sampling": [asdict(sample) for sample in self.samples],
            "machine": machine(),
        }

    def to_csv(self) -> str:
        records: list[dict[str, Any]] = []
        for stage, seconds in self._compile_times():
            records.append({"experiment": "compile", "method": stage, "seconds": seconds})
        records += [{"experiment": "race", **_point(p), "players": len(self.race.players)} for p in self.race.points]
        for route, count in verdict.paybacks(self.race).items():
            records.append({"experiment": "pay-back", "method": route, "entities": count or "never"})
        for step in self.steps:
            shared = {"experiment": f"growth {growth.SHAPES[step.family]}", "features": step.n_features}
            shared["entities"] = growth.ENTITIES
            records.append(shared | {"method": "compile + circuit", "sdd_size": step.sdd_size} | _timing(step.open_box))
            records.append(shared | {"method": "network-black-box"} | _timing(step.black_box))
        records += [
            {"experiment": "sampling", "max_error": s.error, "predictions": s.predictions} for s in self.samples
        ]
        columns = list(dict.fromkeys(key for record in records for key in record))
        context = {"model": self.model} | machine()
        return to_csv([[*columns, *context], *([*map(record.get, columns), *context.values()] for record in records)])

    def _compile_times(self) -> Iterator[tuple[str, float]]:
        """Each stage of each route. The circuit comes last: γ/δ needs it, and the `circuit` method doesn't."""
        for route, times in verdict.route_stages(self.race).items():
            yield from ((f"{verdict.ROUTE_NAMES[route]}: {stage}", seconds) for stage, seconds in times.items())
        if seconds := self.race.compile_seconds.get("circuit"):
            yield "for γ/δ: SDD → circuit", seconds

    def race_rows(self) -> Rows:
        rows: Rows = [("method", "entities", "time", "scores agree", "model calls", "labels asked for")]
        last = self._last_points()
        for p in (last[method] for method in NAMES if method in last):
            agrees = "" if p.max_error is None else agreement(p.max_error)
            rows.append(
                (NAMES[p.method], f"{p.entities:,}", shown(p.timing), agrees, amount(p.calls), amount(p.predictions))
            )
        return rows

    def tables(self) -> Iterator[tuple[str, Rows]]:
        game = f"{counted(len(self.race.players), 'player')}, uniform"
        yield f"Scoring ({game} distribution; median times, without compiling or starting up)", self.race_rows()
        yield "Compiling", [(stage, duration(seconds)) for stage, seconds in self._compile_times()]
        if self.steps:
            rows: Rows = [("network", "SDD size", "compiling and our gradient method", NAMES["network-black-box"])]
            for s in self.steps:
                size = f"≈ {amount(s.sdd_size)}" if s.open_box.estimated else amount(s.sdd_size)
                shape = growth.SHAPES[s.family].replace("n", str(s.n_features))
                rows.append((shape, size, shown(s.open_box), shown(s.black_box)))
            yield f"Growth ({growth.ENTITIES} entities on random networks)", rows
        if self.samples:
            rows = [
                ("labels needed", "largest error"),
                *((f"{s.predictions:,}", f"{s.error:.4f}") for s in self.samples),
            ]
            yield f"Sampling (median of {RUNS} runs)", rows

    def sentences(self) -> list[str]:
        difference = self.race.largest_difference
        agree = "" if difference is None else f"The methods' scores agree {agreement(difference)}."
        skipped = [f"Left out, {NAMES[method]}: {reason}." for method, reason in self.race.skipped.items()]
        found = [
            verdict.papers_sentence(self.race),
            verdict.winner_sentence(self.race),
            *verdict.payback_sentences(self.race),
            agree,
            *skipped,
        ]
        return [sentence for sentence in found if sentence]
