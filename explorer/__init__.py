"""Exact Shap scores for binary neural networks, by compiling them into Boolean circuits.

explainer = explorer.Explainer(explorer.load("housing"))
explanation = explainer(entities)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from explorer.errors import ExplorerError, InputError, LimitError, ModelNote, TableNote

if TYPE_CHECKING:
    from explorer.api import (
        ClassExplanations,
        Explainer,
        Explanation,
        Model,
        Reason,
        TableFile,
        as_network,
        compare,
        explain_classes,
        from_arrays,
        from_formula,
        from_torch,
        load,
        save,
        train,
    )

__all__ = [
    "ClassExplanations",
    "Explainer",
    "Explanation",
    "ExplorerError",
    "InputError",
    "LimitError",
    "Model",
    "ModelNote",
    "Reason",
    "TableFile",
    "TableNote",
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
__version__ = "0.3.0"


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    # On first use, so that `--help` doesn't wait for numpy.
    if name in __all__:
        return getattr(import_module("explorer.api"), name)
    raise AttributeError(f"module 'explorer' has no attribute {name!r}")
