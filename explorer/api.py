"""The Python interface. It imports no Qt and starts no process."""

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError, ModelNote, check_choice, counted, located
from explorer.formats import formula_text, models
from explorer.logic.options import Options
from explorer.model.arrays import from_arrays
from explorer.model.distribution import Distribution, Kind
from explorer.model.entities import EntityTable, distinct
from explorer.model.model import Model
from explorer.model.real import is_real, without_contrast
from explorer.pipeline import Pipeline
from explorer.questions.asking import Questions, Reason
from explorer.questions.comparison import compare
from explorer.questions.conversion import as_network
from explorer.shap.explanation import Explanation, explain
from explorer.shap.methods import SAMPLING, WAY_OUT, Scorer
from explorer.shap.sampling import Effort
from explorer.tables import notes
from explorer.tables.source import TableFile
from explorer.tables.table import entities_from, given_entities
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
    "train",
]


def load(source: str | os.PathLike[str], *, assume_sign: bool = False, inputs: Any = None) -> Model:
    """A model from a file, from a lesson, or by an example's name.

    `inputs` is what a trained network was fed for off and on, such as (0, 1), or "real" for a table's own numbers.
    """
    model = lesson_file.open_lesson(source, assume_sign).model if lesson_file.is_lesson(source) else None
    model = model or models.load(source, assume_sign=assume_sign, inputs=inputs)
    for note in model.notes:
        warnings.warn(f"{model.name}: {note}", ModelNote, stacklevel=2)
    return without_contrast(model)


def from_torch(module: Any, example: Any, inputs: Any = None) -> Model:
    """A model from a torch.nn.Module and an example batch. `inputs` is as for `load`."""
    from explorer.formats.trained import torch_module

    model = torch_module.read(module, example, inputs)
    for note in model.notes:
        warnings.warn(f"{model.name}: {note}", ModelNote, stacklevel=2)
    return model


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
        return RealExplainer(model, **options) if isinstance(model, Model) and is_real(model) else super().__new__(cls)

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
        if not isinstance(model, Model):
            raise InputError("Explainer takes a model, such as one from explorer.load() or explorer.from_arrays()")
        self.model, self.method = model, method
        if method != SAMPLING and (seconds, samples, seed) != (None, None, None):
            raise InputError(f"seconds, samples and seed are for the method {SAMPLING!r}, not for {method!r}")
        self._effort = Effort(seconds, samples, 0 if seed is None else seed)
        self.class_index = model.check_class(class_index)
        self.pipeline = Pipeline.of(model, class_index, Options.named(model, route, vtree, order), groups)
        self.distribution = choose_distribution(model, probabilities, marginals, background)
        self._whole_distribution = self.distribution
        self.focus = None if focus is None else model.indices([focus] if isinstance(focus, str) else focus)
        self.players = self.pipeline.players
        if self.focus is not None:
            if not self.focus:
                raise InputError("the focus needs at least one feature")
            self.distribution = self.distribution.restricted(self.focus, model.n_features)
            self.players = self.players.restricted(self.focus)
        self._mixture = self.distribution.mixture(self.players)
        if self.focus is None:
            self._scorer(self.pipeline)

    def _scorer(self, pipeline: Pipeline) -> Scorer:
        try:
            return replace(pipeline.prepare(self.method), effort=self._effort)
        except LimitError as error:
            raise LimitError(f"{error}. {WAY_OUT}") from error

    def __repr__(self) -> str:
        game = f"{counted(len(self.players), 'player')}, {self.distribution.name}, method {self.method!r}"
        return f"<Explainer of {self.model.name[:60]!r}: {game}>"

    def __call__(self, entities: Any, index: str = "shap") -> Explanation:
        """Shap scores, or Banzhaf values with index="banzhaf"."""
        bits = self._bits(entities)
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
        bits, n = self._bits(entities), len(self.players)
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
        bits = None if entity is None else self._bits(entity)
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
        distribution = self._whole_distribution
        if self.focus and 0 < len(distribution.probabilities) < self.model.n_features:
            chosen = dict(zip(self.focus, distribution.probabilities, strict=True))
            distribution = Distribution.of_probabilities([chosen.get(i, 0.5) for i in range(self.model.n_features)])
        return replace(
            Lesson.of(self.model, entity),
            class_index=self.class_index,
            distribution=distribution,
            groups=bool(self.pipeline.players.groups),
            focus=tuple(self.focus or ()),
            options=self.pipeline.options,
            hidden=entity is None,
        )

    def predict(self, entities: Any) -> np.ndarray:
        """1 where an entity has the class that is explained, else 0."""
        return self.pipeline.classifier.predict(entity_table(entities, self.model).bits).astype(np.int64)

    @property
    def ignored_features(self) -> list[str]:
        """The features that change no entity's label."""
        used = set(self.pipeline.sdd.used_features())
        return [name for i, name in enumerate(self.model.feature_names) if i not in used]

    def _bits(self, entities: Any) -> np.ndarray:
        return self._table(entities).bits

    def _table(self, source: Any) -> EntityTable:
        table = entity_table(source, self.model)
        self.pipeline.players.check(table.bits)
        return table

    def _games(self, bits: np.ndarray) -> Iterator[tuple[np.ndarray, Pipeline, np.ndarray]]:
        """Rows, their pipeline and their free features. Entities that hold the same values share a focused game."""
        if self.focus is None:
            yield np.arange(len(bits)), self.pipeline, bits
            return
        held = bits.copy()
        held[:, self.focus] = 0
        contexts, places = distinct(held)
        by_context = np.split(np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))[:-1])
        for k, (context, rows) in enumerate(zip(contexts, by_context, strict=False)):
            budget.tick("Compiling each focused game", k / len(contexts))
            yield rows, self.pipeline.focused(self.focus, context), bits[rows][:, self.focus]


def explain_classes(model: Model, entities: Any, index: str = "shap", **options: Any) -> list[Explanation]:
    """An explanation for each class, in order. The options are those of `Explainer`."""
    explanations = []
    for k in range(model.n_classes):
        with budget.part(k / model.n_classes, (k + 1) / model.n_classes):
            found = Explainer(model, class_index=k, **options)(entities, index)
        explanations.append(replace(found, class_name=model.class_name(k)))
    return explanations


def entity_table(source: Any, model: Model) -> EntityTable:
    """From a table's path, an array, a DataFrame or an EntityTable."""
    if isinstance(source, str | os.PathLike):
        from explorer.tables.reading import read_entities

        return notes.heard(read_entities(source, model))
    if isinstance(source, EntityTable):
        return replace(source, bits=entities_from(source.bits, model))
    return notes.heard(given_entities(source, model))


def choose_distribution(model: Model, probabilities: Any, marginals: Any, background: Any) -> Distribution:
    tables: dict[Kind, Any] = {"marginals": marginals, "background": background}
    if sum(given is not None for given in (probabilities, marginals, background)) > 1:
        raise InputError("give one of probabilities, marginals and background, not several")
    for kind, source in tables.items():
        if source is not None:
            with located(kind):
                return Distribution(kind, table=entity_table(source, model))
    if probabilities is None:
        return Distribution.of_weights(model.weights)
    return Distribution.of_probabilities(_in_order(probabilities, model))


def _in_order(probabilities: Any, model: Model) -> list[Any]:
    """A dict or a labelled Series goes by name."""
    named = dict(probabilities.items()) if hasattr(probabilities, "items") else {}
    if named and list(named) != list(range(len(named))):
        if set(named) != set(model.feature_names):
            odd = min(set(named) ^ set(model.feature_names), key=str)
            raise InputError(f"the probabilities must name every feature and no more, which fails at {odd!r}")
        return [named[name] for name in model.feature_names]
    if not named and (isinstance(probabilities, str) or not np.iterable(probabilities)):
        raise InputError("the probabilities must be a list, with a number for each feature")
    return list(named.values() or probabilities)
