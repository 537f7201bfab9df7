"""A lesson as the window shows it between its entity and a reference: on a small model, which every stage can take.

The views read that `SmallLesson` like any other. What is saved, undone and recorded is its `whole`.
A model on real numbers has no circuit of its own, and so is always shown like this.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from explorer.model import between
from explorer.model.classifier import Classifier
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.game import PREDICTED, Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.regions import paper_and_ink
from explorer.model.switches import Switches
from explorer.workspace.lesson import Between, Lesson, blank_entity

_LOOKING = (
    "index", "selection", "subject", "derivation", "step", "sdd_folding", "circuit_folding", "neuron_folding",
    "layout", "inquiry", "hidden", "tour", "tour_step",
)  # fmt: skip
"""The fields that a small lesson shares with its whole."""
_MORE_IF_CHOSEN = 4
"""Switches, where the user has chosen the regions and so will wait for them."""
_ROWS_AT_ONCE, _ROWS_SEARCHED = 32, 5000
_WIDE, _MANY = 48, 12
"""A first layer with so many neurons that each hear so many features is far beyond compiling."""


class Reference(NamedTuple):
    values: np.ndarray
    name: str
    kind: str
    """As in `Between`. It is blank where the chosen one is not to be had."""
    instead: str = ""
    """Why that one isn't."""


@dataclass(frozen=True, eq=False)
class Pair:
    """The entity and the reference, and what lies between them."""

    game: Game
    """Of the whole model."""
    switches: Switches
    reference: Reference
    model: Model
    small_game: Game


@dataclass(frozen=True, kw_only=True)
class SmallLesson(Lesson):
    source: Lesson
    pair: Pair

    @property
    def is_between(self) -> bool:
        return True

    @property
    def keeps_features(self) -> bool:
        return settings_of(self.source).every_feature

    @property
    def grid(self) -> tuple[int, int] | None:
        return self.source.model.grid

    @property
    def whole_bits(self) -> np.ndarray:
        """The whole model's features, as the switches set them."""
        return self.pair.switches.entities(self.bits)

    @property
    def whole(self) -> Lesson:
        """With all that has been changed on this one."""
        source, before = self.source, settings_of(self.source)
        off = tuple(name for name, bit in zip(self.model.feature_names, self.entity, strict=True) if not bit)
        now, game = replace(before, off=off), replace(source.game, model_output=self.game.model_output)
        if self.game.class_index != self.pair.small_game.class_index:
            now, game = replace(now, follows_class=False), replace(game, class_index=self.game.class_index)
        if self.keeps_features:
            has_sliders = "probabilities" in (self.game.distribution.kind, game.distribution.kind)
            chances = self.game.distribution if has_sliders else game.distribution
            game, options = replace(game, focus=self.game.focus, distribution=chances), self.options
        else:
            now, options = replace(now, options=self.options), source.options
        looking = {name: getattr(self, name) for name in _LOOKING}
        return replace(source, between=source.between if now == before else now, game=game, options=options, **looking)

    def check(self) -> None:
        self.whole.check()


def shown(lesson: Lesson, last: Lesson | None = None) -> Lesson:
    """What the views get. If the `last` one lay between the same two rows, its small model is used again."""
    lesson = lesson.whole
    if not is_wanted(lesson):
        return lesson
    settings = settings_of(lesson)
    pair = last.pair if isinstance(last, SmallLesson) and _basis(last.source) == _basis(lesson) else pair_of(lesson)
    names, options = pair.model.feature_names, lesson.options if settings.every_feature else settings.options
    if sorted(options.order or ()) != list(range(len(names))):
        options = options.for_another_model()
    looking = {name: getattr(lesson, name) for name in _LOOKING}
    entity = tuple(int(name not in settings.off) for name in names)
    small = SmallLesson(pair.model, entity, game=pair.small_game, options=options, source=lesson, pair=pair, **looking)
    layout = small.layout
    if not small.keeps_features and (layout.editing or layout.neuron_tab in ("weights", "names")):
        layout = replace(layout, editing=False, neuron_tab="rule")
    return replace(small, subject=small.subject if small.subject < len(names) else 0, layout=layout).fitted()


def is_wanted(lesson: Lesson) -> bool:
    """Whether a whole lesson is shown between two rows."""
    return lesson.between is not None or lesson.game.needs_reference(lesson.model)


def settings_of(lesson: Lesson) -> Between:
    if lesson.between:
        return lesson.between
    if lesson.game.has_own_players:
        return Between("background", follows_class=False)
    return Between(every_feature=lesson.can_switch_every_feature)


def _basis(lesson: Lesson) -> tuple[object, ...]:
    """All that a pair follows from."""
    chosen = settings_of(lesson)
    settings = chosen.reference, chosen.row, chosen.values, chosen.every_feature, chosen.regions, chosen.follows_class
    return id(lesson.model), id(lesson.table), lesson.entity, lesson.game, settings


def pair_of(lesson: Lesson) -> Pair:
    model, entity, chosen, game = lesson.model, lesson.bits, settings_of(lesson), lesson.game
    if chosen.follows_class and model.n_classes > 2:
        game = replace(game, class_index=PREDICTED).for_entity(model, entity)
    reference = _reference(lesson)
    if chosen.every_feature:
        switches = Switches.between(entity, reference.values)
        small, small_game = between.on_own_features(model, switches), game
        game = replace(game, distribution=between.against(reference.values))
    else:
        game = _with_few_players(lesson, game, reference.values)
        small, small_game, switches = between.over_switches(model, game, entity, reference.values)
    if small_game.distribution.kind != "probabilities":
        all_off = np.zeros(len(switches), dtype=np.uint8)
        small_game = replace(small_game, distribution=between.against(all_off, reference.name))
    return Pair(game, switches, reference, small, small_game)


def _with_few_players(lesson: Lesson, game: Game, reference: np.ndarray) -> Game:
    """The game's own regions or groups, unless it has none or others have been chosen."""
    chosen = settings_of(lesson)
    if not game.has_own_players or chosen.regions:
        most = between.most_switches(lesson.model) + _MORE_IF_CHOSEN * bool(chosen.regions)
        return between.game_that_compiles(lesson.model, game, lesson.bits, reference, most, finest=chosen.regions)
    if chosen.reference == "background":
        return game
    return replace(game, distribution=between.against(reference, "a reference"))


def _reference(lesson: Lesson) -> Reference:
    model, chosen, table = lesson.model, settings_of(lesson), lesson.table
    kind, background, instead = chosen.reference, lesson.game.distribution.table, ""
    if kind == "background" and lesson.game.has_own_players and background:
        is_one = lesson.game.reference is not None
        return Reference(background.bits[0], "the reference" if is_one else "the background's first row", kind)
    if kind == "typed":
        return Reference(np.array(chosen.values, dtype=model.value_type), "a typed reference", kind)
    if kind == "row":
        if table and chosen.row < len(table):
            return Reference(table.bits[chosen.row], f"row {chosen.row + 1:,}", kind)
        instead = f"There is no row {chosen.row + 1:,}"
    if kind == "nearest":
        if table and (row := _nearest(model, table, lesson.bits)) is not None:
            return Reference(table.bits[row], f"row {row + 1:,} (the nearest of another class)", kind)
        is_cut = table is not None and len(table) > _ROWS_SEARCHED
        instead = f"No row {f'of the first {_ROWS_SEARCHED:,} ' * is_cut}has another class"
    return Reference(blank_entity(model), "a blank picture" if model.grid else "a blank entity", "blank", instead)


def _nearest(model: Model, table: EntityTable, entity: np.ndarray) -> int | None:
    """Of the rows that the model puts in another class than the entity. A number counts by its column's range."""
    rows = table.bits[:_ROWS_SEARCHED]
    if model.takes_bits:
        distances = (rows != entity).sum(axis=1)
    else:
        ranges = np.ptp(rows, axis=0)
        ranges[ranges == 0] = np.inf  # such a column is as far from every row
        distances = np.concatenate([np.abs(some - entity) @ (1 / ranges) for some in _in_parts(rows)])
    return _first_of_another_class(model, rows, entity, np.argsort(distances, kind="stable"))


def _first_of_another_class(model: Model, rows: np.ndarray, entity: np.ndarray, order: np.ndarray) -> int | None:
    own = model.classifier.predict(entity[None])[0]
    for some in _in_parts(order):
        if len(others := some[model.classifier.predict(rows[some]) != own]):
            return int(others[0])
    return None


def _in_parts(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))


def is_beyond_compiling(classifier: Classifier) -> bool:
    """Whether that is plain at a glance. Of any other network it is found out by trying."""
    if not isinstance(classifier, Network):
        return False
    first = classifier.layers[0]
    heard = (np.count_nonzero(first.inputs_of(unit)[1]) for unit in range(min(len(first), 4 * _MANY)))
    return len([count for count in heard if count >= _WIDE]) >= _MANY


def opened(lesson: Lesson) -> Lesson:
    """Over few enough players to compile. A blank entity that is no picture to draw on has its features turned on."""
    lesson = lesson.whole
    model, bits = lesson.model, lesson.bits
    if lesson.table and not (model.grid or lesson.between):
        return _against_a_row(lesson, lesson.table, every_feature=False)
    if not (model.grid or lesson.table) and np.array_equal(bits, blank_entity(model)):
        bits[np.setdiff1d(range(model.n_features), [i for group in model.groups for i in group.members])] = 1
    return against(with_entity(lesson, bits), every_feature=False)


def against(lesson: Lesson, **chosen: Any) -> Lesson:
    """Between the entity and a reference, with these choices changed."""
    lesson, before = lesson.whole, settings_of(lesson.whole)
    after = replace(before, off=(), options=before.options.for_another_model(), **chosen)
    lesson = replace(lesson, between=after if after.reference == "typed" else replace(after, values=()))
    if not before.every_feature:
        return _afresh(lesson)
    if not after.every_feature:  # the probabilities and the focus were those of the features' switches
        return _afresh(lesson.playing(distribution=Distribution(), focus=()))
    return lesson if lesson.game.distribution.kind == "probabilities" else lesson.playing(distribution=Distribution())


def pinned(lesson: Lesson) -> Lesson:
    """With the reference and the class that it has now, whatever becomes of its entity and its table."""
    if not isinstance(small := shown(lesson), SmallLesson):
        return lesson
    chosen, reference = replace(settings_of(lesson), follows_class=False), small.pair.reference
    if chosen.reference in ("row", "nearest"):
        chosen = replace(chosen, reference="typed", values=tuple(map(float, reference.values)))
    return replace(lesson, between=chosen).playing(class_index=small.game.class_index)


def on_every_feature(lesson: Lesson) -> Lesson:
    """For the class and the entity that are shown. The reference stays only for a model that has no circuit without."""
    whole = lesson.whole.playing(class_index=lesson.game.class_index, regions=0, named_groups=())
    whole = with_entity(whole, lesson.whole_bits)
    if whole.model.takes_bits:
        return _afresh(replace(whole, between=None))
    chosen = settings_of(lesson.whole)
    if chosen.reference == "background":
        chosen = replace(chosen, reference="typed", values=tuple(_reference(lesson.whole).values.tolist()))
    return against(replace(whole.playing(distribution=Distribution()), between=chosen), every_feature=True, regions=0)


def with_table(whole: Lesson, table: EntityTable) -> Lesson:
    """On its first row. Real numbers get a reference from it too, as do columns that had one from the last table."""
    whole = with_entity(replace(whole, table=table, row=0), table.bits[0])
    if whole.can_switch_every_feature:
        return _against_a_row(whole, table, follows_class=True)
    return _against_a_row(whole, table) if settings_of(whole).reference == "row" and not whole.model.grid else whole


def _against_a_row(whole: Lesson, table: EntityTable, **chosen: Any) -> Lesson:
    """The first of another class, or the last. A blank says less of a table's columns, but more than the entity."""
    searched = np.arange(min(len(table), _ROWS_SEARCHED))
    other = _first_of_another_class(whole.model, table.bits, whole.bits, searched)
    row = len(table) - 1 if other is None else other
    reference = "blank" if np.array_equal(table.bits[row], whole.bits) else "row"
    return against(whole, reference=reference, row=row, **chosen)


def painted(lesson: SmallLesson, pixels: dict[int, int]) -> Lesson:
    """With paper (0) or ink (1) in these features of the whole model."""
    values, colours = lesson.whole_bits, paper_and_ink(lesson.pair.switches.on, lesson.pair.switches.off)
    values[list(pixels)] = [colours[bit] for bit in pixels.values()]
    return with_entity(lesson.whole, values)


def with_entity(whole: Lesson, bits: np.ndarray) -> Lesson:
    """With every switch on."""
    return replace(whole, entity=tuple(bits.tolist()), between=whole.between and replace(whole.between, off=()))


def _afresh(lesson: Lesson) -> Lesson:
    return replace(lesson.without_nodes(), selection=None, subject=0)
