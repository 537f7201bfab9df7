"""The Python interface. It imports no Qt and starts no process."""

import os
import warnings
import weakref
from collections.abc import Sequence
from copy import copy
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
from explorer.shap.every_class import ClassExplanations
from explorer.shap.explanation import Explanation
from explorer.tables.source import TableFile
from explorer.training.recipe import train
from explorer.workspace import lesson_file

__all__ = [
    "ClassExplanations",
    "Explainer",
    "Explanation",
    "Model",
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

    Args:
        source: A path, or a name such as "paper" or "housing".
        assume_sign: Read a file of weights alone as sign weights and sign activations.
        inputs: What a trained network was fed for off and on, such as (0, 1), or "real" for a table's own numbers.
        grid: The rows and columns of the picture, for a model that doesn't say.
        names: The names of its inputs, in order, such as a DataFrame's columns.
        classes: The names of its classes.
    """
    if lesson_file.is_lesson(source):
        model = lesson_file.open_lesson(source, assume_sign).model
    else:
        model = models.load(source, assume_sign=assume_sign, inputs=inputs)
    _warn_of_notes(model)
    return _named(model.on_grid(grid), names, classes)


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


def explain_classes(model: Model, entities: Any, index: str = "shap", **options: Any) -> ClassExplanations:
    """The scores of every class: a list of explanations, whose `to_shap()` has the classes as its last axis.

    The options are those of `Explainer`. Another call with the same model and options compiles nothing.
    """
    check_model(model, "explain_classes")
    if "class_index" in options:
        raise InputError("explain_classes goes through every class; for one class_index, use Explainer")
    return _kept_explainer(model, options).explain_classes(entities, index)


class _Uncompiled(Explainer):
    """It has read and checked its options, and compiles only when it is asked for scores."""

    def compile(self) -> None:
        pass


_KEPT: dict[int, tuple[object, Explainer]] = {}
"""By the id of each model that is alive: its last explainer, with all that this follows from."""


def _kept_explainer(model: Model, options: dict[str, Any]) -> Explainer:
    """The options are read anew and compared by value, so a table that has changed since is noticed."""
    asked, limits = _Uncompiled(model, **options), budget.current()
    basis = asked.game, asked.options, asked.method, asked.effort, limits.seconds, limits.total_seconds, limits.memory
    if id(model) not in _KEPT or _KEPT[id(model)][0] != basis:
        explainer = Explainer.of(copy(model), *basis[:4])  # with a copy, so as not to keep the model alive
        explainer.compile()
        if id(model) not in _KEPT:
            weakref.finalize(model, _KEPT.pop, id(model), None)
        _KEPT[id(model)] = basis, explainer
    return _KEPT[id(model)][1]
