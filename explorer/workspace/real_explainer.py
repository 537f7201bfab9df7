"""What `Explainer` gives for a network on real numbers."""

import os
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from explorer.errors import InputError, check_choice, counted, located
from explorer.model.model import Model
from explorer.model.players import Players
from explorer.model.real import RealNetwork, only_scores
from explorer.shap import sampling
from explorer.shap.explanation import Explanation
from explorer.shap.game import INDICES
from explorer.shap.methods import SAMPLING, effort_for
from explorer.shap.real import check_players, real_scores
from explorer.tables.table import entities_from


class _NoSuchQuestion(InputError, AttributeError):
    """So that `hasattr`, which notebooks call, answers no."""


class RealExplainer:
    """Scores against a `background`, in the game of the `shap` package's Independent masker."""

    def __init__(
        self,
        model: Model,
        *,
        class_index: int | None = None,
        background: Any = None,
        focus: Sequence[str] | None = None,
        groups: bool = True,
        method: str = "circuit",
        seconds: float | None = None,
        samples: int | None = None,
        seed: int | None = None,
        **others: Any,
    ) -> None:
        usual = {"route": "direct", "vtree": "right-linear"}
        if method not in ("circuit", SAMPLING):
            raise InputError(f"a network on real numbers is scored by the default method or by {SAMPLING!r}")
        effort = effort_for(method, seconds, samples, seed)
        self._effort = effort if method == SAMPLING else None
        for name, value in others.items():
            if value is not None and not (isinstance(value, str) and value == usual.get(name)):
                raise InputError(f"a network on real numbers is scored against a background, with no {name!r}")
        assert isinstance(model.classifier, RealNetwork)
        self.model, self.class_index = model, model.check_class(class_index)
        self._network = model.classifier.for_class(self.class_index)
        self.focus = None if focus is None else model.indices(focus)
        self._features = list(range(model.n_features)) if self.focus is None else self.focus
        if not self._features:
            raise InputError("the focus needs at least one feature")
        if self._effort is None:
            check_players(len(self._features))
        self.players = Players(tuple(model.feature_names[i] for i in self._features), ())
        self._background: np.ndarray | None = None
        self._distribution = "no background"
        if background is None:
            return
        with located("background"):
            name, self._background = self._rows(background)
        if not len(self._background):
            raise InputError("the background table is empty")
        self._distribution = f"background: {name} ({counted(len(self._background), 'row')})"

    def __repr__(self) -> str:
        return f"<Explainer of {self.model.name[:60]!r}: {counted(len(self.players), 'player')}, {self._distribution}>"

    def __call__(self, entities: Any, index: str = "shap") -> Explanation:
        """Shap scores, or Banzhaf values with index="banzhaf"."""
        if self._background is None:
            raise InputError("scores for real inputs need a table as --background (background= in Python)")
        _, rows = self._rows(entities)
        check_choice("index", index, INDICES)
        game, errors = (self._network, rows, self._background, self._features, index), None
        if self._effort is None:
            values, bases = real_scores(*game)
        else:
            found = sampling.real_scores(*game, self._effort)
            values, bases, errors = found.values, np.asarray(found.base), found.standard_errors
        return Explanation(
            values,
            bases,
            self.predict(rows),
            rows[:, self._features],
            self.players.names,
            distribution=self._distribution,
            index=index,
            class_name=self.model.explained_name(self.class_index),
            focused=self.focus is not None,
            standard_errors=errors,
        )

    def predict(self, entities: Any) -> np.ndarray:
        """1 where an entity has the class that is explained, else 0."""
        return self._network.predict(self._rows(entities)[1]).astype(np.int64)

    def __getattr__(self, name: str) -> NoReturn:
        """All of an Explainer's other questions are about a circuit."""
        if name.startswith("_"):
            raise AttributeError(name)
        raise _NoSuchQuestion(str(only_scores()))

    def _rows(self, source: Any) -> tuple[str, np.ndarray]:
        if isinstance(source, str | os.PathLike):
            from explorer.tables.reading import read_entities

            source = read_entities(source, self.model)
        if hasattr(source, "bits"):
            return source.name, entities_from(source.bits, self.model)
        return "given rows", entities_from(source, self.model)
