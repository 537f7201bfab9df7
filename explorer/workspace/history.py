"""Undo and redo. A step is any change to what a lecturer prepares; looking around and flipping features are not."""

from dataclasses import dataclass, field, replace

from explorer.workspace.between import is_wanted, settings_of
from explorer.workspace.editing import Places
from explorer.workspace.lesson import Lesson

PREPARED = ("model", "options", "table", "game", "tour")
MAX_STEPS = 200


def changes(before: Lesson, after: Lesson) -> list[str]:
    """The prepared fields that differ."""
    pairs = {name: (getattr(before, name), getattr(after, name)) for name in PREPARED}
    changed = [name for name, (old, new) in pairs.items() if old is not new and old != new]
    if _have_other_references(before, after):
        changed.append("between")
    if _have_other_typed_numbers(before, after):
        changed.append("entity")
    return changed


def _have_other_typed_numbers(before: Lesson, after: Lesson) -> bool:
    return before.entity != after.entity and (before.has_typed_numbers or after.has_typed_numbers)


def _have_other_references(before: Lesson, after: Lesson) -> bool:
    """Or other regions, or another order of them. Turning a switch off is only flipping a feature."""
    if is_wanted(before) != is_wanted(after):
        return True
    return replace(settings_of(before), off=()) != replace(settings_of(after), off=())


def _gesture(changed: list[str], before: Lesson, after: Lesson) -> object:
    """The same for all changes that make one step together: a slider's drag, or the typing of a caption."""
    old, new = before.game.distribution, after.game.distribution
    if (
        changed == ["game"]
        and old.kind == new.kind == "probabilities"
        and before.playing(distribution=new).game == after.game
    ):
        return "sliding"
    step = after.tour_step
    is_typed = (
        changed == ["tour"] and step is not None and step == before.tour_step and len(before.tour) == len(after.tour)
    )
    if is_typed and step is not None and before.tour[step].scene is after.tour[step].scene:
        return "typing", step
    return None


@dataclass
class History:
    undos: list[Lesson] = field(default_factory=list)
    redos: list[Lesson] = field(default_factory=list)
    _gesture: object = None

    def record(self, before: Lesson, after: Lesson) -> None:
        changed = changes(before, after)
        if not changed:
            return
        gesture = _gesture(changed, before, after)
        if gesture is None or gesture != self._gesture:
            self.undos = [*self.undos[1 - MAX_STEPS :], before]
        self.redos, self._gesture = [], gesture

    def undo(self, now: Lesson) -> Lesson:
        return self._move(now, self.undos, self.redos)

    def redo(self, now: Lesson) -> Lesson:
        return self._move(now, self.redos, self.undos)

    def _move(self, now: Lesson, source: list[Lesson], sink: list[Lesson]) -> Lesson:
        if not source:
            return now
        then, self._gesture = source.pop(), None
        sink.append(now)
        restored = replace(now, **{name: getattr(then, name) for name in PREPARED})
        if _have_other_references(then, now):
            restored = replace(restored, between=then.between)
        elif now.between:
            off = tuple(map(Places.of(now.model, then.model).name, now.between.off))
            restored = replace(restored, between=replace(now.between, off=off))
        if then.model == now.model:
            restored = replace(restored, model=now.model)
        if Places.of(then.model, now.model).moves_features:
            restored = replace(restored, entity=then.entity, row=then.row, subject=then.subject, selection=None)
        elif then.table is not now.table or _have_other_typed_numbers(then, now):
            restored = replace(restored, entity=then.entity, row=then.row)
        if then.tour is not now.tour or then.model is not now.model:
            restored = replace(restored, tour_step=then.tour_step)
        return restored.fitted()
