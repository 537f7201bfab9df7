"""Scores for a batch of entities, with all that is needed to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.entities import distinct
from explorer.model.game import played_for
from explorer.model.score import ClassScore
from explorer.shap import shap_package
from explorer.shap.given import Given
from explorer.shap.methods import Scorer
from explorer.words import elided

_OF_SHAP = ("abs", "mean", "max", "min", "sum", "argsort", "sample", "cohorts", "percentile", "display_data")
"""What the shap package's explanations can do, and ours leave to it."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The scores of some entities, as an `Explainer` gives them. The shap package's plots take `to_shap()`.

    `found[0]` is one entity's, and `found[:10]` or `found[mask]` some entities'. A player's name or several indices,
    as in `found[:, "age"]`, slice `to_shap()`. `np.asarray(found)` is `values`.
    """

    values: np.ndarray
    """A row per entity, a column per player. For Shap, a row and its base value add up to one of `outputs`.

    If pictures were given and each pixel is a player, it has their shape, and so have `data` and `standard_errors`.
    """
    base_values: np.ndarray
    """For each entity: the expected output when none of its players is known."""
    labels: np.ndarray
    """1 where an entity has the class that is explained, else 0."""
    data: np.ndarray
    """Each player's value: a feature's 0 or 1, a one-hot group's category counted from 0, or a region's mean."""
    feature_names: list[str]
    """The players' names."""
    distribution: str = ""
    """Where the absent players' values come from, in words."""
    index: str = "shap"
    """Which scores these are: "shap" or "banzhaf"."""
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
    """Each entity's class score, if that is what is explained."""
    samples: np.ndarray | None = None
    """For each entity, how many samples its estimates had. None if the values are exact."""
    given: Given = field(default_factory=Given)
    """The caller's own index, raw values or pictures, for `to_frame` and `to_shap`."""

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
        names = ("values", "base_values", "labels", "data", "standard_errors", "classes", "class_scores", "samples")
        return [name for name in names if getattr(self, name) is not None]

    @property
    def model_output(self) -> str:
        """What is explained: "label" or "score"."""
        return "label" if self.class_scores is None else "score"

    @property
    def outputs(self) -> np.ndarray:
        """What is explained, for each entity: its label, or the class's score."""
        return self.labels if self.class_scores is None else self.class_scores

    @property
    def estimated(self) -> bool:
        """Whether the values come from sampling. Otherwise they are exact."""
        return self.standard_errors is not None

    @property
    def shape(self) -> tuple[int, ...]:
        """That of `values`."""
        return self.values.shape

    @property
    def is_single(self) -> bool:
        """Whether this is one entity's, taken out by its number, so that its arrays have no axis for entities."""
        return np.ndim(self.base_values) == 0

    def of_given(self, given: Given) -> "Explanation":
        """In the caller's own terms."""
        if not (pictures := given.pictures) or not pictures.every_pixel_plays:
            return replace(self, given=given)
        names = [name for name in ("values", "data", "standard_errors") if name in self._arrays]
        shaped: Any = {name: getattr(self, name)[:, pictures.players] for name in names}
        return replace(self, given=given, **shaped)

    def _by_player(self, array: np.ndarray) -> np.ndarray:
        """`values`, `data` or `standard_errors` with a row per entity and a column per player, whatever their shape."""
        table, pictures = array.reshape(-1, len(self.feature_names)), self.given.pictures
        return table[:, np.argsort(pictures.players.ravel())] if pictures and pictures.every_pixel_plays else table

    @property
    def why_zero(self) -> str:
        """Why a focus has scores that are all 0; empty if it has none such."""
        if not self.focused:
            return ""
        all_zero = (np.abs(self._by_player(self.values)) < 1e-15).all(axis=1)
        flat = all_zero & (np.abs(self.base_values - self.outputs) < 1e-12)
        if not flat.any():
            return ""
        whose = "Every score is 0" if flat.all() else f"Every score is 0 for {flat.sum():,} of the entities"
        tried = "that were sampled" if self.estimated else "that the distribution gives them"
        return (
            f"{whose}: while the other features are held, those in focus don't change the {self.model_output}, "
            f"at any values {tried}. Try other features, or more."
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, str):
            rows = (rows,) if self.is_single else (slice(None), rows)
        if isinstance(rows, tuple):
            return self.to_shap()[self._shap_key(rows)]
        if self.is_single:
            raise IndexError("this is one entity's explanation already; for a player's score use .values or its name")
        rows = np.asarray(rows) if hasattr(rows, "iloc") else rows
        return replace(self, given=self.given[rows], **{name: getattr(self, name)[rows] for name in self._arrays})

    def _shap_key(self, key: tuple[Any, ...]) -> tuple[Any, ...]:
        """With each player's name, or its column's, as the player's place."""
        places = {name: k for k, name in enumerate(self.feature_names)}
        places = {column: places[name] for name, column in self.given.columns.items()} | places

        def place(part: Any) -> Any:
            if isinstance(part, list):
                return [place(each) for each in part]
            if isinstance(part, str) and (part not in places or self.given.pictures):
                raise InputError(f"no player is named {part!r}" if part not in places else "a pixel goes by its place")
            return places[part] if isinstance(part, str) else part

        axis = 0 if self.is_single else 1
        return tuple(place(part) if k == axis else part for k, part in enumerate(key))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            hint = f"; the shap package's has, so write .to_shap().{name}" if name in _OF_SHAP else ""
            raise AttributeError(f"an Explanation has no attribute {name!r}{hint}")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        rows = self._by_player(self.values)
        sizes = f"{counted(len(rows), 'entity', 'entities')} × {counted(len(self.feature_names), 'player')}"
        if len(rows) != 1:
            return f"<Explanation: {sizes} · {self.title}>"
        largest = np.argsort(-np.abs(rows[0]), kind="stable")[:3]
        scores = ", ".join(f"{elided(self.feature_names[i], 30)} {rows[0, i]:+.3f}" for i in largest)
        return f"<Explanation: {sizes} · {self.title} · largest: {scores}>"

    @property
    def title(self) -> str:
        """Which scores these are, in one line: the index, the distribution, the focus and the class."""
        parts = [self.index.capitalize(), self.distribution]
        if self.estimated:
            parts.insert(1, f"estimated by sampling{self._how_many_samples}")
        if self.focused:
            parts.append(f"focus on {len(self.feature_names)}, the other features held")
        if explained := played_for(self.class_name, self.model_output):
            parts.append(explained)
        return " · ".join(parts)

    @property
    def _how_many_samples(self) -> str:
        if self.samples is None or not np.size(self.samples):
            return ""
        least, most = int(self.samples.min()), int(self.samples.max())
        span = f"{least:,} to " * (least < most) + counted(most, "sample")
        return f" ({span}{' each' * (np.size(self.samples) > 1)})"

    def to_frame(self) -> Any:
        """The scores as a pandas DataFrame, with a row per entity and a column per player.

        If the entities were a pandas DataFrame, it has their index.
        """
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_frame() needs pandas: pip install pandas") from error
        return pandas.DataFrame(self._by_player(self.values), index=self.given.index, columns=self.feature_names)

    def to_shap(self) -> Any:
        """As a `shap.Explanation`, for that package's plots.

        `display_data` has the categories' names. Where the entities had raw columns, a player that stands for a whole
        column has that column's name and values, so a waterfall says "24 = age".

        If the entities were pictures, it has pictures by row, column and channel, for `shap.plots.image`. A region's
        pixels share its score equally, and those that a focus holds have 0.
        """
        return shap_package.explanation(self._shap_fields(), self.is_single)

    def _shap_fields(self) -> shap_package.Fields:
        arrays = {"values": self.values, "error_std": self.standard_errors}
        scores = {key: self._by_player(array) for key, array in arrays.items() if array is not None}
        if pictures := self.given.pictures:
            scores = {key: shap_package.as_pictures(table, pictures) for key, table in scores.items()}
            entities = {"data": shap_package.drawable(pictures.pixels)}
        else:
            entities = shap_package.columns(self._by_player(self.data), self.feature_names, self.categories, self.given)
        return {"base_values": np.atleast_1d(self.base_values), **scores, **entities}


def explain(scorer: Scorer, entities: np.ndarray, mixture: Mixture, index: str = "shap") -> Explanation:
    """Score in batches, so that memory grows only by the result, and each distinct entity of a batch once."""
    players, total = scorer.players, len(entities)
    players.check(entities)
    budget.reserve(total * (len(players) + 1) * (17 if scorer.estimates else 9), f"the scores of {total:,} entities")
    values, bases = np.empty((total, len(players))), np.empty(total)
    errors = np.empty_like(values) if scorer.estimates else None
    samples = np.empty(total, dtype=np.int64) if scorer.estimates else None
    step = max(1, 2**19 // mixture.rows.size)
    for start in range(0, total, batch := max(step, 2**16)):
        rows, places = distinct(entities[start : start + batch])
        parts = []
        for at in range(0, len(rows), step):
            begin, end = (start + len(places) * min(k / len(rows), 1) for k in (at, at + step))
            with budget.part(begin / total, end / total):
                parts.append(scorer.for_share((end - begin) / total).score(rows[at : at + step], mixture, index))
        np.vstack([part.values for part in parts]).take(places, axis=0, out=values[start : start + batch], mode="clip")
        if errors is not None and samples is not None:
            samples[start : start + batch] = np.concatenate([np.asarray(part.samples) for part in parts])[places]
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
        samples=samples,
        categories=players.category_names,
        class_scores=class_scores,
    )


def outputs_of(explained: Classifier | ClassScore, entities: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The labels, and the class's scores if they are what is explained."""
    if isinstance(explained, ClassScore):
        return explained.labels(entities).astype(np.int64), explained.predict(entities)
    return explained.predict(entities).astype(np.int64), None
