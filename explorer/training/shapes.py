"""Choose the most accurate shape that compiles at once, from the training rows alone."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np

from explorer import budget
from explorer.model.entities import distinct
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.training import selection, ste
from explorer.training.polish import correct, polish

FEW_INPUTS = (16, 8)
"""A network that listens to so few inputs compiles however wide it is."""
FOLDS = 4
_ENOUGH_TO_JUDGE = 10_000
"""Folds are tried until they have held back this many rows."""
_TRIAL_EPOCHS, _TRIAL_STARTS = 20, 2

Compiles = Callable[[Network], bool]


@dataclass(frozen=True)
class Shape:
    hidden: tuple[int, ...]
    zeros: bool = True
    """Whether a weight may be 0, besides -1 and +1."""
    n_inputs: int | None = None
    """How many inputs get a weight, if not all do. They are the most telling ones."""
    decisive_only: bool = False
    """Whether only the few inputs that decide the class get a weight, so that noise can't be learnt."""


SHAPES = (Shape(()), Shape((3,)), Shape((5,)), Shape((8,)), Shape((13,), zeros=False))
"""The last is the paper's."""


@dataclass(frozen=True, eq=False)
class Examples:
    bits: np.ndarray
    classes: np.ndarray
    n_classes: int

    def __len__(self) -> int:
        return len(self.bits)

    def __getitem__(self, rows: np.ndarray | slice) -> "Examples":
        return Examples(self.bits[rows], self.classes[rows], self.n_classes)

    def right(self, network: Network) -> np.ndarray:
        return network.predict(self.bits) == self.classes


def widened(network: Network, inputs: np.ndarray, n_inputs: int) -> Network:
    """The same network over `n_inputs` inputs, among which its own stand at the places `inputs`."""
    first, *later = network.layers
    weights = np.zeros((len(first), n_inputs), dtype=np.int64)
    weights[:, inputs] = first.weights
    return Network((Layer(weights, first.biases), *later))


def fit(
    shape: Shape,
    examples: Examples,
    epochs: int,
    rng: np.random.Generator,
    starts: int = ste.STARTS,
    on_epoch: ste.OnEpoch | None = None,
) -> tuple[list[Network], list[float]]:
    """A network from each start, the one that gets most rows right first, and each epoch's least loss."""
    n_inputs = examples.bits.shape[1]
    inputs = np.arange(n_inputs)
    if shape.decisive_only:
        inputs = selection.decisive(examples.bits, examples.classes, examples.n_classes)
    elif shape.n_inputs is not None and shape.n_inputs < n_inputs:
        inputs = np.sort(selection.most_telling(examples.bits, examples.classes, examples.n_classes)[: shape.n_inputs])
    rows, places = distinct(examples.bits[:, inputs])
    counts = np.zeros((len(rows), examples.n_classes), dtype=np.int64)
    np.add.at(counts, (places, examples.classes), 1)
    widths = (len(inputs), *shape.hidden, 1 if examples.n_classes == 2 else examples.n_classes)
    descents = [ste.Descent(ste.Latent(widths, rng, shape.zeros), rows, counts, rng) for _ in range(starts)]
    networks, losses = ste.fit(descents, epochs, on_epoch)
    if not shape.zeros:
        networks = [polish(network, rows, counts) for network in networks]
    networks.sort(key=lambda network: -correct(network, rows, counts).sum())
    return [widened(network, inputs, n_inputs) for network in networks], losses


@dataclass(frozen=True, eq=False)
class Trial:
    shape: Shape
    network: Network
    """One of that shape which compiles, trained without the first fold."""
    right: np.ndarray
    """For each row that a fold held back, whether the network trained without it got it right."""

    def beats(self, simpler: "Trial") -> bool:
        """By more than a standard error of the difference, so that chance seldom buys a larger network."""
        wins, losses = (self.right & ~simpler.right).sum(), (simpler.right & ~self.right).sum()
        return bool(wins - losses > math.sqrt(wins + losses))


def choose(examples: Examples, compiles: Compiles, rng: np.random.Generator, *, is_whole: bool) -> Trial | None:
    """By cross-validation, or on all the rows if they are a whole truth table. None if nothing compiles."""
    folds = [(examples, examples)] if is_whole or len(examples) < 2 * FOLDS else list(_folds(examples, rng))
    best = None
    for trial in _trials(folds, compiles, rng):
        if best is None or trial.beats(best) or (is_whole and trial.right.sum() > best.right.sum()):
            best = trial
        if best.right.all():
            break
    return best


def _trials(folds: list[tuple[Examples, Examples]], compiles: Compiles, rng: np.random.Generator) -> Iterator[Trial]:
    """Those of the shapes that compile, the simplest first."""
    n_inputs = folds[0][0].bits.shape[1]

    def first_to_compile(shape: Shape, counts: list[int], place: int) -> Trial | None:
        with _announced(place / (len(SHAPES) + 1)):
            trials = (_trial(replace(shape, n_inputs=count), folds, compiles, rng) for count in counts)
            return next(filter(None, trials), None)

    plain, *deeper = SHAPES
    halvings = [n_inputs >> k for k in range(n_inputs.bit_length())]
    if trial := first_to_compile(plain, halvings, 0):
        yield trial
    if trial := first_to_compile(Shape((5,), decisive_only=True), [n_inputs], 0):
        yield trial
    for place, shape in enumerate(deeper, start=1):
        if not (trial := first_to_compile(shape, [n_inputs], place)):
            break
        yield trial
    else:
        return
    if trial := first_to_compile(SHAPES[-1], [count for count in FEW_INPUTS if count < n_inputs], len(SHAPES)):
        yield trial


def _announced(done: float) -> AbstractContextManager[None]:
    """Report all the work inside as one step of the search."""
    outer = budget.current()

    def listener(doing: str, _: float | None) -> None:
        if outer.listener:
            outer.listener("Choosing a shape", done)

    return budget.within(replace(outer, listener=listener))


def _folds(examples: Examples, rng: np.random.Generator) -> Iterator[tuple[Examples, Examples]]:
    """Rows to train on and rows to judge by, with each class spread evenly."""
    shuffled = rng.permutation(len(examples))
    by_class = shuffled[np.argsort(examples.classes[shuffled], kind="stable")]
    fold_of = np.empty(len(examples), dtype=np.intp)
    fold_of[by_class] = np.arange(len(examples)) % FOLDS
    for fold in range(min(FOLDS, math.ceil(_ENOUGH_TO_JUDGE * FOLDS / len(examples)))):
        yield examples[fold_of != fold], examples[fold_of == fold]


def _trial(
    shape: Shape, folds: list[tuple[Examples, Examples]], compiles: Compiles, rng: np.random.Generator
) -> Trial | None:
    networks: list[Network] = []
    for training, _ in folds:
        network = fit(shape, training, _TRIAL_EPOCHS, rng, _TRIAL_STARTS)[0][0]
        if not networks and not compiles(network):
            return None
        networks.append(network)
    right = [judging.right(network) for (_, judging), network in zip(folds, networks, strict=True)]
    return Trial(shape, networks[0], np.concatenate(right))
