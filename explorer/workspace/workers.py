"""The window's worker processes, and how each gets ready. This file is light, so that they can start first."""

from collections.abc import Callable
from functools import partial
from importlib import import_module


def _get_ready(*methods: str) -> None:
    import_module("explorer.workspace.lab")
    if methods:
        import_module("explorer.timing.warm_up").warm_up(*methods)


def _load_graphviz() -> None:
    import_module("explorer.drawing.layout").warm_up()


WORKERS: dict[str, Callable[[], object]] = {
    # A click waits for these two, so they take no slow side jobs.
    "scores": partial(_get_ready, "circuit", "network-black-box"),
    "layout": _load_graphviz,
    "stages": partial(_get_ready, "cnf", "circuit-black-box"),
    "analysis": partial(_get_ready, "circuit"),
    "files": _get_ready,
}
