"""Entities that a caller gives as pictures, and scores that go back in the same shape."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.model import Model
from explorer.model.regions import pixels


@dataclass(frozen=True, eq=False)
class PictureLayout:
    features: np.ndarray
    """Each pixel's place in the model's row, in the shape of one of the caller's pictures."""
    channels_first: bool = False

    @classmethod
    def of(cls, shape: tuple[int, ...], model: Model) -> Self | None:
        """For an array of one picture or several. None if it is a row or a table of rows."""
        if len(shape) < 2 or (len(shape) == 2 and shape[1] == model.n_features):
            return None
        numbers = pixels(model)
        if numbers is None:
            return cls._as_they_come(shape, model) if len(shape) > 2 else None
        layouts = [cls(np.moveaxis(numbers, 0, 2)), cls(numbers, channels_first=True)]
        layouts.sort(key=lambda layout: not layout._is_in_order)  # if both fit, the model's own order is meant
        if len(numbers) == 1:
            layouts.insert(0, cls(numbers[0]))
        for of_one in (shape[1:], shape):
            for layout in layouts:
                if layout.features.shape == of_one:
                    return layout
        if len(shape) == 2:
            return None
        fitting = " or ".join(str(layout.features.shape) for layout in layouts)
        raise InputError(f"the model's pictures have the shape {fitting}, which an array of shape {shape} doesn't hold")

    @classmethod
    def _as_they_come(cls, shape: tuple[int, ...], model: Model) -> Self:
        """The model doesn't know its picture's shape, so the pixels are its inputs in order."""
        n_inputs = len({feature.column or feature.name for feature in model.features})
        for of_one in (shape[1:], shape):
            if len(of_one) <= 3 and math.prod(of_one) in (model.n_features, n_inputs):
                is_first = len(of_one) == 3 and of_one[0] <= of_one[2]
                return cls(np.arange(math.prod(of_one)).reshape(of_one), is_first)
        raise InputError(
            f"entities are one row, a table of rows or pictures of {counted(n_inputs, 'value')} each, "
            f"not an array of shape {shape}"
        )

    @property
    def _is_in_order(self) -> bool:
        return np.array_equal(self.features.ravel(), np.arange(self.features.size))

    def rows(self, pictures: np.ndarray) -> np.ndarray:
        """A row for each picture, in the model's order."""
        flat = pictures.reshape(-1, self.features.size)
        return flat if self._is_in_order else flat[:, np.argsort(self.features.ravel())]

    def channels_last(self, pictures: np.ndarray) -> np.ndarray:
        """By picture, row, column and channel, also where there is just one picture or one channel."""
        several = pictures.reshape(-1, *self.features.shape)
        if self.features.ndim == 2:
            return several[..., None]
        return np.moveaxis(several, 1, 3) if self.channels_first else several
