"""Pictures for a notebook. They are SVG, and need no Qt."""

import os
from dataclasses import dataclass
from pathlib import Path

from explorer.export import slides
from explorer.figures.compose import captioned
from explorer.figures.pixels import Pixels, heat_map
from explorer.figures.scene import Figure
from explorer.figures.scores import Bars, bars, scores_of
from explorer.figures.svg import svg_of
from explorer.model.players import Players
from explorer.runtime import paths
from explorer.shap.explanation import Explanation
from explorer.workspace.results import Results

VIEWS = (*slides.DIAGRAMS, "scores")


@dataclass(frozen=True, repr=False)
class Diagram:
    """A notebook shows it when it is the last value of a cell."""

    view: str
    svg: str

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Diagram: {self.view}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        paths.write_text(Path(path), self.svg)


def of_stage(results: Results, view: str) -> Diagram:
    results.refuse_nothing()
    return Diagram(view, svg_of(slides.sketch_of(results, view)))


def of_scores(found: Explanation, players: Players, grid: tuple[int, int] | None) -> Diagram:
    """One entity's scores. Those of a whole picture are a heat map."""
    rows = scores_of(found, players)
    figure = Figure(bars, Bars(rows))
    if grid and len(rows) == grid[0] * grid[1]:
        figure = Figure(heat_map, Pixels(grid, found.feature_names, found.data[0].tolist()), rows)
    return Diagram("scores", svg_of(captioned(figure, found.title)()))
