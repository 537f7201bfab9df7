"""Lessons: one JSON file with the model, its entities and all that the window shows."""

import dataclasses
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from explorer import budget
from explorer.errors import InputError, located
from explorer.formats import json_model, json_text
from explorer.formats.models import load
from explorer.model.distribution import Distribution, Kind
from explorer.model.entities import EntityTable
from explorer.model.game import Game
from explorer.runtime import paths
from explorer.workspace.lesson import Lesson, Tour, TourStep
from explorer.workspace.migrations import FORMAT, lesson_in_model, migrate
from explorer.workspace.tour import at_step, scene_of

SUFFIX = ".lesson"
MAX_STEPS = 500
_PARTS = ("model", "table", "game", "distribution", "tour")
"""The fields of a Lesson and of its Game that are written by hand. The others are plain data."""


class _Distribution(msgspec.Struct):
    kind: Kind = "uniform"
    probabilities: tuple[float, ...] = ()
    table: Any = None
    from_file: bool = False


_Step: Any = msgspec.defstruct(
    "_Step",
    [
        ("caption", str),
        ("scene", dict[str, Any], {}),
        *((f.name, f.type, f.default) for f in dataclasses.fields(TourStep)[2:]),
    ],
    forbid_unknown_fields=True,
)
"""A `TourStep` as it is written, where a scene has only the fields that differ from the one before."""


def to_text(lesson: Lesson) -> str:
    lesson = lesson.whole
    document = {"lesson": FORMAT, **_document(lesson)}
    if lesson.tour:
        scenes = [scene_of(lesson), *(step.scene for step in lesson.tour)]
        document["tour"] = [
            {key: value for key, value in vars(step).items() if value or key == "caption"}
            | {"scene": _document(step.scene, before)}
            for step, before in zip(lesson.tour, scenes, strict=False)
        ]
    return json_text.dumps(document)


def _fields(lesson: Lesson) -> dict[str, Any]:
    """In a file, the game's fields stand beside the lesson's own."""
    return vars(lesson) | vars(lesson.game)


def _document(lesson: Lesson, before: Lesson | None = None) -> dict[str, Any]:
    """Every field, or for a scene on the same model as the one `before`, those that differ."""
    model, distribution = lesson.model, lesson.game.distribution
    fields = _fields(lesson)
    changed = list(fields)
    if before and before.model == model:
        changed = [key for key in changed if fields[key] != _fields(before)[key]]

    def table(entities: EntityTable | None) -> Any:
        """A table that the file holds already goes by name."""
        if entities is None or entities is model.entities:
            return entities and "model"
        return json_model.entities_document(entities)

    plain = {key: fields[key] for key in changed if key not in _PARTS}
    document: dict[str, Any] = msgspec.to_builtins(plain, order="deterministic")
    if "distribution" in changed:
        shared = distribution.table is not None and distribution.table is lesson.table
        document["distribution"] = vars(distribution) | {"table": "table" if shared else table(distribution.table)}
    if "model" in changed:
        from explorer.formats import embedded  # it imports every text format, which a command seldom needs

        document["model"] = embedded.to_document(model)
    if "table" in changed:
        document["table"] = table(lesson.table)
    return document


def from_text(data: bytes) -> Lesson:
    document = json_text.parse(data)
    json_text.check_version(document, "lesson", FORMAT)
    if "lesson" not in document or "model" not in document:
        raise InputError("'lesson' or 'model' is missing, so this is not a lesson file")
    return _from_document(document)


def _from_document(document: dict[str, Any]) -> Lesson:
    migrate(document)
    lesson = _lesson(document)
    scene_of(lesson).check()
    lesson = replace(lesson, tour=_tour(document.get("tour", []), scene_of(lesson)))
    lesson.check()
    return lesson


def _tour(document: Any, scene: Lesson) -> Tour:
    entries, steps = _field("tour", document, list[_Step]), []
    budget.at_most(len(entries), MAX_STEPS, "steps in a tour")
    for number, entry in enumerate(entries, start=1):
        with located(f"step {number}"):
            scene = scene_of(_lesson(entry.scene, scene))
            scene.check()
            if not 0 <= entry.right < max(len(entry.choices), 1):
                raise InputError("'right' must be the place of one of the 'choices', from 0")
        steps.append(replace(TourStep(**msgspec.structs.asdict(entry)), scene=scene))
    return tuple(steps)


def _lesson(document: dict[str, Any], before: Lesson | None = None) -> Lesson:
    """What the document leaves out is as `before`, or else as it is when its model is first opened."""
    if before is None or "model" in document:
        from explorer.formats import embedded

        with located("model"):
            before = Lesson.of(embedded.from_entry(document["model"]))
        before = before.playing(distribution=Distribution())
    model = before.model

    def table(entry: Any, known: dict[str, EntityTable | None]) -> EntityTable | None:
        if isinstance(entry, str) and entry in known:
            return known[entry]
        return None if entry is None else json_model.entities_from_document(entry, model)

    entities, distribution = before.table, before.game.distribution
    if "table" in document:
        with located("table"):
            entities = table(document["table"], {"model": model.entities})
    if "distribution" in document:
        with located("distribution"):
            given = json_text.convert(document["distribution"], _Distribution)
            drawn_from = table(given.table, {"model": model.entities, "table": entities})
            distribution = Distribution(given.kind, given.probabilities, drawn_from, given.from_file)

    def plain(of: type) -> dict[str, Any]:
        kinds = {key: kind for key, kind in of.__annotations__.items() if key in document and key not in _PARTS}
        if "entity" in kinds:
            kinds["entity"] = tuple[int, ...] if model.takes_bits else tuple[float, ...]
        return {key: _field(key, document[key], kind) for key, kind in kinds.items()}

    return replace(before, table=entities, **plain(Lesson)).playing(distribution=distribution, **plain(Game))


def _field(key: str, value: Any, kind: Any) -> Any:
    with located(key):
        return json_text.convert(value, kind)


def save(lesson: Lesson, path: Path) -> None:
    """A file is replaced only by one that has been read back."""
    data = to_text(lesson).encode()
    with located(path):
        budget.at_most(len(data), budget.MAX_TABLE_BYTES, "bytes in a lesson")
        with located("not saved, since it could not be opened again"):
            from_text(data)
    paths.write_bytes(path, data)


def is_lesson(source: str | os.PathLike[str]) -> bool:
    path = Path(source)
    if path.suffix.lower() == SUFFIX or not path.is_file():
        return path.suffix.lower() == SUFFIX
    with located(path), path.open("rb") as file:
        return bool(re.match(rb'\W{0,20}"lesson"\s*:', file.read(64)))


def open_lesson(source: str | os.PathLike[str], assume_sign: bool = False, inputs: Any = None) -> Lesson:
    """A saved lesson, or a new one on a model."""
    if not is_lesson(source):
        model = load(source, assume_sign=assume_sign, inputs=inputs)
        if not model.takes_bits and Path(source).suffix.lower() == ".json":
            with located(source), budget.reading():
                if document := lesson_in_model(json_text.parse(Path(source).read_bytes()), model.name):
                    return _from_document(document)
        return Lesson.of(model)
    with located(source), budget.reading():
        paths.check_size(Path(source), budget.MAX_TABLE_BYTES)
        return from_text(Path(source).read_bytes())


def open_tour(name: str) -> Lesson:
    """One of the shipped tours, on its first step."""
    return at_step(open_lesson(paths.RESOURCES / "tours" / f"{name}{SUFFIX}"), 0)
