"""What the user has made of a large diagram."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Folding:
    """Which nodes of a large diagram the user has opened and closed."""

    opened: frozenset[int] = frozenset()
    closed: frozenset[int] = frozenset()
    path_only: bool = False
    show_all: bool = False
    """Draw every node that is not closed, if the diagram is within `excerpt.SHOW_ALL_LIMIT`."""

    def toggled(self, node: int, is_open: bool) -> "Folding":
        if is_open:
            return replace(self, opened=self.opened - {node}, closed=self.closed | {node})
        return replace(self, opened=self.opened | {node}, closed=self.closed - {node})
