"""What the user has made of a large diagram."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Folding:
    """Which nodes of a large diagram the user has opened and closed."""

    opened: frozenset[int] = frozenset()
    closed: frozenset[int] = frozenset()
    path_only: bool = False

    def toggled(self, node: int, is_open: bool) -> "Folding":
        if is_open:
            return Folding(self.opened - {node}, self.closed | {node}, self.path_only)
        return Folding(self.opened | {node}, self.closed - {node}, self.path_only)
