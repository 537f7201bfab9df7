"""Pictures for a notebook. They are SVG, and need no Qt."""

import os
from dataclasses import dataclass
from pathlib import Path

from explorer import pipeline
from explorer.drawing.map.places import walk_of
from explorer.drawing.map.scene import Notes, map_svg
from explorer.drawing.score_sketch import bars_sketch, heat_sketch
from explorer.drawing.svg import svg_of
from explorer.export import slides
from explorer.runtime import paths
from explorer.shap.explanation import Explanation
from explorer.workspace import mapping
from explorer.workspace.results import Results

VIEWS = (*slides.DIAGRAMS, "map", "scores")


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
    if view != "map":
        return Diagram(view, svg_of(slides.sketch_of(results, view)))
    places, notes = results.value(mapping.sdd_map), Notes()
    if results.shown_entity is not None:
        scores = results.value(mapping.shap_scores).explanation.values[0]
        notes = Notes(walk_of(results.value(pipeline.sdd), places, results.entity), dict(enumerate(scores.tolist())))
    return Diagram(view, map_svg(places, notes))


def of_scores(found: Explanation, values: list[str], grid: tuple[int, int] | None) -> Diagram:
    """One entity's scores, with its `values` in words. Those of a whole picture are a heat map."""
    scores = found.values[0].tolist()
    if grid and len(scores) == grid[0] * grid[1]:
        return Diagram("scores", svg_of(heat_sketch(found.title, grid, found.data[0].tolist(), scores)))
    return Diagram("scores", svg_of(bars_sketch(found.title, found.feature_names, values, scores)))
