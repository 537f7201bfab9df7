"""The diagrams of a step: as a derivation plans them, and as one figure once they are laid out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from explorer.figures import compose
from explorer.figures.curve import curve
from explorer.figures.diagram import diagram
from explorer.figures.graph import Cell, Graph, Shape
from explorer.figures.layout import Drawing, lay_out
from explorer.figures.looks import Look, Styles
from explorer.figures.map.picture import Notes, map_figure
from explorer.figures.map.places import map_of
from explorer.figures.matching import counterparts
from explorer.figures.scene import Figure, Scene, Size
from explorer.figures.style import TYPE_SIZE, Style
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Distribution
from explorer.model.players import Players
from explorer.teaching.blocks import Illustration

_PAGE = Size(820, 700)
"""The room that decides how two diagrams stand in a file."""
_GAP = 40
_MOST_GROWTH = 2.2


@dataclass(frozen=True)
class Drawn:
    """A diagram that Graphviz is yet to lay out."""

    title: str
    graph: Graph
    looks: Mapping[tuple[Shape, Cell], Look]

    @classmethod
    def of(cls, title: str, graph: Graph, look: Callable[[Shape, Cell], Look]) -> "Drawn":
        return cls(title, graph, {(shape, cell): look(shape, cell) for shape in graph.shapes for cell in shape.cells})

    def figure(self) -> Figure:
        return diagram(self._drawing, self._styles)

    def becoming(self, after: "Drawn") -> Figure:
        """The same picture, whose shapes have the keys of their counterparts."""
        return diagram(self._drawing, self._styles, counterparts(self.graph, after.graph))

    @cached_property
    def _drawing(self) -> Drawing:
        return lay_out(self.graph)

    @property
    def _styles(self) -> Styles:
        return Styles(lambda shape, cell: self.looks[shape, cell], lambda edge: False)


@dataclass(frozen=True)
class Mapped:
    """An SDD that is too large to draw node by node, to be shown as its map under the uniform distribution."""

    title: str
    sdd: Sdd
    names: Sequence[str]

    def figure(self) -> Figure:
        players = Players(tuple(self.names))
        return Figure(map_figure, map_of(self.sdd, players, Distribution().mixture(players)), Notes())


def illustration(diagrams: Sequence[Drawn | Mapped]) -> Illustration:
    """Of one diagram, or of two."""
    figures = [compose.captioned(each.figure(), each.title) for each in diagrams]
    name = " and ".join(each.title for each in diagrams) or "The diagram of this step"
    match diagrams:
        case [_]:
            return Illustration(figures[0], name)
        case [Drawn("Before") as before, Drawn() as after]:
            return Illustration(Figure(_pair, *figures, compose.captioned(before.becoming(after), before.title)), name)
    return Illustration(Figure(_pair, *figures, None), name)


def progress(title: str, values: Sequence[int], reached: int, x_label: str) -> Illustration:
    """values[i] against i. The derivation has got as far as values[reached]."""
    return Illustration(Figure(curve, title, values, reached, x_label), title, aside=True)


def _pair(first: Figure, second: Figure, copy: Figure | None, size: Size | None, style: Style) -> Scene:
    """At one zoom. They stand side by side, unless one above the other lets them be clearly larger.

    On a screen, the second arrives as a `copy` of the first that moves over and changes into it.
    """
    room = size or _PAGE
    bare = [figure(None, Style(style.colours)) for figure in (first, second)]

    def zoom(scene: Scene) -> float:
        return min(room.width / scene.width, room.height / scene.height, _MOST_GROWTH * style.unit)

    across, down = compose.beside(bare, _GAP), compose.stacked(bare, _GAP / 2)
    is_across = 1.15 * zoom(across) >= zoom(down) or zoom(across) >= 1.2 * style.unit
    growth = zoom(across if is_across else down) if size else 1
    titles = Style(style.colours, min(TYPE_SIZE, style.large / growth))  # which don't grow with the diagrams
    scenes = [figure(None, titles) for figure in (first, second)]
    pair = compose.beside(scenes, _GAP) if is_across else compose.stacked(scenes, _GAP / 2)
    scene = compose.fitted(pair, size, style, _MOST_GROWTH)
    if copy is None or size is None:
        return scene
    both = compose.overlaid([compose.shifted(each, 0, 0) for each in (scenes[0], copy(None, titles))])
    return replace(scene, start=compose.fitted(replace(pair, marks=both.marks), size, style, _MOST_GROWTH))
