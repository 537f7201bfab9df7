"""Pictures for a notebook. They are SVG, and need no Qt."""

import os
from dataclasses import dataclass
from pathlib import Path

from explorer.export import slides
from explorer.figures.score_sketch import bars_sketch, heat_sketch
from explorer.figures.svg import svg_of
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


def of_scores(found: Explanation, values: list[str], grid: tuple[int, int] | None) -> Diagram:
    """One entity's scores, with its `values` in words. Those of a whole picture are a heat map."""
    scores = found.values[0].tolist()
    if grid and len(scores) == grid[0] * grid[1]:
        return Diagram("scores", svg_of(heat_sketch(found.title, grid, found.data[0].tolist(), scores)))
    return Diagram("scores", svg_of(bars_sketch(found.title, found.feature_names, values, scores)))
