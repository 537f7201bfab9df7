"""Up to format 3, a network on real numbers held an entity, a reference and the table that they came from.

The lesson was about the switches between those two rows: its 'entity' was their setting, and its distribution theirs.
"""

from typing import Any

import msgspec

from explorer.errors import InputError, located
from explorer.formats.json_text import convert

Document = dict[str, Any]


class _Rows(msgspec.Struct):
    """The lesson's reader checks the numbers."""

    entity: list[Any]
    reference: list[Any]
    rows: list[list[Any]] = []


class _Feature(msgspec.Struct):
    name: str | None = None


class _Model(msgspec.Struct):
    real: _Rows
    features: list[str | _Feature] = []


class _Scene(msgspec.Struct):
    """The fields whose meaning has changed."""

    model: _Model
    entity: list[int] | None = None
    distribution: dict[str, Any] = {}
    between: dict[str, Any] | None = None
    regions: int = 0
    named_groups: list[Any] = []
    class_index: int | None = None


def take_rows_out_of_models(scenes: list[Document]) -> None:
    """A scene has the fields of the one before, unless it has a model of its own."""
    fields: Document = {}
    for scene in scenes:
        fields = dict(scene) if "model" in scene else fields | scene
        match fields:
            case {"model": {"real": {"entity": list()}}}:
                with located("real inputs"):
                    old = convert(fields, _Scene)
                    scene |= _between_rows(old)
                if "model" in scene:
                    rows = old.model.real.rows
                    scene["table"] = {"name": "the lesson's table", "rows": rows} if rows else None


def _between_rows(old: _Scene) -> Document:
    entity, reference, rows = msgspec.structs.astuple(old.model.real)
    is_on = [0] * len(entity) if old.entity is None else old.entity
    if not len(entity) == len(reference) == len(is_on) or not set(is_on) <= {0, 1}:
        raise InputError("the entity and the reference need a number, and 'entity' a 0 or 1, for each feature")
    row, chosen = rows.index(entity) if entity in rows else 0, _choice_of(reference, rows)
    has_own_players = bool(old.regions or old.named_groups)
    if old.between is None and not has_own_players:
        off = [_name(old.model, i) for i, bit in enumerate(is_on) if not bit]
        between = chosen | {"every_feature": True, "off": off, "follows_class": old.class_index is None}
        return {"entity": entity, "row": row, "between": between, "distribution": _chances(old.distribution, is_on)}

    # Regions or groups joined the switches, and took the entity as those had set it.
    entity = [own if bit else other for bit, own, other in zip(is_on, entity, reference, strict=True)]
    background = {"kind": "background", "table": {"name": "a reference", "rows": [reference]}}
    return {
        "entity": entity,
        "row": row,
        "between": (old.between or {"follows_class": False}) | chosen,
        "distribution": background if has_own_players else {},
    }


def _choice_of(reference: list[Any], rows: list[list[Any]]) -> Document:
    if reference in rows:
        return {"reference": "row", "row": rows.index(reference)}
    return {"reference": "typed", "values": reference} if any(reference) else {"reference": "blank"}


def _name(model: _Model, i: int) -> str:
    feature = model.features[i] if i < len(model.features) else _Feature()
    return feature if isinstance(feature, str) else feature.name or f"x{i + 1}"


def _chances(distribution: Document, switches: list[int]) -> Document:
    """A background was the reference, which now goes without saying."""
    if distribution.get("kind", "uniform") == "uniform":
        return {"kind": "probabilities", "probabilities": [0.5] * len(switches)}
    return distribution if distribution["kind"] == "probabilities" else {}
