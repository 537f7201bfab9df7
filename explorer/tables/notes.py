"""Warn Python's callers of what a reader passed over."""

import inspect
import warnings
from collections.abc import Iterable
from dataclasses import replace

from explorer.errors import TableNote
from explorer.model.entities import EntityTable


def warn(source: str, notes: Iterable[str]) -> None:
    """Each warning points at the line that called into this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("explorer."):
        level, frame = level + 1, frame.f_back
    for note in notes:
        warnings.warn(f"{source}: {note}", TableNote, stacklevel=level)


def warned(entities: EntityTable) -> EntityTable:
    """The entities, without their notes, which are given as warnings."""
    warn(entities.name, entities.notes)
    return replace(entities, notes=())
