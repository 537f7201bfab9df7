"""How stages are declared. `evaluator.py` runs them.

    @stage(cnf, order, worker="stages")
    def sdd_from_cnf(cnf, order): ...

A stage is a plain function that is given its declared inputs and nothing else. So its result stands for as long as
those inputs are the same, and no one writes a key by hand.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar, overload

T = TypeVar("T")

HERE = "here"
"""In place of a worker's name: the work is so small that it is done at once, in the process that asks."""

Worker = str | Callable[..., str]
"""A worker's name, or a function that picks one from the stage's arguments."""


class Node(Generic[T]):
    """Something with a value, which can be a stage's input."""

    def given(self, bindings: Mapping["Node[Any]", Any]) -> "Node[T]":
        """The same, when some of the nodes before it are replaced by other nodes or by plain values."""
        return Given(self, bindings)

    def part(self, path: str) -> "Node[Any]":
        """An attribute of the value, such as "model.features". What reads it doesn't depend on the rest."""
        return Part(self, path)


@dataclass(frozen=True, eq=False)
class Setting(Node[T]):
    """A value that comes from outside the graph."""

    name: str


hiding: Node[bool] = Setting("hiding")
"""Whether the stages that are answers are refused."""


@dataclass(frozen=True, eq=False)
class Stage(Node[T]):
    function: Callable[..., Any]
    inputs: tuple[Any, ...]
    """Nodes or plain values, one for each of the function's parameters."""
    worker: Worker = HERE
    time_share: float | None = None
    """In a worker it has this share of the time limit, and is killed if it overruns that several times."""
    warm_up: Callable[..., object] | None = None
    """A worker calls this with the arguments first, so that loading kernels is not timed."""
    after: tuple[str, ...] = ()
    """It lets these workers finish the jobs that they have, so as not to take the cores from them."""
    is_answer: bool = False
    """Whether it would give an exercise away. See `workspace/answers.py`."""

    def of(self, *more: Any) -> "Stage[T]":
        """With inputs for the parameters that the declaration left open."""
        return replace(self, inputs=(*self.inputs, *more))

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        """A stage travels to a worker by its name, as a function does."""
        return resolve_name, (f"{self.function.__module__}:{self.function.__qualname__}",)


@dataclass(frozen=True, eq=False)
class Choice(Node[T]):
    """A fork. Its function returns the node to take, and the other branches are not computed."""

    function: Callable[..., Node[T]]
    inputs: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Given(Node[T]):
    node: Node[T]
    bindings: Mapping[Node[Any], Any]


@dataclass(frozen=True, eq=False)
class Part(Node[Any]):
    node: Node[Any]
    path: str


@dataclass(frozen=True, eq=False)
class IfPossible(Node[T | None]):
    """A node's value, or None where it is past a limit or the model has no such stage."""

    node: Node[T]


@dataclass(frozen=True, eq=False)
class Seconds(Node[dict[str, float]]):
    """How long each of these nodes took, for those that have been computed."""

    nodes: Mapping[str, Node[Any]]


@dataclass(frozen=True)
class _Declaration:
    inputs: tuple[Any, ...]
    worker: Worker
    time_share: float | None
    warm_up: Callable[..., object] | None
    after: tuple[str, ...]
    is_answer: bool

    @overload
    def __call__(self, function: Callable[..., Iterator[T]]) -> Stage[T]: ...

    @overload
    def __call__(self, function: Callable[..., T]) -> Stage[T]: ...

    def __call__(self, function: Callable[..., Any]) -> Stage[Any]:
        return Stage(function, self.inputs, self.worker, self.time_share, self.warm_up, self.after, self.is_answer)


def stage(
    *inputs: Any,
    worker: Worker = HERE,
    time_share: float | None = None,
    warm_up: Callable[..., object] | None = None,
    after: tuple[str, ...] = (),
    is_answer: bool = False,
) -> _Declaration:
    """Declare a stage. If the function is a generator, the window shows each value that it yields."""
    return _Declaration(inputs, worker, time_share, warm_up, after, is_answer)


def choice(*inputs: Any) -> Callable[[Callable[..., Node[T]]], Choice[T]]:
    return lambda function: Choice(function, inputs)
