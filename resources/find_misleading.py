"""Search for the `misleading` example, and print it: `uv run resources/find_misleading.py`.

Huang and Marques-Silva ("Explainability is NOT a Game", arXiv 2307.07514) showed that a feature
in no sufficient reason can still get the largest Shap score.
"""

from dataclasses import replace
from itertools import count

import numpy as np

from explorer import Explainer
from explorer.formats import json_model
from explorer.model.entities import EntityTable, all_entities
from explorer.model.model import Model
from explorer.model.network import Network

SHAPE = (5, 3, 1)


def in_some_reason(labels: np.ndarray, entity: int, feature: int) -> bool:
    """Entities and sets of features are bit masks, with the first feature highest."""
    rivals = np.flatnonzero(labels != labels[entity]) ^ entity
    suffices = [bool(np.all(rivals & kept)) for kept in range(len(labels))]
    bits = [1 << k for k in range(SHAPE[0])]
    minimal = [s for s, ok in enumerate(suffices) if ok and not any(suffices[s ^ b] for b in bits if s & b)]
    return any(kept & bits[-1 - feature] for kept in minimal)


def search() -> Model:
    entities = all_entities(SHAPE[0])
    for seed in count():
        model = Model.of(Network.random(SHAPE, seed), "Where Shap misleads")
        found = Explainer(model)(entities)
        for entity, values in enumerate(found.values):
            top = int(values.argmax())
            stands_out = values[top] > np.abs(np.delete(values, top)).max() + 0.005
            if stands_out and not in_some_reason(found.labels, entity, top):
                rows = np.roll(entities, -entity, axis=0)
                description = (
                    f"For the first entity, x{top + 1} has the largest Shap score but is in no sufficient reason "
                    "for the label. After Huang and Marques-Silva (2023)."
                )
                return replace(
                    model, description=description, entities=EntityTable("entities", rows, np.ones(len(rows)))
                )
    raise AssertionError


if __name__ == "__main__":
    print(json_model.to_text(search()), end="")
