"""The window's worker processes, and how each gets ready. This file is light, so that they can start first."""

from collections.abc import Callable
from functools import partial
from importlib import import_module


def _get_ready(*methods: str) -> None:
    import_module("explorer.workspace.stages.lab")
    if methods:
        import_module("explorer.timing.warm_up").warm_up(*methods)


def _get_ready_for_stages() -> None:
    """On the very first start, "scores" compiles the direct compiler meanwhile, and leaves it in numba's cache."""
    import_module("explorer.workspace.stages.lab")
    import_module("explorer.timing.warm_up").warm_up_methods("cnf", "circuit-black-box")


def _get_ready_for_questions() -> None:
    _get_ready("circuit")
    import_module("explorer.workspace.stages.question_pages").warm_up()


def _load_graphviz() -> None:
    import_module("explorer.figures.layout").warm_up()


WORKERS: dict[str, Callable[[], object]] = {
    # A click waits for these two, so they take no slow side jobs.
    "scores": partial(_get_ready, "circuit", "network-black-box"),
    "layout": _load_graphviz,
    "stages": _get_ready_for_stages,
    "analysis": _get_ready_for_questions,
    "files": _get_ready,
}
