"""The choices of how to compile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from explorer.errors import check_choice
from explorer.logic.vtree import KINDS
from explorer.model.model import Model

ROUTES = ("direct", "cnf")


@dataclass(frozen=True)
class Options:
    route: str = "direct"
    vtree: str = "right-linear"
    order: tuple[int, ...] | None = None
    """The features from left to right, or None for a good order."""

    def __post_init__(self) -> None:
        check_choice("route", self.route, ROUTES)
        if self.vtree != "own":  # of a model that is an SDD
            check_choice("vtree", self.vtree, KINDS)

    @classmethod
    def named(cls, model: Model, route: str, vtree: str | None, order: Sequence[str] | None) -> "Options":
        """With the order as feature names. By default an SDD stays on its own vtree."""
        if vtree is None:
            is_as_given = model.classifier.enters_at == "sdd" and route == "direct" and order is None
            vtree = "own" if is_as_given else "right-linear"
        features = None if order is None else tuple(model.indices(order))
        return cls(route, vtree.replace("minimized", "minimised"), features)

    def restricted(self, free: Sequence[int]) -> "Options":
        """For the game over some of the features."""
        if self.order is None:
            return self
        return replace(self, order=tuple(free.index(i) for i in self.order if i in free))
