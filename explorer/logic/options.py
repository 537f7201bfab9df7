"""The choices of how to compile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from explorer.errors import check_choice
from explorer.logic.vtree import KINDS, Kind, Vtree
from explorer.model.model import Model

ROUTES = ("direct", "cnf")


@dataclass(frozen=True)
class Options:
    route: str = "direct"
    vtree: Kind = "right-linear"
    order: tuple[int, ...] | None = None
    """The features from left to right, or None for a good order."""

    def __post_init__(self) -> None:
        check_choice("route", self.route, ROUTES)
        if isinstance(self.vtree, str) and self.vtree != "own":  # "own" is of a model that is an SDD
            check_choice("vtree", self.vtree, KINDS)

    @classmethod
    def named(cls, model: Model, route: str, vtree: str | None, order: Sequence[str] | None) -> "Options":
        """With the order as feature names. By default an SDD stays on its own vtree."""
        if vtree is None:
            is_as_given = model.classifier.enters_at == "sdd" and route == "direct" and order is None
            vtree = "own" if is_as_given else "right-linear"
        features = None if order is None else tuple(model.indices(order))
        return cls(route, vtree.replace("minimized", "minimised"), features)

    def on(self, vtree: Vtree, free: Sequence[int], n_features: int) -> "Options":
        """With this very vtree, whose leaves are places in `free`. The other features come after them."""
        order = dict.fromkeys([*(free[i] for i in vtree.order), *range(n_features)])
        return replace(self, vtree="right-linear" if vtree.is_right_linear else vtree.depths, order=tuple(order))

    def for_another_model(self) -> "Options":
        """Without what holds for one model's features only."""
        is_general = self.vtree in KINDS
        return Options(self.route, self.vtree if is_general else "right-linear")

    def restricted(self, free: Sequence[int]) -> "Options":
        """For the game over some of the features. A vtree that was made by hand just loses the other leaves."""
        if self.order is None:
            return self
        kind, places = self.vtree, [k for k, i in enumerate(self.order) if i in free]
        if isinstance(kind, tuple):
            depths = Vtree.of_kind(kind, self.order).depths
            kind = tuple(min(depths[a:b]) for a, b in pairwise(places))
        return replace(self, vtree=kind, order=tuple(free.index(self.order[k]) for k in places))
