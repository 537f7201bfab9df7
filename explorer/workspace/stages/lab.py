"""The timing lab's questions. The race has the scores' players, and the paper's uniform distribution.

All have one worker, so that none is measured beside another, and no click waits for them.
"""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from explorer import pipeline
from explorer.logic.compilers.circuit import Circuit
from explorer.logic.equivalence import Equivalence
from explorer.logic.sdd import Sdd
from explorer.model.classifier import Classifier
from explorer.model.entities import EntityTable
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.questions import checks
from explorer.runtime.graph import IfPossible, Node, stage
from explorer.timing import growth as growing
from explorer.timing import race as races
from explorer.timing import sampling as samples
from explorer.workspace.stages import shap_page, state

QUICK_ALLOWANCE = 0.06
_DRAWING_TIME = 0.05
"""A race pauses while the window draws its last point, which would otherwise slow the next."""
_QUICK_INTERVAL = 0.5
"""A quick race shows its points so far only once it has run this long, so a short one never pauses."""


@stage(state.lesson.part("table"), state.focus, pipeline.players)
def race_entities(table: EntityTable | None, focus: Sequence[int], players: Players) -> np.ndarray:
    rows = table.bits[:10_000, list(focus) or slice(None)] if table else None
    return races.race_entities(len(players.feature_names), rows, groups=players.groups)


@stage(
    checks.check,  # the race waits for it, so that no compiling runs beside a measurement
    pipeline.classifier,
    pipeline.players,
    pipeline.game_sdd,
    IfPossible(pipeline.circuit_of_game),
    pipeline.game_seconds,
    race_entities,
    state.lab_runs,
    worker="stages",
)
def race(
    _: Equivalence,
    classifier: Classifier,
    players: Players,
    sdd: Sdd,
    circuit: Circuit | None,
    seconds: dict[str, float],
    entities: np.ndarray,
    lab_runs: int,
) -> Iterator[races.Race]:
    """A quick race follows each compile. The full one runs when the user asks for it."""
    known: dict[Node[Any], Any] = {pipeline.game_sdd: sdd, pipeline.game_seconds: seconds}
    if circuit is not None:
        known[pipeline.circuit_of_game] = circuit
    compiled = Pipeline(classifier, players=players, given=known)
    allowance = 1.0 if lab_runs else QUICK_ALLOWANCE
    due = time.monotonic() + _QUICK_INTERVAL
    for result in races.race(compiled, entities, races.EVERY_METHOD, allowance):
        if lab_runs or (result.is_level and time.monotonic() > due):
            yield result
            time.sleep(2 * _DRAWING_TIME if lab_runs else _DRAWING_TIME)  # the lab draws a second chart
    yield result


@stage(worker="stages")
def growth() -> Iterator[tuple[growing.Step, ...]]:
    return growing.growth()


@stage(worker="stages")
def growth_in_brief() -> tuple[growing.Step, ...]:
    return _few_steps()


@cache
def _few_steps() -> tuple[growing.Step, ...]:
    return list(growing.growth({"narrow": (8, 16, 24, 32)}, 0.2))[-1]


@stage(pipeline.classifier, shap_page.plain_sdd, state.entity, worker="stages")
def sampling(classifier: Classifier, sdd: Sdd, entity: np.ndarray) -> Iterator[tuple[samples.Sample, ...]]:
    return samples.sampling(Pipeline(classifier, given={pipeline.sdd: sdd}), entity)
