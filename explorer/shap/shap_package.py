"""The fields of the `shap` package's own explanations, which its plots take."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer.shap.given import Given, Pictures

Fields = dict[str, Any]
BY_CLASS = ("values", "base_values", "error_std")
"""The fields that a class axis is added to."""


def explanation(fields: Fields, is_single: bool) -> Any:
    """The fields are those of a batch, also for a single entity: shap guesses an axis's meaning by its length."""
    try:
        import shap
    except ImportError as error:
        raise ImportError("to_shap() needs the shap package: pip install shap") from error
    found = shap.Explanation(**fields)
    return found[0] if is_single else found


def as_pictures(by_player: np.ndarray, pictures: Pictures) -> np.ndarray:
    """Always with a channel axis, since `shap.plots.image` takes three axes for one picture."""
    return pictures.layout.channels_last(pictures.spread(by_player))


def drawable(pixels: np.ndarray) -> np.ndarray:
    """matplotlib cuts off colours that lie outside 0 to 1."""
    numbers = pixels.astype(float)
    if pixels.shape[-1] == 1:
        return numbers
    low, high = numbers.min(initial=0), numbers.max(initial=1)
    return (numbers - low) / (high - low)


def columns(codes: np.ndarray, names: Sequence[str], categories: Mapping[str, Sequence[str]], given: Given) -> Fields:
    """`data` has the numbers that place and colour a dot, and `display_data` what a label says.

    A raw value stands beside its column's name, since "24 = age > 35" would read as false.
    """
    data, shown = codes.astype(float), codes.astype(object)
    for k, name in enumerate(names):
        if words := categories.get(name):
            shown[:, k] = np.array([word or "none of these" for word in words], dtype=object)[codes[:, k].astype(int)]
        if (raw := given.raw.get(name)) is not None:
            shown[:, k] = raw
            if raw.dtype == object:
                shown[raw == "", k] = "empty"
            else:
                data[:, k] = raw
    names = [given.columns[name] if name in given.raw else name for name in names]
    return {"data": data, "display_data": shown, "feature_names": names}
