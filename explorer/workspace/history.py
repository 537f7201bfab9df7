"""Undo and redo. A step is any change to what a lecturer prepares; looking around and flipping features are not."""

from dataclasses import dataclass, field, replace

from explorer.workspace.lesson import Lesson

PREPARED = ("model", "options", "table", "distribution", "groups", "focus", "class_index")
MAX_STEPS = 200


def changes(before: Lesson, after: Lesson) -> list[str]:
    """The prepared fields that differ."""
    pairs = {name: (getattr(before, name), getattr(after, name)) for name in PREPARED}
    return [name for name, (old, new) in pairs.items() if old is not new and old != new]


@dataclass
class History:
    undos: list[Lesson] = field(default_factory=list)
    redos: list[Lesson] = field(default_factory=list)
    _sliding: bool = False

    def record(self, before: Lesson, after: Lesson) -> None:
        changed = changes(before, after)
        if not changed:
            return
        slides = changed == ["distribution"] and before.distribution.kind == after.distribution.kind == "probabilities"
        if not (slides and self._sliding):  # a slider's drag is one step
            self.undos = [*self.undos[1 - MAX_STEPS :], before]
        self.redos, self._sliding = [], slides

    def undo(self, now: Lesson) -> Lesson:
        return self._move(now, self.undos, self.redos)

    def redo(self, now: Lesson) -> Lesson:
        return self._move(now, self.redos, self.undos)

    def _move(self, now: Lesson, source: list[Lesson], sink: list[Lesson]) -> Lesson:
        if not source:
            return now
        then, self._sliding = source.pop(), False
        sink.append(now)
        restored = replace(now, **{name: getattr(then, name) for name in PREPARED})
        if then.model.n_features != now.model.n_features or then.table is not now.table:
            restored = replace(restored, entity=then.entity, row=then.row, subject=then.subject)
        return restored.fitted()
