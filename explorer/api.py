"""The Python interface. It imports no Qt and starts no process."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError, ModelNote, check_choice, counted
from explorer.formats import formula_text, json_model, models
from explorer.model.arrays import from_arrays
from explorer.model.game import Game
from explorer.model.model import Model, check_model
from explorer.model.real import is_real, without_contrast
from explorer.pipeline import Pipeline
from explorer.questions.asking import Questions, Reason
from explorer.questions.comparison import compare
from explorer.questions.conversion import as_network
from explorer.runtime import paths
from explorer.shap.explanation import Explanation, explain
from explorer.shap.methods import METHODS, SAMPLING, WAY_OUT, Scorer, effort_for
from explorer.tables.source import TableFile
from explorer.training.recipe import train
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson
from explorer.workspace.real_explainer import RealExplainer
from explorer.workspace.results import Results

if TYPE_CHECKING:
    from explorer.export.inline import Diagram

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


def load(source: str | os.PathLike[str], *, assume_sign: bool = False, inputs: Any = None) -> Model:
    """A model from a file, from a lesson, or by an example's name.

    `inputs` is what a trained network was fed for off and on, such as (0, 1), or "real" for a table's own numbers.
    """
    if lesson_file.is_lesson(source):
        model = lesson_file.open_lesson(source, assume_sign).model
    else:
        model = models.load(source, assume_sign=assume_sign, inputs=inputs)
    _warn_of_notes(model)
    return without_contrast(model)


def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a network as a JSON model file, which `load`, the commands and the window open."""
    check_model(model, "save")
    if Path(path).suffix.lower() != ".json":
        raise InputError(f"{path}: a model is saved as JSON, so the name must end in .json")
    paths.write_text(Path(path), json_model.to_text(model))


def from_torch(module: Any, example: Any, inputs: Any = None) -> Model:
    """A model from a torch.nn.Module and an example batch. `inputs` is as for `load`."""
    from explorer.formats.trained import torch_module

    model = torch_module.read(module, example, inputs)
    _warn_of_notes(model)
    return model


def _warn_of_notes(model: Model) -> None:
    for note in model.notes:
        warnings.warn(f"{model.name}: {note}", ModelNote, stacklevel=3)


def from_formula(text: str) -> Model:
    """A model from a formula such as "a & ~b". Its features stand in the order in which they first appear."""
    return formula_text.model_of(text)


class Explainer(Questions):
    """Compile a model once, then ask it about any number of entities.

    The distribution is uniform unless one of `probabilities`, `marginals` and `background` is given. A table is an
    array, a DataFrame, a path or `model.entities`. Each one-hot group is one player, unless `groups` is False.
    `focus` names the features to score while the others are held at each entity's values; then compiling
    waits for the entities.

    `method="sampling"` compiles nothing, and gives estimates with standard errors: from `samples` samples for each
    entity (10,000 by default), or in `seconds` for all the entities of a call. A `seed` and a count fix the result.
    """

    def __new__(cls, model: Any = None, **options: Any) -> Any:
        """A network on real numbers has no circuit to compile, and so an explainer of its own."""
        if isinstance(model, Model) and is_real(model):
            return RealExplainer(model, **options)
        return super().__new__(cls)

    def __init__(
        self,
        model: Model,
        *,
        class_index: int | None = None,
        probabilities: Any = None,
        marginals: Any = None,
        background: Any = None,
        groups: bool = True,
        focus: Sequence[str] | None = None,
        method: str = "circuit",
        seconds: float | None = None,
        samples: int | None = None,
        seed: int | None = None,
        route: str = "direct",
        vtree: str | None = None,
        order: Sequence[str] | None = None,
    ) -> None:
        super().__init__(
            model,
            class_index=class_index,
            probabilities=probabilities,
            marginals=marginals,
            background=background,
            groups=groups,
            focus=focus,
            route=route,
            vtree=vtree,
            order=order,
        )
        check_choice("method", method, (*METHODS, SAMPLING))
        self.method = method
        self._effort = effort_for(method, seconds, samples, seed)
        if self.focus is None:
            self._scorer(self.pipeline)

    def _scorer(self, pipeline: Pipeline) -> Scorer:
        try:
            return replace(pipeline.prepare(self.method), effort=self._effort)
        except LimitError as error:
            if self.method == SAMPLING:
                raise
            raise LimitError(f"{error}. {WAY_OUT}") from error

    def __repr__(self) -> str:
        game = f"{counted(len(self.players), 'player')}, {self.distribution.name}, method {self.method!r}"
        return f"<Explainer of {self.model.name[:60]!r}: {game}>"

    def __call__(self, entities: Any, index: str = "shap") -> Explanation:
        """Shap scores, or Banzhaf values with index="banzhaf"."""
        bits = self._table(entities).bits
        if self.focus is None:
            found = explain(self._scorer(self.pipeline), bits, self._mixture, index)
        else:
            found = self._explain_in_focus(bits, index)
        class_name = self.model.explained_name(self.class_index)
        return replace(found, distribution=self.distribution.name, class_name=class_name)

    def _explain_in_focus(self, bits: np.ndarray, index: str) -> Explanation:
        values, bases = np.empty((len(bits), len(self.players))), np.empty(len(bits))
        errors = np.empty_like(values) if self.method == SAMPLING else None
        for rows, pipeline, free in self._games(bits):
            part = explain(self._scorer(pipeline).for_share(len(rows) / len(bits)), free, self._mixture, index)
            values[rows], bases[rows] = part.values, part.base_values
            if errors is not None:
                errors[rows] = part.standard_errors
        labels = self.pipeline.classifier.predict(bits).astype(np.int64)
        data = self.players.values(bits[:, self.focus])
        return Explanation(
            values,
            bases,
            labels,
            data,
            self.players.names,
            index=index,
            focused=True,
            standard_errors=errors,
            categories=self.players.category_names,
        )

    def interactions(self, entities: Any) -> np.ndarray:
        """A matrix per entity, in the `shap` package's convention: row i sums to player i's score."""
        bits, n = self._table(entities).bits, len(self.players)
        budget.reserve(16 * len(bits) * n * n, "the interaction values")
        result = np.empty((len(bits), n, n))
        for rows, pipeline, free in self._games(bits):
            result[rows] = pipeline.prepare().interactions(free, self._mixture)
        return result

    def diagram(self, view: str = "sdd", entity: Any = None) -> "Diagram":
        """A picture that a notebook shows inline: network, vtree, sdd, circuit, map or scores.

        With an entity, it marks that entity's way. The scores and a focus need one.
        """
        from explorer.export import inline

        check_choice("view", view, inline.VIEWS)
        bits = None if entity is None else self._table(entity).bits
        if bits is None and (view == "scores" or self.focus):
            raise InputError("this picture is about one entity, so give one as well")
        if bits is not None and len(bits) != 1:
            raise InputError(f"a picture shows one entity, not {len(bits):,}")
        if view == "scores":
            found = self(bits)
            return inline.of_scores(found, self.players.describe(found.data[0]), self.model.grid)
        results = Results(self._lesson(None if bits is None else bits[0]))
        results.borrow(self.pipeline)
        return inline.of_stage(results, view)

    def _lesson(self, entity: np.ndarray | None) -> Lesson:
        """What the window would show for this explainer."""
        return replace(
            Lesson.of(self.model, entity),
            game=Game(
                class_index=self.class_index,
                distribution=self._whole_distribution.widened(self.focus or (), self.model),
                groups=bool(self.pipeline.players.groups),
                focus=tuple(self.focus or ()),
            ),
            options=self.pipeline.options,
            hidden=entity is None,
        )


def explain_classes(model: Model, entities: Any, index: str = "shap", **options: Any) -> list[Explanation]:
    """An explanation for each class, in order. The options are those of `Explainer`."""
    check_model(model, "explain_classes")
    if "class_index" in options:
        raise InputError("explain_classes goes through every class; for one class_index, use Explainer")
    if model.n_classes == 2:
        found = Explainer(model, **options)(entities, index)
        opposite = replace(found, values=0 - found.values, base_values=1 - found.base_values, labels=1 - found.labels)
        explanations = [opposite, found]
    else:
        explanations = []
        for k in range(model.n_classes):
            with budget.part(k / model.n_classes, (k + 1) / model.n_classes):
                explanations.append(Explainer(model, class_index=k, **options)(entities, index))
    return [replace(found, class_name=model.class_name(k)) for k, found in enumerate(explanations)]
