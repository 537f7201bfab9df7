"""Brings a lesson file of an earlier format up to date, one format at a time and as plain JSON data.

A step must go on meaning what it meant, so it reads and writes keys, and never today's `Lesson`.
"""

from collections.abc import Callable
from typing import Any

from explorer.workspace import first_format, third_format

Document = dict[str, Any]


def scenes(document: Document) -> list[Document]:
    """The lesson itself, and the scene of each step of its tour. What is malformed is left for the reader to name."""
    steps = document.get("tour")
    found = [step.get("scene") for step in steps if isinstance(step, dict)] if isinstance(steps, list) else []
    return [document, *(scene for scene in found if isinstance(scene, dict))]


def _from_second(document: Document) -> None:
    _drop_stale_classes(document)
    _turn_panes_into_pages(document)


def _turn_panes_into_pages(document: Document) -> None:
    """A step without a layout had that of the step before, but may now need another page for what it points at."""
    tour, layout, derivation = document.get("tour"), None, None
    for step in [{"scene": document}, *(tour if isinstance(tour, list) else [])]:
        if isinstance(step, dict) and isinstance(scene := step.setdefault("scene", {}), dict):
            if "layout" in scene or "model" in scene:
                layout = scene.get("layout")
            if "derivation" in scene or "model" in scene:
                derivation = scene.get("derivation")
            if isinstance(layout, dict):
                scene["layout"] = layout | _nearest_page(layout, step.get("look_at"))
                _move_to_shap(scene, layout.get("page"), derivation)


def _move_to_shap(scene: Document, old_page: Any, derivation: Any) -> None:
    """The steps to a score were on the circuit's page, and the other orders on the SDD's."""
    layout = scene["layout"]
    if layout.get("companion") == "orders":
        layout["companion"] = "auto"
        if old_page == "sdd" and derivation not in ("sdd-from-cnf", "sdd-from-tree"):
            layout |= {"page": "shap", "shap_view": "keep"}
            if isinstance(inquiry := scene.get("inquiry", {}), dict):
                scene["inquiry"] = inquiry | {"orders": 720}  # all that are ever worked out
    if derivation == "gamma-delta":
        if old_page == "circuit" and layout["page"] != "speed":
            layout["page"] = "shap"
        scene["derivation"] = None if layout.get("page") == "shap" and old_page != "circuit" else derivation


def _nearest_page(layout: Document, look_at: Any) -> Document:
    """The scores and the timing stood beside every page, and one page held all the questions."""
    page, question = layout.get("page", "overview"), layout.get("analysis", "timing")
    if page != "overview" and look_at == "scores":
        return {"page": "shap"}
    if page != "overview" and look_at == "timing":
        return {"page": "speed", "experiment": "timing"}
    if page != "analysis":
        return {}
    if question == "timing":
        return {"page": "speed", "experiment": layout.get("experiment", "timing")}
    if question in ("reasons", "keep", "coalitions", "interactions"):
        return {"page": "shap", "shap_view": question}
    return {"page": "data", "data_view": question}


def _drop_stale_classes(document: Document) -> None:
    """Removing a class used to leave a table's true classes numbered for the old ones. Which went is not known."""
    n_classes = None
    for scene in scenes(document):
        if "model" in scene:
            n_classes = _class_count(scene["model"])
        distribution = scene.get("distribution")
        for table in (scene.get("table"), distribution.get("table") if isinstance(distribution, dict) else None):
            match table:
                case dict({"classes": [*ks]}) if n_classes and any(type(k) is int and k >= n_classes for k in ks):
                    table.pop("classes")


def _class_count(model: Any) -> int | None:
    """Of a network that could be edited."""
    match model:
        case {"layers": [*_, {"weights": [*rows]}]}:
            return max(2, len(rows))
    return None


def _from_third(document: Document) -> None:
    third_format.take_rows_out_of_models(scenes(document))


def lesson_in_model(model: Document, name: str) -> Document | None:
    """Version 0.2.0 wrote a network on real numbers with the two rows that its window showed, as a lesson had them."""
    match model:
        case {"real": {"entity": [*numbers]}}:
            switches = {"entity": [1] * len(numbers), "distribution": {"kind": "background"}}
            return {"lesson": 3, "model": model | {"name": name}, **switches}
    return None


_STEPS: dict[int, Callable[[Document], None]] = {1: first_format.migrate, 2: _from_second, 3: _from_third}
"""Each changes a document of that format into one of the next."""
FORMAT = len(_STEPS) + 1


def migrate(document: Document) -> None:
    for version in range(int(document["lesson"]), FORMAT):
        _STEPS[version](document)
    document["lesson"] = FORMAT
