"""Scores for a batch of entities, with all that is needed to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import counted
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.entities import distinct
from explorer.model.game import played_for
from explorer.model.score import ClassScore
from explorer.shap.methods import Scorer
from explorer.words import elided


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    values: np.ndarray
    """A row per entity, a column per player. For Shap, a row and its base value add up to one of `outputs`."""
    base_values: np.ndarray
    labels: np.ndarray
    data: np.ndarray
    """Each player's value: a feature's 0 or 1, a one-hot group's category counted from 0, or a region's mean."""
    feature_names: list[str]
    distribution: str = ""
    index: str = "shap"
    class_name: str = ""
    """What label 1 means, where that is not simply the second of two classes."""
    focused: bool = False
    """Whether the features that aren't listed were held at each entity's values."""
    standard_errors: np.ndarray | None = None
    """One for each value, if the values are estimates. Then the base values may be too."""
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each player that is a group, what the numbers in `data` stand for."""
    classes: np.ndarray | None = None
    """The class that is explained, for each entity."""
    class_scores: np.ndarray | None = None
    """Each entity's, if that is what is explained."""

    @classmethod
    def joined(cls, parts: Sequence[tuple[np.ndarray, "Explanation"]]) -> "Explanation":
        """From some entities' numbers with their explanation, and so on for all."""
        order, first = np.argsort(np.concatenate([rows for rows, _ in parts])), parts[0][1]
        arrays: Any = {
            name: np.concatenate([getattr(part, name) for _, part in parts])[order] for name in first._arrays
        }
        return replace(first, **arrays)

    @property
    def _arrays(self) -> list[str]:
        """The fields that have an entry for each entity."""
        names = ("values", "base_values", "labels", "data", "standard_errors", "classes", "class_scores")
        return [name for name in names if getattr(self, name) is not None]

    @property
    def model_output(self) -> str:
        return "label" if self.class_scores is None else "score"

    @property
    def outputs(self) -> np.ndarray:
        """What is explained, for each entity: its label, or the class's score."""
        return self.labels if self.class_scores is None else self.class_scores

    @property
    def estimated(self) -> bool:
        return self.standard_errors is not None

    @property
    def why_zero(self) -> str:
        """Why a focus has scores that are all 0; empty if it has none such."""
        flat = (np.abs(self.values) < 1e-15).all(axis=-1) & (np.abs(self.base_values - self.outputs) < 1e-12)
        if not self.focused or not flat.any():
            return ""
        whose = "Every score is 0" if flat.all() else f"Every score is 0 for {flat.sum():,} of the entities"
        tried = "that were sampled" if self.estimated else "that the distribution gives them"
        return (
            f"{whose}: while the other features are held, those in focus don't change the {self.model_output}, "
            f"at any values {tried}. Try other features, or more."
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Explanation":
        if isinstance(rows, tuple | str) or self.values.ndim == 1:
            raise IndexError("an Explanation is indexed by entity; for one player's scores use .values or .to_frame()")
        return replace(self, **{name: getattr(self, name)[rows] for name in self._arrays})

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        rows = np.atleast_2d(self.values)
        sizes = f"{counted(len(rows), 'entity', 'entities')} × {counted(len(self.feature_names), 'player')}"
        if len(rows) != 1:
            return f"<Explanation: {sizes} · {self.title}>"
        largest = np.argsort(-np.abs(rows[0]), kind="stable")[:3]
        scores = ", ".join(f"{elided(self.feature_names[i], 30)} {rows[0, i]:+.3f}" for i in largest)
        return f"<Explanation: {sizes} · {self.title} · largest: {scores}>"

    @property
    def title(self) -> str:
        parts = [self.index.capitalize(), self.distribution]
        if self.estimated:
            parts.insert(1, "estimated by sampling")
        if self.focused:
            parts.append(f"focus on {len(self.feature_names)}, the other features held")
        if explained := played_for(self.class_name, self.model_output):
            parts.append(explained)
        return " · ".join(parts)

    def to_frame(self) -> Any:
        """The scores as a pandas DataFrame, with a row per entity and a column per player."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_frame() needs pandas: pip install pandas") from error
        return pandas.DataFrame(np.atleast_2d(self.values), columns=self.feature_names)

    def to_shap(self) -> Any:
        """As a `shap.Explanation`, for that package's plots."""
        try:
            import shap
        except ImportError as error:
            raise ImportError("to_shap() needs the shap package: pip install shap") from error
        return shap.Explanation(
            self.values, self.base_values, self.data, feature_names=self.feature_names, error_std=self.standard_errors
        )


def explain(scorer: Scorer, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Explanation:
    """Score in batches, so that memory grows only by the result, and each distinct entity of a batch once."""
    players, total = scorer.players, len(entities)
    players.check(entities)
    budget.reserve(total * (len(players) + 1) * (17 if scorer.estimates else 9), f"the scores of {total:,} entities")
    values, bases = np.empty((total, len(players))), np.empty(total)
    errors = np.empty_like(values) if scorer.estimates else None
    step = max(1, 2**19 // mixture.rows.size)
    for start in range(0, total, batch := max(step, 2**16)):
        rows, places = distinct(entities[start : start + batch])
        parts = []
        for at in range(0, len(rows), step):
            begin, end = (start + len(places) * min(k / len(rows), 1) for k in (at, at + step))
            with budget.part(begin / total, end / total):
                parts.append(scorer.for_share((end - begin) / total).score(rows[at : at + step], mixture, index))
        np.vstack([part.values for part in parts]).take(places, axis=0, out=values[start : start + batch], mode="clip")
        if errors is not None:
            errors[start : start + batch] = np.vstack([np.asarray(part.standard_errors) for part in parts])[places]
        bases[start : start + batch] = np.concatenate([np.full(len(part.values), part.base) for part in parts])[places]
    labels, class_scores = outputs_of(scorer.classifier, entities)
    return Explanation(
        values,
        bases,
        labels,
        players.values(entities),
        players.names,
        index=index,
        standard_errors=errors,
        categories=players.category_names,
        class_scores=class_scores,
    )


def outputs_of(explained: Classifier | ClassScore, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The labels, and the class's scores if they are what is explained."""
    if isinstance(explained, ClassScore):
        return explained.labels(entities).astype(np.int64), explained.predict(entities)
    return explained.predict(entities).astype(np.int64), None
