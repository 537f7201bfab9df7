"""A tour's steps for the page: each with its frames, and its question with all that is said to an answer."""

from dataclasses import replace
from html import escape
from typing import Any

from explorer.export.html import rich_text
from explorer.export.web import frames
from explorer.export.web.entities import Offer, offer_of
from explorer.export.web.frames import IN_STEPS, IN_TOUR, Frame
from explorer.export.web.panels import OTHERS, Panel, Panels
from explorer.teaching.captions import text_of
from explorer.teaching.quiz import ChoiceKey, ClickKey, Key, NumberKey
from explorer.workspace import between
from explorer.workspace.lesson import Lesson, Selection, TourStep
from explorer.workspace.quiz import KINDS, Tries, key_to
from explorer.workspace.stages import stepping
from explorer.workspace.tour import at_step, chapters, scene_of, stops

_MOST_TABLES = 1500
"""That a tour adds to the page. Past that, a step's Overview has only the entities near its own."""
_TYPING = (
    '<form id="typing"><input id="typed" aria-label="Your answer" autocomplete="off" autocapitalize="off"> '
    '<button id="check">Check</button></form>'
)


class TourWriter:
    def __init__(self, panels: Panels, lesson: Lesson, offer: Offer, tables: Panel) -> None:
        """The lesson's own `tables` are used again by any step that has the same."""
        self.panels, self.lesson = panels, lesson
        self._tables, self._tables_left = [(_as_table(lesson), offer, tables)], _MOST_TABLES

    def steps(self) -> list[dict[str, Any]]:
        tour = self.lesson.tour
        return [self._step(number) | {"chapter": each.title} for each in chapters(tour) for number in each.steps]

    def _step(self, number: int) -> dict[str, Any]:
        step, scene = self.lesson.tour[number], scene_of(at_step(self.lesson, number))
        scene = replace(between.shown(scene), hidden=scene.hidden or self.lesson.hidden)
        written = {"caption": self._text(step.caption), "page": scene.layout.page, "model": scene.whole.model.name}
        key = None if step.ask == "nothing" else self.panels.at(scene).ask(key_to(step)).value
        if key is None:
            return written | self._shown(self._stops(number, scene))

        after = replace(scene, hidden=self.lesson.hidden)
        asking = self._shown([scene], flips=False)
        if isinstance(key, ClickKey):
            after = replace(after, selection=Selection("gate" if step.ask == "selected gate" else "node", key.node))
            if scene.layout.page != "overview":
                screens = [self.panels.screens(view, scene, clicked=True) for view in frames.views_of(scene)]
                asking["frames"] = [{"panels": [{OTHERS: each} for each in screens]}]
        return written | self._shown([after]) | {"question": self._question(step, key) | asking}

    def _stops(self, number: int, scene: Lesson) -> list[Lesson]:
        if name := scene.open_derivation:
            derivation = self.panels.at(scene).ask(stepping.BY_NAME[name]).value
            found = stops(self.lesson.tour, number, len(derivation)) if derivation else []
            return [replace(scene, step=stop) for stop in found] or [scene]
        return [scene]

    def _shown(self, scenes: list[Lesson], flips: bool = True) -> dict[str, Any]:
        scene, offer = scenes[0], offer_of(scenes[0])
        most = 1 if not flips else IN_STEPS if len(scenes) > 1 or offer.by_rows else IN_TOUR
        shown: list[Frame]
        if scene.layout.page == "overview":
            offer, tables = self._tables_of(scene, offer) if flips else self.panels.tables(offer.first(1))
            shown = [frames.overview_frame(self.panels, offer, scene, tables, IN_TOUR)]
        else:
            offer = offer.first(len(offer.near(most)))
            shown = [frames.frame(self.panels, offer, each, most) for each in scenes]
        return {"entities": self.panels.entities(offer), "frames": shown}

    def _tables_of(self, scene: Lesson, offer: Offer) -> tuple[Offer, Panel]:
        for lesson, whole, tables in self._tables:
            if offer.is_in_table and lesson == _as_table(scene) and whole.lessons.keys() == offer.lessons.keys():
                return offer, tables
        if offer.by_rows or len(offer.lessons) > self._tables_left:
            offer = offer.first(len(offer.near(IN_STEPS if offer.by_rows else IN_TOUR)))
        offer, tables = self.panels.tables(offer)
        self._tables.append((_as_table(scene), offer, tables))
        self._tables_left -= len(tables)
        return offer, tables

    def _question(self, step: TourStep, key: Key) -> dict[str, Any]:
        """What is said comes from the window's own `Tries`, after a right answer and after one and two wrong ones."""
        probe = ChoiceKey(("right", "wrong"), 0)
        once = Tries().after("wrong", probe)
        tries = {
            "right": Tries().after("right", probe),
            "hint": replace(once, remark=""),
            "wrong": once,
            "wrong again": once.after("wrong", probe),
            "shown": Tries(outcome="shown"),
        }
        question: dict[str, Any] = {
            "says": {name: self._text(each.feedback(step, key)) for name, each in tries.items()}
        }
        if isinstance(key, ChoiceKey):
            form = "".join(
                f'<button data-answer="{k}" id="option-{k}">{escape(str(text_of(option)[0].text))}</button>'
                for k, option in enumerate(option.strip() or "…" for option in key.options)
            )
            question["right"] = str(key.right)
        elif isinstance(key, ClickKey):
            form = f'<p class="dim">Choose a {KINDS[step.ask].given_as} in the picture.</p>'
            question["right"] = str(key.node)
        elif isinstance(key, NumberKey):
            form, question["number"] = _TYPING, float(key.value)
        else:
            form = '<p class="dim">Write yours down. This page can’t mark a formula, but it can show an answer.</p>'
        return question | {"form": self.panels.pieces.add(form)}

    def _text(self, typed: str) -> int:
        return self.panels.pieces.add(rich_text(text_of(typed)))


def _as_table(lesson: Lesson) -> tuple[Any, ...]:
    """All that the Overview's table follows from, but for the switches."""
    held = [bit for i, bit in enumerate(lesson.entity) if lesson.game.focus and i not in lesson.game.focus]
    looks = lesson.selection, lesson.layout.fractions, lesson.hidden
    return lesson.model, lesson.game, lesson.index, lesson.options, held, *looks
