"""Check each stage against the classifier that it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from explorer.model.entities import all_entities

EXHAUSTIVE_UP_TO = 20
SAMPLES = 2048


class Predictor(Protocol):
    @property
    def n_features(self) -> int: ...

    def predict(self, entities: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Counterexample:
    stage: str
    entity: tuple[int, ...]
    label: int
    """The classifier's label, which the stage contradicts."""


@dataclass(frozen=True)
class Equivalence:
    stages: tuple[str, ...]
    entities: int
    exhaustive: bool
    counterexample: Counterexample | None
    same_sdd: bool | None
    """Whether both routes gave one SDD; None if only one was taken."""

    @property
    def holds(self) -> bool:
        return self.counterexample is None and self.same_sdd is not False

    def __str__(self) -> str:
        if found := self.counterexample:
            entity = ",".join(map(str, found.entity))
            return (
                f"Not equivalent: the {found.stage} gives {1 - found.label} for {entity}, whose label is {found.label}."
            )
        if self.same_sdd is False:
            return "Not equivalent: the two routes gave different SDDs on one vtree."
        scope = f"all {self.entities:,} entities" if self.exhaustive else f"{self.entities:,} sampled entities"
        routes = " Both routes gave the same SDD." if self.same_sdd else ""
        return f"Equivalent to the model on {scope}: {', '.join(self.stages)}.{routes}"


def check(classifier: Predictor, stages: Mapping[str, Predictor], same_sdd: bool | None = None) -> Equivalence:
    n = classifier.n_features
    exhaustive = n <= EXHAUSTIVE_UP_TO
    if exhaustive:
        entities = all_entities(n)
    else:  # from mostly 0s to mostly 1s, so that a lopsided function shows both labels
        entities = (np.random.default_rng(0).random((SAMPLES, n)) < np.linspace(0, 1, SAMPLES)[:, None]).view(np.uint8)
    labels = classifier.predict(entities)
    found = None
    for name, stage in stages.items():
        wrong = np.flatnonzero(stage.predict(entities) != labels)
        if len(wrong):
            found = Counterexample(name, tuple(entities[wrong[0]].tolist()), int(labels[wrong[0]]))
            break
    return Equivalence(tuple(stages), len(entities), exhaustive, found, same_sdd)
