"""Lessons on a network with real inputs, which show it between an entity and one reference row."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from explorer.errors import counted
from explorer.model.between import against
from explorer.model.model import Model
from explorer.model.real import Contrast, RealNetwork
from explorer.tables.source import TableFile
from explorer.workspace import between
from explorer.workspace.lesson import Lesson

MAX_ROWS = 5000
"""A lesson keeps this many rows to pick from."""


def lesson_on(model: Model) -> Lesson:
    """A new lesson. With real inputs and no rows yet, every number is 1 for the entity and 0 for the reference."""
    n = model.n_features
    if isinstance(model.classifier, RealNetwork):
        model = replace(model, classifier=Contrast.of(model.classifier, [1.0] * n, [0.0] * n, np.empty((0, n))))
    if not isinstance(model.classifier, Contrast):
        return Lesson.of(model)
    lesson = Lesson.of(model, np.ones(n, dtype=np.uint8))
    return replace(lesson, table=None).playing(distribution=against(np.zeros(n, dtype=np.uint8)))


def with_pair(
    lesson: Lesson, entity: Sequence[float], reference: Sequence[float], rows: np.ndarray | None = None
) -> Lesson:
    """Between two other rows, with every feature at the entity's number."""
    old = lesson.model.classifier
    assert isinstance(old, Contrast)
    model = replace(
        lesson.model, classifier=Contrast.of(old.real, entity, reference, old.rows if rows is None else rows)
    )
    return between.with_entity(replace(lesson, model=model), np.ones(model.n_features, dtype=np.uint8))


def painted(lesson: Lesson, contrast: Contrast, pixels: dict[int, int]) -> Lesson:
    """With ink or paper in these pixels of the entity."""
    numbers = contrast.switches.entities(lesson.whole_bits)
    numbers[list(pixels)] = np.array(contrast.extremes)[list(pixels.values())]
    return with_pair(lesson.whole, numbers.tolist(), contrast.reference)


def with_rows(lesson: Lesson, rows: np.ndarray) -> Lesson:
    """On a table's first row. The reference is the first with another class, since equal ones often show nothing."""
    old = lesson.model.classifier
    assert isinstance(old, Contrast)
    classes = old.real.predict(rows)
    others = np.flatnonzero(classes != classes[0])
    reference = rows[others[0]] if len(others) else rows[-1]
    class_index = int(classes[0]) if lesson.model.n_classes > 2 else lesson.game.class_index
    return with_pair(lesson, rows[0].tolist(), reference.tolist(), rows).playing(class_index=class_index)


def have_other_tables(one: Model, other: Model) -> bool:
    """Of real numbers, to pick the two rows from."""
    a, b = one.classifier, other.classifier
    return isinstance(a, Contrast) and isinstance(b, Contrast) and not np.array_equal(a.rows, b.rows)


def read_rows(path: Path | TableFile, model: Model) -> tuple[np.ndarray, str]:
    """The rows to pick from, and what to tell the user."""
    from explorer.tables.reading import read_entities  # slow to import, and every command loads this file

    table = read_entities(path, model.whole)
    kept = f"the first {MAX_ROWS:,} of " if len(table) > MAX_ROWS else ""
    return table.bits[:MAX_ROWS], " ".join(
        [f"Read {kept}{counted(len(table), 'row')} from {table.name}.", *table.notes]
    )
