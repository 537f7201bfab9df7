"""Whether a trained network compiles, and to how many nodes."""

from dataclasses import dataclass, replace

from explorer import budget
from explorer.errors import LimitError
from explorer.model.model import Model
from explorer.pipeline import Pipeline, game_sdd

AT_ONCE = 50 * 2**20
"""The memory budget that stands for "at once". Unlike a time limit, it gives the same verdict on every machine."""

_PAST = (
    "This network is past the frontier: it is too large to compile. It still has exact scores against a background "
    "of a few rows, and estimates against any. The window shows it between an entity and a reference."
)
_PAST_WITHOUT_GROUPS = (
    "This network is past the frontier, except with its groups as players. "
    "Leave the hidden layers to the program, for a shape that compiles."
)


@dataclass(frozen=True)
class Reach:
    sdd_nodes: int | None
    """Those of the SDD that `compile` makes, or None if it is past the budget."""
    warning: str = ""


def nodes_at_once(model: Model) -> int | None:
    """The nodes of the largest class's SDD, if every class compiles at once, with its groups and without."""
    limits = budget.current()
    try:
        with budget.within(replace(limits, memory=min(limits.memory, AT_ONCE))):
            sizes = []
            for k in range(model.n_classes) if model.n_classes > 2 else [1]:
                pipeline = Pipeline.of(model, k, groups=True)
                pipeline.value(game_sdd)
                sizes.append(pipeline.sdd.n_decisions)
            return max(sizes)
    except LimitError:
        return None


def reach(model: Model) -> Reach:
    """Within the whole budget. Past "at once", class 1 stands for all."""
    if (nodes := nodes_at_once(model)) is not None:
        return Reach(nodes)
    pipeline = Pipeline.of(model, 1, groups=True)
    try:
        pipeline.value(game_sdd)
    except LimitError:
        return Reach(None, _PAST)
    try:
        return Reach(pipeline.sdd.n_decisions)
    except LimitError:
        return Reach(None, _PAST_WITHOUT_GROUPS)
