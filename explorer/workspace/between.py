"""A lesson as the window shows it between its entity and a reference: on a small model, which every stage can take.

The views read that `SmallLesson` like any other. What is saved, undone and recorded is its `whole`.
"""

from dataclasses import dataclass, replace

import numpy as np

from explorer.model import between
from explorer.model.classifier import Classifier
from explorer.model.entities import EntityTable
from explorer.model.game import PREDICTED, Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import Contrast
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


@dataclass(frozen=True, eq=False)
class Pair:
    """The entity and the reference, and what lies between them."""

    game: Game
    """Of the whole model."""
    switches: Switches
    reference_name: str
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
    def grid(self) -> tuple[int, int] | None:
        return self.source.model.grid

    @property
    def whole_bits(self) -> np.ndarray:
        """The whole model's features, as the switches set them."""
        return self.pair.switches.entities(self.bits).astype(np.uint8)

    @property
    def whole(self) -> Lesson:
        """With all that has been changed on this one."""
        source, before = self.source, settings_of(self.source)
        off = tuple(name for name, bit in zip(self.model.feature_names, self.entity, strict=True) if not bit)
        now, game = replace(before, off=off, options=self.options), source.game
        if self.game.class_index != self.pair.small_game.class_index:
            now, game = replace(now, follows_class=False), replace(game, class_index=self.game.class_index)
        return replace(
            source,
            between=source.between if now == before else now,
            game=replace(game, model_output=self.game.model_output),
            **{name: getattr(self, name) for name in _LOOKING},
        )

    def check(self) -> None:
        self.whole.check()


def shown(lesson: Lesson, last: Lesson | None = None) -> Lesson:
    """What the views get. If the `last` one lay between the same two rows, its small model is used again."""
    lesson = lesson.whole
    if lesson.between is None and not lesson.game.has_own_players:
        return lesson
    settings = settings_of(lesson)
    pair = last.pair if isinstance(last, SmallLesson) and _basis(last.source) == _basis(lesson) else pair_of(lesson)
    names, options = pair.model.feature_names, settings.options
    if sorted(options.order or ()) != list(range(len(names))):
        options = options.for_another_model()
    looking = {name: getattr(lesson, name) for name in _LOOKING}
    entity = tuple(int(name not in settings.off) for name in names)
    small = SmallLesson(pair.model, entity, game=pair.small_game, options=options, source=lesson, pair=pair, **looking)
    layout = small.layout
    if layout.editing or layout.neuron_tab in ("weights", "names"):  # the small network is only worked out
        layout = replace(layout, editing=False, neuron_tab="rule")
    return replace(small, subject=small.subject if small.subject < len(names) else 0, layout=layout).fitted()


def settings_of(lesson: Lesson) -> Between:
    return lesson.between or Between("background", follows_class=False)


def _basis(lesson: Lesson) -> tuple[object, ...]:
    """All that a pair follows from."""
    chosen = settings_of(lesson)
    settings = chosen.reference, chosen.row, chosen.regions, chosen.follows_class
    return id(lesson.model), id(lesson.table), lesson.entity, lesson.game, settings


def pair_of(lesson: Lesson) -> Pair:
    model, entity, chosen, game = lesson.model, lesson.bits, settings_of(lesson), lesson.game
    if chosen.follows_class and model.n_classes > 2:
        game = replace(game, class_index=PREDICTED).for_entity(model, entity)
    reference, name = _reference(lesson)
    if not game.has_own_players or chosen.regions:
        most = between.most_switches(model) + _MORE_IF_CHOSEN * bool(chosen.regions)
        game = between.game_that_compiles(model, game, entity, reference, most, finest=chosen.regions)
    elif chosen.reference != "background":
        game = replace(game, distribution=between.against(reference, "a reference"))
    small, small_game, switches = between.over_switches(model, game, entity, reference)
    small_game = replace(small_game, distribution=between.against(np.zeros(len(switches), dtype=np.uint8), name))
    return Pair(game, switches, name, small, small_game)


def _reference(lesson: Lesson) -> tuple[np.ndarray, str]:
    """With its name. One that is not to be had is blank."""
    model, chosen, table = lesson.model, settings_of(lesson), lesson.table
    background = lesson.game.distribution.table
    if chosen.reference == "background" and lesson.game.has_own_players and background:
        return background.bits[
            0
        ], "the reference" if lesson.game.reference is not None else "the background's first row"
    if isinstance(contrast := model.classifier, Contrast):  # its features are switches already
        return np.equal(contrast.entity, contrast.reference) * lesson.bits, "the reference's numbers"
    if table and chosen.reference == "row" and chosen.row < len(table):
        return table.bits[chosen.row], f"row {chosen.row + 1:,}"
    if table and chosen.reference == "nearest" and (row := _nearest(model, table, lesson.bits)) is not None:
        return table.bits[row], f"row {row + 1:,} (the nearest of another class)"
    return blank_entity(model), "a blank picture" if model.grid else "a blank entity"


def _nearest(model: Model, table: EntityTable, entity: np.ndarray) -> int | None:
    """Of the rows that the model puts in another class than the entity."""
    rows, own = table.bits[:_ROWS_SEARCHED], model.classifier.predict(entity[None])[0]
    by_distance = np.argsort((rows != entity).sum(axis=1), kind="stable")
    for some in np.split(by_distance, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
        if len(others := some[model.classifier.predict(rows[some]) != own]):
            return int(others[0])
    return None


def is_beyond_compiling(classifier: Classifier) -> bool:
    """Whether that is plain at a glance. Of any other network it is found out by trying."""
    if not isinstance(classifier, Network):
        return False
    first = classifier.layers[0]
    heard = (np.count_nonzero(first.inputs_of(unit)[1]) for unit in range(min(len(first), 4 * _MANY)))
    return len([count for count in heard if count >= _WIDE]) >= _MANY


def opened(lesson: Lesson) -> Lesson:
    """Against a blank. An entity that is blank too, and is no picture to draw on, has its features turned on."""
    model, bits = lesson.model, lesson.bits
    if not (model.grid or lesson.table) and np.array_equal(bits, blank_entity(model)):
        bits[np.setdiff1d(range(model.n_features), [i for group in model.groups for i in group.members])] = 1
    return against(with_entity(lesson, bits))


def against(lesson: Lesson, **chosen: object) -> Lesson:
    """Between the entity and a reference, with these choices changed."""
    lesson = lesson.whole
    before = settings_of(lesson) if lesson.between or lesson.game.has_own_players else Between()
    after = replace(before, off=(), options=before.options.for_another_model(), **chosen)  # type: ignore[arg-type]
    return _afresh(replace(lesson, between=after))


def without_reference(lesson: Lesson) -> Lesson:
    """On the whole model and its own features, for the class and the entity that are shown."""
    whole = lesson.whole.playing(class_index=lesson.game.class_index, regions=0, named_groups=())
    return _afresh(replace(with_entity(whole, lesson.whole_bits), between=None))


def with_entity(whole: Lesson, bits: np.ndarray) -> Lesson:
    """With every switch on."""
    return replace(whole, entity=tuple(bits.tolist()), between=whole.between and replace(whole.between, off=()))


def _afresh(lesson: Lesson) -> Lesson:
    return replace(lesson.without_nodes(), selection=None, subject=0)
