"""The Python interface. It imports no Qt and starts no process."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer import budget
from explorer.errors import InputError, ModelNote
from explorer.explainer import Explainer
from explorer.formats import formula_text, json_model, models
from explorer.model.arrays import from_arrays
from explorer.model.model import Model, check_model
from explorer.questions.comparison import compare
from explorer.questions.conversion import as_network
from explorer.questions.reasons import Reason
from explorer.runtime import paths
from explorer.shap.explanation import Explanation
from explorer.tables.source import TableFile
from explorer.training.recipe import train
from explorer.workspace import lesson_file

__all__ = [
    "Explainer",
    "Explanation",
    "Reason",
    "TableFile",
    "as_network",
    "compare",
    "explain_classes",
    "from_arrays",
    "from_formula",
    "from_torch",
    "load",
    "save",
    "train",
]


def load(
    source: str | os.PathLike[str],
    *,
    assume_sign: bool = False,
    inputs: Any = None,
    grid: tuple[int, int] | None = None,
    names: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
) -> Model:
    """A model from a file, from a lesson, or by an example's name.

    `inputs` is what a trained network was fed for off and on, such as (0, 1), or "real" for a table's own numbers.
    `grid` is the rows and columns of the picture, for a model that doesn't say.
    `names` are the names of its inputs, in order, such as a DataFrame's columns. `classes` are those of its classes.
    """
    if lesson_file.is_lesson(source):
        model = lesson_file.open_lesson(source, assume_sign).model
    else:
        model = models.load(source, assume_sign=assume_sign, inputs=inputs)
    _warn_of_notes(model)
    return _named(model.whole.on_grid(grid), names, classes)


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a network as a JSON model file, which `load`, the commands and the window open."""
    check_model(model, "save")
    if Path(path).suffix.lower() != ".json":
        raise InputError(f"{path}: a model is saved as JSON, so the name must end in .json")
    paths.write_text(Path(path), json_model.to_text(model))


def from_torch(
    module: Any,
    example: Any,
    inputs: Any = None,
    *,
    names: Sequence[str] | None = None,
    classes: Sequence[str] | None = None,
) -> Model:
    """A model from a torch.nn.Module and an example batch. `inputs`, `names` and `classes` are as for `load`."""
    from explorer.formats.trained import torch_module

    model = torch_module.read(module, example, inputs)
    _warn_of_notes(model)
    return _named(model, names, classes)


def _named(model: Model, names: Sequence[str] | None, classes: Sequence[str] | None) -> Model:
    if isinstance(names, str) or isinstance(classes, str):
        raise InputError("names and classes each take a list of names")
    if names is not None:
        model = model.renamed([str(name) for name in names])
    return model if classes is None else replace(model, classes=tuple(map(str, classes)))


def _warn_of_notes(model: Model) -> None:
    for note in model.notes:
        warnings.warn(f"{model.name}: {note}", ModelNote, stacklevel=3)


def from_formula(text: str) -> Model:
    """A model from a formula such as "a & ~b". Its features stand in the order in which they first appear."""
    return formula_text.model_of(text)


def explain_classes(model: Model, entities: Any, index: str = "shap", **options: Any) -> list[Explanation]:
    """An explanation for each class, in order. The options are those of `Explainer`."""
    check_model(model, "explain_classes")
    if "class_index" in options:
        raise InputError("explain_classes goes through every class; for one class_index, use Explainer")
    if model.n_classes == 2 and options.get("model_output", "label") == "label":
        found = Explainer(model, **options)(entities, index)
        opposite = replace(found, values=0 - found.values, base_values=1 - found.base_values, labels=1 - found.labels)
        explanations = [opposite, found]
    else:
        explanations = []
        for k in range(model.n_classes):
            with budget.part(k / model.n_classes, (k + 1) / model.n_classes):
                explanations.append(Explainer(model, class_index=k, **options)(entities, index))
    return [replace(found, class_name=model.class_name(k)) for k, found in enumerate(explanations)]
