"""Our explanations as those of the `shap` package, which its plots take."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.shap.given import Pictures

if TYPE_CHECKING:
    from explorer.shap.explanation import Explanation


def converted(explanations: Sequence["Explanation"], class_axis: bool) -> Any:
    """From one explanation, or from one for each class."""
    try:
        import shap
    except ImportError as error:
        raise ImportError("to_shap() needs the shap package: pip install shap") from error
    first = explanations[0]
    pictures = first.given.pictures

    def joined(arrays: list[np.ndarray]) -> np.ndarray:
        return np.stack(arrays, axis=-1) if class_axis else arrays[0]

    def shaped(name: str) -> np.ndarray:
        tables = [each.by_player(getattr(each, name)) for each in explanations]
        return joined([_as_pictures(pictures, table) if pictures else table for table in tables])

    found = shap.Explanation(
        shaped("values"),
        joined([np.atleast_1d(each.base_values) for each in explanations]),
        error_std=shaped("standard_errors") if first.estimated else None,
        output_names=[each.class_name for each in explanations] if class_axis else None,
        **({"data": _drawable(pictures.pixels)} if pictures else _columns(first)),
    )
    return found[0] if first.is_single else found


def _shown_names(explanation: "Explanation") -> list[str]:
    """A raw value stands beside its column's name, since "24 = age > 35" would read as false."""
    given = explanation.given
    return [given.columns[name] if name in given.raw else name for name in explanation.feature_names]


def _as_pictures(pictures: Pictures, by_player: np.ndarray) -> np.ndarray:
    return pictures.layout.channels_last(pictures.spread(by_player))


def _drawable(pixels: np.ndarray) -> np.ndarray:
    """matplotlib draws colours from bytes up to 255, or else from floats up to 1."""
    if pixels.shape[-1] == 1 or not pixels.size:
        return pixels.astype(float)
    low, high = min(pixels.min(), 0), max(pixels.max(), 1)
    return (pixels.astype(float) - low) / (float(high) - float(low))


def _columns(explanation: "Explanation") -> dict[str, Any]:
    """`data` has the numbers that place and colour a dot, and `display_data` what a label says."""
    codes = explanation.by_player(explanation.data)
    data, shown = codes.astype(float), codes.astype(object)
    for k, name in enumerate(explanation.feature_names):
        if words := explanation.categories.get(name):
            shown[:, k] = np.array([word or "none of these" for word in words], dtype=object)[codes[:, k].astype(int)]
        if (raw := explanation.given.raw.get(name)) is not None:
            shown[:, k] = raw
            if raw.dtype == object:
                shown[raw == "", k] = "empty"
            else:
                data[:, k] = raw
    return {"data": data, "display_data": shown, "feature_names": _shown_names(explanation)}
