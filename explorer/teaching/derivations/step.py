"""What a derivation is made of: steps, each with one sentence and a few panels.

All HTML is in `teaching/markup.py`'s subset. What a step changed has the class `mark`, or a marked Look.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from explorer.figures.graph import Cell, Graph, Shape
from explorer.figures.looks import Look, Styles
from explorer.logic.sdd import Sdd

BEFORE, AFTER = "Before", "After"


@dataclass(frozen=True)
class Text:
    title: str
    html: str


@dataclass(frozen=True)
class Drawn:
    """A diagram, to be laid out by `layout.lay_out(graph)`."""

    title: str
    graph: Graph
    looks: Mapping[tuple[Shape, Cell], Look]

    @classmethod
    def of(cls, title: str, graph: Graph, look: Callable[[Shape, Cell], Look]) -> "Drawn":
        return cls(title, graph, {(shape, cell): look(shape, cell) for shape in graph.shapes for cell in shape.cells})

    @property
    def styles(self) -> Styles:
        return Styles(lambda shape, cell: self.looks[shape, cell], lambda edge: False)


@dataclass(frozen=True)
class Curve:
    """values[i] against i. The derivation has got as far as values[reached]."""

    title: str
    values: Sequence[int]
    reached: int
    x_label: str


@dataclass(frozen=True)
class Mapped:
    """An SDD that is too large to draw node by node, to be shown as its map under the uniform distribution."""

    title: str
    sdd: Sdd
    names: Sequence[str]


Panel = Text | Drawn | Curve | Mapped


@dataclass(frozen=True, eq=False)
class Step:
    caption: str
    """HTML: what just happened."""
    panels: tuple[Panel, ...]


class Derivation(ABC):
    """Steps are made when they are asked for, since a large model has thousands."""

    compiles = False
    """Whether making a step runs a compiler, which the window leaves to a worker."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def step(self, index: int) -> Step:
        """From 0."""

    def __iter__(self) -> Iterator[Step]:
        return map(self.step, range(len(self)))


@dataclass(frozen=True, eq=False)
class Listed(Derivation):
    """A derivation whose steps are few enough to make at once."""

    steps: Sequence[Step]

    def __len__(self) -> int:
        return len(self.steps)

    def step(self, index: int) -> Step:
        return self.steps[index]
