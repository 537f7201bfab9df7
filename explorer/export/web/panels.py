"""A panel is one view of the window, worked out for some entities. A frame is the panels that are seen together."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from html import escape
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError
from explorer.export.html import rich_text
from explorer.export.views import network, overview, scores
from explorer.export.web.entities import Offer, control, strip
from explorer.export.web.pieces import Pieces, placed_over
from explorer.figures.diagram import Place
from explorer.figures.pixels import pad
from explorer.figures.scene import Figure, Group, Scene, Size, bounds, texts_in
from explorer.figures.switches import Part
from explorer.figures.table import Table, table
from explorer.runtime.graph import Node
from explorer.runtime.jobs import Job, settled
from explorer.teaching.blocks import Block, Illustration, Paragraph
from explorer.teaching.spans import dim
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from explorer.workspace.stages import estimates, shap_page, state
from explorer.workspace.stages.shap_page import Scored

View = Callable[[Results], Figure | list[Block]]
Screens = list[int]
"""The piece for a wide screen, and the one for a phone."""
Panel = dict[str, Screens]
"""By entity. The one under OTHERS is for each entity that has none."""
OTHERS = ""

WHOLE = (Size(960, 430), Size(350, 420))
CARD = (Size(320, 160),)
_STEP, _ASIDE = (Size(960, 340), Size(350, 340)), (Size(320, 150),)
_SMALLEST_TYPE, _ROOMY = 8.5, 680
_ROW, _TABLE_MARGINS, _LEAST_TABLE = 30, 76, 270
"""Heights."""
_ROWS_SECONDS = 5.0
"""A row's scores may have to be sampled, so no further row is begun after this long."""
_MOST_KEPT = 200
"""Entities whose results are kept side by side."""
_LEFT_OUT = (
    '<p class="note">This page has no room for this view of this entity. The program has every one. '
    '<button id="restart">Back to the first entity</button></p>'
)


class _Results(Results):
    """Entities are far quicker to score together than one by one, as the views ask for them."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson)
        self.scored: dict[tuple[int, ...], Scored] = {}

    @contextmanager
    def scored_together(self, lessons: Sequence[Lesson]) -> Iterator[None]:
        """The lessons differ only in their entities. Where they can't be scored so, each says why in its turn."""
        if len(lessons) > _MOST_KEPT and self.scoring != "sampling" and lessons[0].game.model_output == "label":
            self.follow(lessons[0])
            rows = np.array([lesson.bits for lesson in lessons])[:, list(lessons[0].game.focus) or slice(None)]
            if found := self.ask(shap_page.scores.given({state.entity: rows})).value:
                self.scored = {
                    each.entity: Scored(found.explanation[k : k + 1], None) for k, each in enumerate(lessons)
                }
        yield
        self.scored = {}

    def ask(self, node: Node[Any]) -> Job[Any]:
        if node is estimates.scores and self.lesson.entity in self.scored:
            return settled(self.scored[self.lesson.entity])
        return super().ask(node)


class Panels:
    def __init__(self, lesson: Lesson, scoring: str) -> None:
        self.results, self.pieces = _Results(lesson), Pieces()
        self.results.score_by(scoring)

    def at(self, lesson: Lesson) -> Results:
        self.results.follow(lesson)
        return self.results

    # Any view.

    def screens(self, view: View, lesson: Lesson, sizes: Sequence[Size] = WHOLE, clicked: bool = False) -> Screens:
        """What the view shows, or why it shows nothing. If it is to be `clicked`, each node is a button."""
        budget.tick("Working out the page")
        try:
            shown = view(self.at(lesson))
        except (InputError, LimitError) as error:
            shown = [Paragraph(dim(f"Not shown: {error}."))]
        if isinstance(shown, Figure):
            return self._figure(shown, sizes, clicked)
        parts: list[Screens] = []
        for is_picture, run in groupby(shown, lambda block: isinstance(block, Illustration)):
            blocks: list[Any] = list(run)
            if is_picture:
                parts += [self._figure(each.figure, _ASIDE if each.aside else _STEP, clicked) for each in blocks]
            else:
                parts.append([self.pieces.add(f'<div class="words scrolls">{rich_text(blocks)}</div>')] * 2)
        return [self.pieces.add(*(part[k] for part in parts)) for k in (0, 1)]

    def _figure(self, figure: Figure, sizes: Sequence[Size], clicked: bool) -> Screens:
        scenes = [_legible(figure, size) if len(sizes) > 1 else figure(size) for size in sizes]
        drawn = [self.pieces.picture(scene, _nodes(scene) if clicked else "") for scene in scenes]
        return [drawn[0], drawn[-1]]

    def panel(self, view: View, lessons: dict[str, Lesson], bare: View | None, sizes: Sequence[Size] = WHOLE) -> Panel:
        """Any other entity gets the `bare` view, which shows none."""
        panel = {key: self.screens(view, lesson, sizes) for key, lesson in lessons.items()}
        hidden = replace(next(iter(lessons.values())), hidden=True)
        return panel | {OTHERS: self.screens(bare, hidden, sizes) if bare else [self.pieces.add("")] * 2}

    def with_notice(self, panel: Panel) -> Panel:
        """Any other entity is told that it is left out."""
        return panel | {OTHERS: [self.pieces.add(_LEFT_OUT, piece) for piece in panel[OTHERS]]}

    def titled(self, title: str, gloss: str, panel: Panel) -> Panel:
        def heading(key: str) -> str:
            return f'<h2>{title} <span class="dim">{"without this entity" if key == OTHERS else gloss}</span></h2>'

        return {key: [self.pieces.add(heading(key), piece) for piece in screens] for key, screens in panel.items()}

    # The entities, and the Overview's table.

    def entities(self, offer: Offer) -> dict[str, Any]:
        """The switches, and the model's answer for each entity."""
        answers = {}
        for key, lesson in offer.lessons.items():
            answers[key] = self._answer(self.at(lesson))
            self._tidy(offer)
        return {"start": offer.start, "switches": self.pieces.add(strip(offer)), "answers": answers}

    def _answer(self, results: Results) -> int:
        said = overview.answer(results)
        look = {True: "true", False: "false", None: "dim"}[said.is_explained]
        return self.pieces.add(f'<b class="{look}">{escape(said.headline)}</b> <span>{escape(said.gloss)}</span>')

    def tables(self, offer: Offer) -> tuple[Offer, Panel]:
        """With the entities that there was time for."""
        panel: Panel = {}
        controls: dict[float, str] = {}
        deadline = time.monotonic() + _ROWS_SECONDS
        with self.results.scored_together(list(offer.lessons.values())[1:]):  # the first may be impossible
            for done, (key, lesson) in enumerate(offer.lessons.items()):
                if done and offer.by_rows and time.monotonic() > deadline:
                    break
                budget.tick("Working out each entity", done / len(offer.lessons))
                if lesson.grid:
                    panel[key] = self.screens(_heat, lesson)
                else:
                    panel[key] = self._table(offer, overview.players_table(self.at(lesson)).data[0], controls)
                self._tidy(offer)
        return offer.first(len(panel)), panel

    def _tidy(self, offer: Offer) -> None:
        """A stage looks through all the results that it has kept."""
        if len(offer.lessons) > _MOST_KEPT:
            self.results.tidy()

    def _table(self, offer: Offer, shown: Table, controls: dict[float, str]) -> Screens:
        """No switch moves on a flip, so the `controls` of each width are made once."""
        heading = replace(shown.heading, text=shown.heading.text.strip(" ▾"))
        shown = replace(shown, heading=heading, links=(), hints=shown.hints if offer.is_in_table else ())
        height = max(_TABLE_MARGINS + _ROW * len(shown.rows), _LEAST_TABLE)
        scenes = [Figure(table, shown)(Size(size.width, height)) for size in WHOLE]
        for scene in scenes:
            if scene.width not in controls:
                controls[scene.width] = _switches_over(scene, offer) if offer.is_in_table else ""
        wide, narrow = (self.pieces.picture(scene, controls[scene.width]) for scene in scenes)
        # A phone has no room for the map in the table, so it gets the wide table's below.
        for mark in scenes[0].marks:
            if isinstance(mark, Group) and mark.key == "map" and shown.chances:
                plot = self.pieces.picture(replace(scenes[0], marks=[mark]), part=bounds(mark.marks[:1]).grown(24))
                title = f'<p class="dim">Chance of {escape(shown.outcome)}, as each row’s value becomes known</p>'
                narrow = self.pieces.add(narrow, title, plot)
        return [wide, narrow]


def _heat(results: Results) -> Figure | list[Block]:
    return Figure(pad, network.entity_pixels(results)) if results.lesson.hidden else scores.shap(results)


def _legible(figure: Figure, size: Size) -> Scene:
    """A page can scroll, so a figure that would be crowded gets more room, and one in tiny type its natural size."""
    scene = figure(size)
    texts = list(texts_in(scene.marks))
    if any(text.size < _SMALLEST_TYPE for text in texts):
        return figure()
    if size.width < _ROOMY:
        boxes = [text.box.grown(-1) for text in texts if text.text]
        if any(box.right > scene.width for box in boxes) or any(a.overlaps(b) for a, b in pairwise(boxes)):
            return _legible(figure, replace(size, width=_ROOMY))
    return scene


def _switches_over(scene: Scene, offer: Offer) -> str:
    numbers = {Part(switch.name, "switch"): k for k, switch in enumerate(offer.switches)}
    spots = ((numbers[spot.target], spot.box) for spot in scene.hotspots if spot.target in numbers)
    return "".join(control(offer.switches[k], k, placed_over(box, scene)) for k, box in spots)


def _nodes(scene: Scene) -> str:
    return "".join(
        f'<button data-answer="{spot.target.cell.node}" id="node-{k}" aria-label="{escape(spot.tip)}" '
        f"{placed_over(spot.box, scene)}></button>"
        for k, spot in enumerate(scene.hotspots)
        if isinstance(spot.target, Place) and spot.target.shape.slot is None
    )
