"""Open a model file of any format, or a shipped example."""

import os
from pathlib import Path

from explorer import budget, paths
from explorer.errors import InputError, located
from explorer.formats import dimacs, json_model
from explorer.model.model import Model


class AssumptionsNeeded(InputError):
    """A weights-only file. The message lists what `assume_sign` would assume."""


def example_names() -> list[str]:
    return sorted(path.stem for path in paths.EXAMPLES.glob("*.json"))


def load(source: str | os.PathLike[str], *, assume_sign: bool = False) -> Model:
    """Read a model from a path, or a shipped example by its name."""
    path = Path(source)
    with located(source):
        if not path.is_file() and str(source) in example_names():
            path = paths.EXAMPLES / f"{source}.json"
        if not path.exists():
            raise InputError(f"no such file; the examples are {', '.join(example_names())}")
        paths.check_size(path, budget.MAX_MODEL_BYTES)
        if path.suffix.lower() in (".cnf", ".dimacs"):
            return dimacs.read(path)
        return json_model.read(path)
