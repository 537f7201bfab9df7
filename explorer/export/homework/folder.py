"""Where a set of homework goes. Sheets have a folder of their own, which can be handed out whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from explorer.errors import InputError, located
from explorer.export.homework.variants import Variant
from explorer.formats import json_model

ALL_SHEETS = "all-sheets.pdf"


@dataclass(frozen=True)
class Exercise:
    """A variant, as it is reported."""

    entity: list[int]
    label: int
    scores: list[str]
    model: Path
    sheet: Path
    key: Path

    @classmethod
    def of(cls, variant: Variant, folder: Path) -> "Exercise":
        number = f"{variant.number:02}"
        return cls(
            variant.entity.tolist(),
            variant.label,
            list(map(str, variant.scores)),
            model=folder / "models" / f"model-{number}.json",
            sheet=folder / "sheets" / f"sheet-{number}.pdf",
            key=folder / "keys" / f"key-{number}.pdf",
        )


def prepare(folder: Path, variants: Sequence[Variant]) -> list[Exercise]:
    """Make the folders. Only the same variants are written over, since another set may have been handed out."""
    exercises = [Exercise.of(variant, folder) for variant in variants]
    with located(folder):
        for variant, exercise in zip(variants, exercises, strict=True):
            if exercise.model.exists():
                is_other = exercise.model.read_bytes() != json_model.to_text(variant.model).encode()
            else:
                is_other = exercise.sheet.exists() or exercise.key.exists()
            if is_other:
                raise InputError(f"it holds another variant {variant.number}, which would be lost; choose a new folder")
        for path in (exercises[0].model, exercises[0].sheet, exercises[0].key):
            path.parent.mkdir(parents=True, exist_ok=True)
    return exercises
