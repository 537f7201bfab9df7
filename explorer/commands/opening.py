"""What the shared options mean: the model, its game and the entities.

A lesson is taken as it was saved, apart from the options that are given.
"""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import click
import numpy as np

from explorer.errors import InputError, located
from explorer.logic.options import Options
from explorer.model.entities import EntityTable, parse_entity
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.tables.source import TableFile
from explorer.workspace import between, lesson_file
from explorer.workspace.editing import with_model
from explorer.workspace.lesson import Lesson

if TYPE_CHECKING:
    from explorer.explainer import Explainer
    from explorer.shap.sampling import Effort

ENTITIES = ("entity", "table", "every")
DISTRIBUTIONS = ("probabilities", "marginals", "background")


def was_given(*keys: str) -> bool:
    """Whether any of these options is on the command line."""
    sources = map(click.get_current_context().get_parameter_source, keys)
    return any(source not in (None, click.core.ParameterSource.DEFAULT) for source in sources)


def open_lesson(source: str, assume_sign: bool = False, names: TableFile | None = None, **given: Any) -> Lesson:
    """A saved one, or what the window would show of a model."""
    lesson = lesson_file.open_lesson(source, assume_sign, given.get("inputs"))
    for note in lesson.model.notes:
        click.echo(f"Note: {note}", err=True)
    _say_which_class(lesson.model, given.get("class_index"))
    if names:
        from explorer.tables.reading import read_feature_names

        lesson = with_model(lesson, lesson.model.renamed(read_feature_names(names, lesson.model.n_features)))
    return replace(lesson, model=lesson.model.on_grid(given["grid"])) if given.get("grid") else lesson


def _say_which_class(model: Model, k: int | str | None) -> None:
    """Among classes that are named 1, 2 and 3, a number could be taken for a name."""
    if isinstance(k, int) and k < model.n_classes and str(k) in model.classes and model.classes[k] != str(k):
        meant = f"For the one named {k}, give --class {model.classes.index(str(k))}"
        click.echo(f"Note: --class counts from 0, so {k} is the class named {model.classes[k]}. {meant}", err=True)


def chosen_game(game: Game, model: Model, given: dict[str, Any]) -> Game:
    choices = {
        key: given[key] for key in ("class_index", "groups", "focus", "regions", "model_output") if was_given(key)
    }
    if was_given(*DISTRIBUTIONS):
        from explorer.tables.arguments import choose_distribution

        choices["distribution"] = choose_distribution(model, *map(given.get, DISTRIBUTIONS))
    if was_given("named_groups"):
        game = replace(game, groups=choices.pop("groups", game.groups))
        choices["groups"] = given["named_groups"]
    return game.chosen(model, **choices)


def chosen_options(saved: Options | None, model: Model, given: dict[str, Any]) -> Options:
    asked = Options.named(model, given["route"], given["vtree"] or None, given["order"])
    if saved is None:
        return asked
    return replace(saved, **{key: getattr(asked, key) for key in ("route", "vtree", "order") if was_given(key)})


def given_entities(model: Model, given: dict[str, Any], groups: bool) -> np.ndarray:
    """From --entity, --entities or --all."""
    texts, table, every = (given.get(key) for key in ENTITIES)
    if bool(texts) + (table is not None) + bool(every) != 1:
        raise InputError("give one of --entity, --entities and --all")
    if table is not None:
        from explorer.tables.arguments import entity_table

        return entity_table(table, model).bits
    with located("--all" if every else "--entity"):
        if not model.takes_bits:
            from explorer.tables.numbers import parse_entities

            return parse_entities(given["entity"], model)
        if every:
            return Game(groups=groups).players(model).possible_entities()
        return np.array([parse_entity(text, model.n_features) for text in given["entity"]])


class Opened:
    """A command's MODEL argument. A bare model has the default game, and no entity."""

    def __init__(self, given: dict[str, Any]) -> None:
        lesson = open_lesson(**given)
        self.given, self.lesson = given, lesson
        self.saved = lesson if lesson_file.is_lesson(given["source"]) else None
        self.model = lesson.model
        self._game = lesson.game if self.saved else None
        self.entity = lesson.bits if self.saved else None
        """The lesson's own."""
        self.table = lesson.data if self.saved else None
        if self.saved and isinstance(small := between.shown(lesson), between.SmallLesson):
            self._game, self.entity = small.pair.game, small.whole_bits
            if small.keeps_features and not was_given(*ENTITIES, "background"):  # rows are for the whole model
                self.model, self._game, self.entity = small.model, small.game, small.bits
                self.table = None

    @cached_property
    def game(self) -> Game:
        return chosen_game(self._game or Game.default(self.model, self.given["class_index"]), self.model, self.given)

    @property
    def index(self) -> Literal["shap", "banzhaf"]:
        return self.saved.index if self.saved and not was_given("index") else self.given["index"]

    def explainer(self, method: str = "circuit", effort: "Effort | None" = None, **changes: Any) -> "Explainer":
        """With those `changes` to the game."""
        from explorer.explainer import Explainer

        game = replace(self.game, **changes)
        if self.saved:
            details = "" if self.saved.hidden else f" ({game.describe(self.model)})"  # its class is the predicted one
            click.echo(f"Note: this is the lesson's game{details}.", err=True)
        saved = self.saved.options if self.saved and self.model.takes_bits else None  # they are for a circuit
        options = chosen_options(saved, self.model, self.given)
        return Explainer.of(self.model, game, options, method, effort)

    def entities(self, groups: bool) -> np.ndarray:
        """Those that are given, or else the lesson's own, unless it hides its answers."""
        if self.saved and self.entity is not None and not self.saved.hidden and not was_given(*ENTITIES):
            return self.entity[None]
        return given_entities(self.model, self.given, groups)

    def entity_table(self, groups: bool) -> EntityTable:
        """The same, with their raw values if they come from a table."""
        from explorer.tables.arguments import entity_table

        is_table = self.given["table"] and not was_given("entity", "every")
        return entity_table(self.given["table"] if is_table else self.entities(groups), self.model)

    def ids(self) -> dict[str, list[str]]:
        """The columns that --id names, with a text for each entity."""
        if not self.given["ids"]:
            return {}
        if self.given["table"] is None:
            raise InputError("--id names a column of a table, so give one with --entities")
        from explorer.tables.reading import read_ids

        return read_ids(self.given["table"], self.model, self.given["ids"])

    def one_entity(self, is_needed: bool) -> np.ndarray | None:
        """From --entity, or else the lesson's own."""
        if self.given["entity"]:
            return given_entities(self.model, {"entity": self.given["entity"]}, groups=False)
        return self.entity[None] if is_needed and self.entity is not None else None
