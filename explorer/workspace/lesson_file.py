"""Lessons: one JSON file with the model, its entities and all that the window shows."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats import dimacs, json_model, json_text
from explorer.formats.models import load
from explorer.model.cnf import Cnf
from explorer.model.distribution import Distribution, Kind
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.runtime import paths
from explorer.workspace.lesson import Lesson

FORMAT = 2
SUFFIX = ".lesson"
_PARTS = ("model", "table", "distribution")
"""The fields of a Lesson that are written by hand. The others are plain data."""


class _Distribution(msgspec.Struct):
    kind: Kind = "uniform"
    probabilities: tuple[float, ...] = ()
    table: Any = None


def to_text(lesson: Lesson) -> str:
    model, distribution = lesson.model, lesson.distribution
    document = json_model.to_document(model)
    if isinstance(model.classifier, Cnf):
        document["dimacs"] = dimacs.to_text(model.classifier, ())

    def table(entities: EntityTable | None) -> Any:
        """A table that the file holds already goes by name."""
        if entities is None or entities is model.entities:
            return entities and "model"
        return json_model.entities_document(entities)

    shared = distribution.table is not None and distribution.table is lesson.table
    return json_text.dumps(
        {
            "lesson": FORMAT,
            **msgspec.to_builtins(
                {key: value for key, value in vars(lesson).items() if key not in _PARTS}, order="deterministic"
            ),
            "distribution": vars(distribution) | {"table": "table" if shared else table(distribution.table)},
            "model": document,
            "table": table(lesson.table),
        }
    )


def from_text(data: bytes) -> Lesson:
    document = json_text.parse(data)
    json_text.check_version(document, "lesson", FORMAT)
    if "lesson" not in document or not isinstance(document.get("model"), dict):
        raise InputError("'lesson' or 'model' is missing, so this is not a lesson file")
    with located("model"):
        model = _model(document["model"])

    def table(entry: Any, known: dict[str, EntityTable | None]) -> EntityTable | None:
        if isinstance(entry, str) and entry in known:
            return known[entry]
        return None if entry is None else json_model.entities_from_document(entry, model)

    with located("table"):
        entities = table(document.get("table"), {"model": model.entities})
    with located("distribution"):
        given = json_text.convert(document.get("distribution", {}), _Distribution)
        distribution = Distribution(
            given.kind, given.probabilities, table(given.table, {"model": model.entities, "table": entities})
        )
    plain = {
        key: _field(key, document[key], kind)
        for key, kind in Lesson.__annotations__.items()
        if key in document and key not in _PARTS
    }
    lesson = replace(Lesson.of(model), table=entities, distribution=distribution, **plain)
    if document["lesson"] == 1:
        lesson = _from_format_1(lesson, document)
    lesson.check()
    return lesson


def _from_format_1(lesson: Lesson, document: dict[str, Any]) -> Lesson:
    """In format 1 groups were players only on request, and those that a focus split were not."""
    if "groups" not in document:
        return replace(lesson, groups=False)
    if not (lesson.groups and lesson.focus_splits_a_group):
        return lesson
    if any(set(group.members) <= set(lesson.focus) for group in lesson.model.groups):
        return replace(lesson, focus=lesson.model.with_whole_groups(lesson.focus))
    return replace(lesson, groups=False)


def _field(key: str, value: Any, kind: Any) -> Any:
    with located(key):
        return json_text.convert(value, kind)


def _model(document: dict[str, Any]) -> Model:
    if isinstance(document.get("dimacs"), str):
        return json_model.with_header(dimacs.from_text(document["dimacs"], "Untitled"), document)
    return json_model.from_document(document, "Untitled")


def save(lesson: Lesson, path: Path) -> None:
    text = to_text(lesson)
    with located(path):
        budget.at_most(len(text.encode()), budget.MAX_TABLE_BYTES, "bytes in a lesson")
    paths.write_text(path, text)


def is_lesson(source: str | os.PathLike[str]) -> bool:
    path = Path(source)
    if path.suffix.lower() == SUFFIX or not path.is_file():
        return path.suffix.lower() == SUFFIX
    with located(path), path.open("rb") as file:
        return bool(re.match(rb'\W{0,20}"lesson"\s*:', file.read(64)))


def open_lesson(source: str | os.PathLike[str], assume_sign: bool = False) -> Lesson:
    """A saved lesson, or a new one on a model."""
    if not is_lesson(source):
        return Lesson.of(load(source, assume_sign=assume_sign))
    with located(source):
        paths.check_size(Path(source), budget.MAX_TABLE_BYTES)
        return from_text(Path(source).read_bytes())
