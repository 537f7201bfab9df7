"""What a lesson of format 1 left unsaid, because it was the default when the file was saved.

Nodes and gates are saved by number, and their numbers depend on the order of the features. So this file keeps the
default order of that time. Don't improve it, and don't share it with the compiler.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.errors import InputError, located
from explorer.formats import json_text
from explorer.model.classifier import Classifier
from explorer.model.cnf import Cnf
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.switches import Switches

_KEEP_UP_TO, _NARROW, _MAX_KINDS = 16, 12, 512


@dataclass
class _Saved:
    """The keys that are needed here."""

    entity: tuple[int, ...] = ()
    class_index: int = 1
    groups: bool = False
    focus: tuple[int, ...] = ()
    options: dict[str, Any] | None = None
    selection: dict[str, Any] | None = None
    sdd_folding: dict[str, Any] | None = None
    circuit_folding: dict[str, Any] | None = None


def migrate(document: dict[str, Any]) -> None:
    from explorer.formats import embedded  # it imports every text format, which a command seldom needs

    with located("model"):
        model = embedded.from_entry(document["model"])
    saved = json_text.convert(document, _Saved)
    if saved.groups and len(model.with_whole_groups(saved.focus)) > len(saved.focus):
        # The groups that a focus split were no players.
        if any(set(group.members) <= set(saved.focus) for group in model.groups):
            saved.focus = model.with_whole_groups(saved.focus)
        else:
            saved.groups = False
    document |= {"groups": saved.groups, "focus": list(saved.focus)}

    options = saved.options or {}
    if options.get("order") is None and _names_nodes(saved):
        document["options"] = options | {"order": _order(model, saved)}


def _names_nodes(saved: _Saved) -> bool:
    foldings = [folding for folding in (saved.sdd_folding, saved.circuit_folding) if folding]
    is_selected = saved.selection is not None and saved.selection.get("kind") in ("node", "gate")
    return is_selected or any(folding.get("opened") or folding.get("closed") for folding in foldings)


def _order(model: Model, saved: _Saved) -> list[int]:
    everything = range(model.n_features)
    free = list(saved.focus or everything)
    if len(free) > _KEEP_UP_TO:
        classifier = model.for_class(saved.class_index)
        if saved.focus:
            fits = len(saved.entity) == model.n_features and set(saved.entity) <= {0, 1}
            if not fits or len(set(free) & set(everything)) < len(free):
                raise InputError("'entity' and 'focus' must fit the model")
            classifier = classifier.switched(Switches.of_focus(free, np.array(saved.entity, dtype=np.uint8)))
        free = [free[place] for place in _default_order(classifier)]
    return list(dict.fromkeys([*free, *everything]))


def _default_order(classifier: Classifier) -> list[int]:
    if isinstance(classifier, Network):
        return _by_columns(classifier.layers[0].weights).tolist()
    if isinstance(classifier, Cnf):
        return _breadth_first(classifier.signs != 0)
    return list(range(classifier.n_features))


def _by_columns(weights: np.ndarray) -> np.ndarray:
    """Inputs with equal or opposite weight columns side by side."""
    first_signs = np.sign(weights[(weights != 0).argmax(axis=0), np.arange(weights.shape[1])])
    columns = weights * first_signs
    kinds, kind_of, counts = np.unique(columns.T, axis=0, return_inverse=True, return_counts=True)
    if len(weights) > _NARROW or len(kinds) > _MAX_KINDS:
        return np.lexsort(-columns[::-1])

    # Each round takes the direction that most inputs share, and leaves the others what is orthogonal to it.
    rest = kinds / np.maximum(np.abs(kinds).max(axis=1, keepdims=True), 1)
    ranked, waiting = np.flatnonzero(~kinds.any(axis=1)).tolist(), np.flatnonzero(kinds.any(axis=1))
    while len(waiting):
        units = rest[waiting] / np.maximum(np.linalg.norm(rest[waiting], axis=1, keepdims=True), 1e-300)
        alike = (np.abs(units @ units.T) > 1 - 1e-9) | np.eye(len(waiting), dtype=bool)
        best = np.argmax(alike @ counts[waiting])
        ranked += sorted(waiting[alike[best]].tolist(), key=counts.__getitem__)
        rest -= np.outer(rest @ units[best], units[best])
        waiting = waiting[~alike[best]]
    return np.argsort(np.argsort(ranked)[kind_of.ravel()], kind="stable")


def _breadth_first(present: np.ndarray) -> list[int]:
    """Through the variables that share a clause, if that at least halves the clauses' spans."""
    n_clauses, n = present.shape
    placed, used = np.zeros(n, dtype=bool), np.zeros(n_clauses, dtype=bool)
    order: list[int] = []
    for start in np.argsort(present.sum(axis=0), kind="stable").tolist():
        if placed[start]:
            continue
        placed[start], queue = True, [start]
        for variable in queue:
            clauses = np.flatnonzero(present[:, variable] & ~used)
            neighbours = np.flatnonzero(present[clauses].any(axis=0) & ~placed)
            used[clauses] = placed[neighbours] = True
            queue += neighbours.tolist()
        order += queue

    def spans(columns: np.ndarray) -> int:
        return int((n - columns[:, ::-1].argmax(axis=1) - columns.argmax(axis=1)).sum())

    return order if 2 * spans(present[:, order]) < spans(present) else list(range(n))
