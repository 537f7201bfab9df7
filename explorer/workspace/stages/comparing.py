"""Before and after: what a lesson is compared with, and the stages that compare them."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

from explorer.logic.options import Options
from explorer.model.between import on_own_features
from explorer.model.distribution import Distribution
from explorer.model.model import Model
from explorer.questions.comparison import Comparison, compare
from explorer.runtime.graph import Node, stage
from explorer.workspace.between import SmallLesson
from explorer.workspace.history import History
from explorer.workspace.lesson import Lesson
from explorer.workspace.stages import state

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Before:
    """The lesson as it would be with another model or another vtree."""

    lesson: Lesson
    file_name: str | None
    """Where the other model is a file's, and not the open one before an edit."""
    same_game: bool
    """False if the entity or the distribution says nothing of some feature, so that scores can't be compared."""
    near: tuple[int, ...]
    """An entity of the open model, near which to look for one that changed its label."""

    def of(self, node: Node[T]) -> Node[T]:
        """A stage's value as it was."""
        return node.given({state.lesson: self.lesson})


class Baseline:
    """A file that the user has chosen, or else the state before the last edit or reordering."""

    def __init__(self) -> None:
        self._file: tuple[str, Lesson] | None = None
        self._dismissed: Lesson | None = None
        self._last: tuple[Lesson, Lesson, Before | None] | None = None

    def choose(self, name: str, lesson: Lesson) -> None:
        self._file, self._last = (name, lesson), None

    def dismiss(self, history: History, now: Lesson) -> None:
        """Until the next edit."""
        self._file, self._dismissed = None, _before_last_edit(history, now)

    def before(self, history: History, now: Lesson) -> Before | None:
        name, then = self._file or (None, _before_last_edit(history, now))
        if then is None or then is self._dismissed:
            return None
        if self._last and self._last[0] is then and self._last[1] is now:
            return self._last[2]
        before = _as_if(now, then if name else _renamed_since(history, then, now.whole), name)
        if before and self._last and self._last[0] is then and self._last[2] and self._last[1].model is now.model:
            before = replace(before, near=self._last[2].near)  # so that a flip does not start the count again
        self._last = then, now, before
        return before


def _before_last_edit(history: History, now: Lesson) -> Lesson | None:
    now = now.whole
    for then in reversed(history.undos):
        is_same = same_classifier(then.model, now.model)
        if then.options != now.options or not is_same:
            return then
    return None


def _renamed_since(history: History, then: Lesson, now: Lesson) -> Lesson:
    """With the names that its features and classes were given after the edit that ended it."""
    states = [*history.undos, now]
    edited = next(after for before, after in pairwise(states) if before is then).model
    if edited is now.model:
        return then
    model = then.model
    features = dict(zip(edited.feature_names, now.model.feature_names, strict=True))
    if len({features.get(name, name) for name in model.feature_names}) == model.n_features:
        known = {feature.name: feature for feature in now.model.features}
        model = replace(
            model, features=tuple(known[features[f.name]] if f.name in features else f for f in model.features)
        )
    classes = dict(zip(_class_names(edited), _class_names(now.model), strict=True))
    return replace(then, model=replace(model, classes=tuple(classes.get(name, name) for name in _class_names(model))))


def _class_names(model: Model) -> list[str]:
    return [model.class_name(k) for k in range(model.n_classes)]


def same_classifier(one: Model, other: Model) -> bool:
    return one.classifier is other.classifier or one.classifier == other.classifier


def _as_if(now: Lesson, then: Lesson, file_name: str | None) -> Before | None:
    """Features and classes are matched by name. Where a file's classes have other names, their numbers count."""
    model, options = then.model, then.options
    if file_name is None and model == now.whole.model:
        model = now.model
    elif isinstance(now, SmallLesson) and model.features == now.model.features:
        model = on_own_features(model, now.pair.switches)
    elif now.is_between or not model.takes_bits:
        return None
    classes, class_index = _class_names(model), now.game.class_index
    if (explained := now.model.class_name(class_index)) in classes:
        class_index = classes.index(explained)
    elif file_name is None and model.n_classes != now.model.n_classes:
        return None
    place_now = {name: i for i, name in enumerate(now.model.feature_names)}
    place_then = {name: i for i, name in enumerate(model.feature_names)}
    in_focus = [now.model.feature_names[i] for i in now.game.focus]
    if class_index >= model.n_classes or not set(in_focus) <= place_then.keys():
        return None
    sources = [place_now[name] for name in model.feature_names if name in place_now]
    knows_all = len(sources) == model.n_features
    if file_name is not None:
        order = now.options.order
        names = [now.model.feature_names[i] for i in order] if order else []
        order = tuple(place_then[name] for name in names if name in place_then) if order and knows_all else None
        options = Options(now.options.route, now.options.vtree, order)

    distribution = now.game.distribution
    if model.feature_names != now.model.feature_names:
        distribution = distribution.restricted(sources, now.model.n_features) if knows_all else Distribution()
    pairs = zip(model.feature_names, then.entity, strict=True)
    lesson = Lesson(
        model,
        tuple(now.entity[place_now[name]] if name in place_now else bit for name, bit in pairs),
        game=replace(
            now.game,
            class_index=class_index,
            distribution=distribution,
            focus=tuple(place_then[name] for name in in_focus),
        ),
        index=now.index,
        options=options,
    )
    same_game = knows_all or (file_name is None and now.game.distribution.kind == "uniform")
    return Before(lesson, file_name, same_game, now.entity)


@stage(state.lesson.part("model"), state.lesson.part("game.class_index"))
def bare_model(model: Model, class_index: int) -> Model:
    """For the class that is explained, and without its table, which is slow to send to a worker."""
    return replace(model, classifier=model.for_class(class_index), classes=(), entities=None)


@stage(bare_model, state.lesson.part("game.groups"), worker="analysis", time_share=1, is_answer=True)
def changed_labels(now: Model, groups: bool, then: Model, near: tuple[int, ...]) -> Comparison:
    return compare(now, then, 1, groups, near)
