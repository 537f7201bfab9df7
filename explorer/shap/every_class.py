"""The scores of every class."""

from typing import Any

import numpy as np

from explorer.errors import InputError
from explorer.shap import shap_package
from explorer.shap.explanation import Explanation


class ClassExplanations(list[Explanation]):
    """A list with an `Explanation` for each class, which is also one explanation with a class axis.

    `found[2]` and `found["setosa"]` are one class's. In `values`, `base_values` and `to_shap()` the classes are the
    last axis, as they are in the shap package. Several indices, as in `found[0, :, "setosa"]`, slice `to_shap()`.
    """

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return self.to_shap()[key]
        return super().__getitem__(self._place(key) if isinstance(key, str) else key)

    def _place(self, name: str) -> int:
        if name not in self.class_names:
            raise InputError(f"there is no class {name!r}; the classes are {', '.join(self.class_names)}")
        return self.class_names.index(name)

    @property
    def class_names(self) -> list[str]:
        """In the order of the list, and of the class axis."""
        return [each.class_name for each in self]

    @property
    def feature_names(self) -> list[str]:
        """The players' names."""
        return self[0].feature_names

    @property
    def values(self) -> np.ndarray:
        """The scores by entity, player and class. Pictures have their own axes in the place of the players'."""
        return np.stack([each.values for each in self], axis=-1)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of `values`."""
        return (*self[0].shape, len(self))

    @property
    def base_values(self) -> np.ndarray:
        """By entity and class."""
        return np.stack([each.base_values for each in self], axis=-1)

    def to_frame(self) -> Any:
        """The scores as a pandas DataFrame, with a row per entity and a column per class and player."""
        frames = [each.to_frame() for each in self]
        import pandas

        return pandas.concat(frames, axis=1, keys=self.class_names, names=["class", "player"])

    def to_shap(self) -> Any:
        """As one `shap.Explanation` whose last axis is the classes. Otherwise it is like `Explanation.to_shap`."""
        fields = [each._shap_fields() for each in self]
        by_class = [key for key in shap_package.BY_CLASS if key in fields[0]]
        stacked = {key: np.stack([each[key] for each in fields], axis=-1) for key in by_class}
        return shap_package.explanation(fields[0] | stacked | {"output_names": self.class_names}, self[0].is_single)
