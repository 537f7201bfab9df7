"""Where a set of homework goes. Sheets have a folder of their own, which can be handed out whole."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from explorer.errors import InputError, located
from explorer.formats import json_model
from explorer.runtime import paths
from explorer.teaching.homework.plan import FEATURES, MAX_COUNT, PARTS, Plan
from explorer.teaching.homework.variants import Variant

ALL_SHEETS, ALL_KEYS, RECORD = "all-sheets.pdf", "all-keys.pdf", "plan.json"
_SEEDS = 10**15
"""Too many for a student to try them all against a sheet."""
_SETTINGS = {
    "seed": "the seed",
    "shape": "the shape",
    "given": "what is given",
    "asked": "what is asked",
    "questions": "your own questions",
    "title": "the title",
    "paper": "the paper",
}
"""All that decides what a sheet and a key say."""


@dataclass(frozen=True)
class Exercise:
    """A variant, as it is reported."""

    entity: list[int]
    label: int
    scores: list[str]
    model: Path
    sheet: Path
    key: Path
    page: Path

    @classmethod
    def of(cls, variant: Variant, folder: Path) -> "Exercise":
        scores = list(map(str, variant.scores))
        return cls(variant.entity.tolist(), variant.label, scores, *files_of(folder, variant.number))


class Files(NamedTuple):
    model: Path
    sheet: Path
    key: Path
    page: Path


def files_of(folder: Path, number: int) -> Files:
    return Files(
        folder / "models" / f"model-{number:02}.json",
        folder / "sheets" / f"sheet-{number:02}.pdf",
        folder / "keys" / f"key-{number:02}.pdf",
        folder / "sheets" / f"sheet-{number:02}.html",
    )


def _record(plan: Plan) -> dict[str, object]:
    """The settings as JSON has them. The order in which parts were named makes no difference."""
    parts = {key: [part for part in PARTS if part in getattr(plan, key)] for key in ("given", "asked")}
    settings = asdict(plan) | parts
    return json.loads(json.dumps({key: settings[key] for key in _SETTINGS}))


def plan_for(folder: Path, plan: Plan) -> Plan:
    """The plan of the whole folder, with its seed. What is there may have been handed out, so it must stay true."""
    with located(folder):
        numbers = range(1, MAX_COUNT + 1)
        made = max((k for k in numbers if any(path.exists() for path in files_of(folder, k))), default=0)
        if not made:
            return replace(plan, seed=secrets.randbelow(_SEEDS)) if plan.seed is None else plan
        recorded = _read_record(folder)
        if plan.seed is None:
            plan = replace(plan, seed=recorded["seed"])
        for key, value in _record(plan).items():
            if value != recorded[key]:
                was = json.dumps(recorded[key], ensure_ascii=False)
                raise InputError(
                    f"its sheets or keys would change, since they were made with {was} as {_SETTINGS[key]}; "
                    "use the same again, or choose a new folder"
                )
        return replace(plan, count=max(plan.count, made))


def _read_record(folder: Path) -> dict:
    if not (folder / RECORD).exists():
        raise InputError(
            f"it holds homework with no {RECORD} to say how that was made, so a sheet or a key might change; "
            "choose a new folder"
        )
    try:
        recorded = json.loads((folder / RECORD).read_bytes())
        return {key: recorded[key] for key in _SETTINGS} | {"seed": int(recorded["seed"])}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"its {RECORD} is damaged; choose a new folder") from error


def recorded_plan(folder: Path) -> tuple[Plan, list[int]]:
    """How the folder's homework was made, and its sheets' numbers. With no record, any part may have been asked."""
    with located(folder):
        numbers = [k for k in range(1, MAX_COUNT + 1) if files_of(folder, k).model.exists()]
        if not numbers:
            raise InputError("this is no folder of homework, since it has no models/model-01.json")
        if not (folder / RECORD).exists():
            return Plan(len(numbers), asked=tuple(PARTS)[1:]), numbers
        try:
            return msgspec.convert(_read_record(folder) | {"count": len(numbers)}, Plan), numbers
        except msgspec.ValidationError as error:
            raise InputError(f"its {RECORD} is damaged: {error}") from error


def read_variant(folder: Path, number: int) -> Variant:
    path = files_of(folder, number).model
    with located(path):
        model = json_model.read(path)
        if not model.network or not model.entities or model.n_features not in FEATURES:
            raise InputError("this is not the model of a sheet")
    return Variant.of(number, model.network, model.entities.bits[0])


def prepare(folder: Path, plan: Plan, variants: Sequence[Variant]) -> list[Exercise]:
    """Make the folders, and record the plan."""
    exercises = [Exercise.of(variant, folder) for variant in variants]
    with located(folder):
        for variant, exercise in zip(variants, exercises, strict=True):
            if exercise.model.exists() and exercise.model.read_bytes() != json_model.to_text(variant.model).encode():
                raise InputError(f"it holds another variant {variant.number}, which would be lost; choose a new folder")
        for path in files_of(folder, 1):
            path.parent.mkdir(parents=True, exist_ok=True)
    paths.write_text(folder / RECORD, json.dumps(_record(plan), indent=2) + "\n")
    return exercises
