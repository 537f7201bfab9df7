"""Pictures for a notebook. They show as SVG, which needs no Qt."""

import os
from dataclasses import dataclass
from pathlib import Path

from explorer import words
from explorer.errors import InputError
from explorer.export import catalogue, data
from explorer.export.waiting import complete
from explorer.figures.compose import captioned
from explorer.figures.pixels import Pixels, heat_map
from explorer.figures.scene import Figure
from explorer.figures.scores import Bars, bars, scores_of
from explorer.figures.svg import svg_of
from explorer.model.players import Players
from explorer.shap.explanation import Explanation
from explorer.workspace.results import Results

VIEWS = ("network", "vtree", "sdd", "map", "circuit", "scores")


@dataclass(frozen=True, repr=False)
class NotebookFigure:
    """A picture from `Explainer.diagram`. A notebook shows it when it is the last value of a cell."""

    view: str
    figure: Figure

    @property
    def svg(self) -> str:
        """The picture as SVG text."""
        return svg_of(self.figure())

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Diagram: {self.view}>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """The suffix picks the format: .svg, .pdf, .png or .tex."""
        suffix = Path(path).suffix.lower()
        if suffix in (".svg", ".tex"):
            data.write_figure(Path(path), self.figure)
        elif suffix in catalogue.PICTURE_SUFFIXES:
            from explorer.gui.printing import write_picture  # only these need Qt

            write_picture(Path(path), self.figure)
        else:
            raise InputError(f"{path}: a picture's name must end in .svg, .pdf, .png or .tex")


def of_stage(results: Results, view: str) -> NotebookFigure:
    results.refuse_nothing()
    return NotebookFigure(view, complete(catalogue.function_of(view), results))


def of_scores(found: Explanation, players: Players, grid: tuple[int, int] | None) -> NotebookFigure:
    """One entity's scores. Those of a whole picture are a heat map."""
    rows = scores_of(found, players)
    figure = Figure(bars, Bars(rows))
    if grid and len(rows) == grid[0] * grid[1]:
        figure = Figure(heat_map, Pixels(grid, found.feature_names, found.data[0].tolist()), rows)
    base, total = (words.decimal(float(x)) for x in (found.base_values[0], found.outputs[0]))
    end = f"the label {found.labels[0]}" if found.model_output == "label" else f"the class's score {total}"
    note = f"The scores lead from the base value {base} to {end}."
    return NotebookFigure("scores", captioned(figure, found.title, note=note))
