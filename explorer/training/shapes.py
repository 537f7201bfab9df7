"""The shapes of network that are tried, and the choice among them, from the training rows alone."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np

from explorer import budget
from explorer.model.entities import distinct
from explorer.model.layers import Layer
from explorer.model.network import Network
from explorer.training import selection, ste
from explorer.training.examples import Examples
from explorer.training.polish import correct, polish

WIDE = 32
"""A layer of more neurons than this can learn a table by heart."""
FOLDS = 4
_ENOUGH_TO_JUDGE = 5_000
"""Folds are tried until they have held back this many rows."""
_TRIAL_EPOCHS = 16
_POOR = 0.1
"""A share of rows missed."""
_BLURRED_ROWS_PER_EPOCH, _MOST_BLURRED_ROWS = 250, 15_000
"""A wide network gets twice as many."""

Compiles = Callable[[Network], bool]


@dataclass(frozen=True)
class Shape:
    hidden: tuple[int, ...]
    n_inputs: int | None = None
    """How many inputs get a weight at most, if not all do. They are the most telling ones."""
    blurred: bool = False
    """Whether it learns from noisy copies of the rows."""
    zeros: bool = True
    """Whether a weight may be 0, besides -1 and +1."""
    decisive_only: bool = False
    """Whether only the few inputs that decide the class get a weight, so that noise can't be learnt."""

    @property
    def is_wide(self) -> bool:
        return max(self.hidden, default=0) > WIDE


_NETWORKS = (
    Shape((3,), 40, blurred=True),
    Shape((3,), 64),
    Shape((5,), selection.MAX_DECISIVE, decisive_only=True),
    Shape((5,), 28, blurred=True),
    Shape((8,), 20),
    Shape((13,), 16, zeros=False),
)
_NO_HIDDEN_LAYER = (Shape((), 96, blurred=True), Shape((), 96))
SHAPES = (*_NETWORKS, *_NO_HIDDEN_LAYER)
"""In order of preference, so a lone neuron comes last. The more neurons there are, the fewer inputs will compile."""
_FOR_THREE_CLASSES = Shape((2,), 80, blurred=True)
"""Two neurons can part three classes, and leave room for twice the inputs."""
_FOR_MANY_CLASSES = Shape((WIDE,), 20, blurred=True)
"""With so few inputs, it compiles however many neurons and classes it has."""


def to_try(n_classes: int) -> tuple[Shape, ...]:
    if n_classes > 5:
        return (*_NETWORKS, _FOR_MANY_CLASSES, *_NO_HIDDEN_LAYER)
    return (_FOR_THREE_CLASSES, *SHAPES) if n_classes == 3 else SHAPES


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
    if shape.blurred:
        n_rows = min(epochs * _BLURRED_ROWS_PER_EPOCH, _MOST_BLURRED_ROWS)
        examples = examples.blurred(2 * n_rows if shape.is_wide else n_rows, rng)
    inputs = np.arange(len(examples.inputs))
    if shape.n_inputs is not None:
        select = selection.decisive if shape.decisive_only else selection.most_telling
        inputs = select(examples, shape.n_inputs)
    rows, places = distinct(examples.with_inputs(inputs).bits())
    counts = np.zeros((len(rows), examples.n_classes))
    np.add.at(counts, (places, examples.classes), examples.weights)
    widths = (len(inputs), *shape.hidden, 1 if examples.n_classes == 2 else examples.n_classes)
    descents = [ste.Descent(ste.Latent(widths, rng, shape.zeros), rows, counts, rng) for _ in range(starts)]
    networks, losses = ste.fit(descents, epochs, on_epoch)
    if not shape.zeros:
        networks = [polish(network, rows, counts) for network in networks]
    networks.sort(key=lambda network: -correct(network, rows, counts).sum())
    return [widened(network, inputs, len(examples.inputs)) for network in networks], losses


@dataclass(frozen=True, eq=False)
class Trial:
    shape: Shape
    network: Network
    """One of that shape which compiles, trained without the first fold."""
    missed: np.ndarray
    """For each row that a fold held back, its weight if the network trained without it got it wrong, or else 0."""


def choose(
    shapes: Sequence[Shape], examples: Examples, compiles: Compiles, rng: np.random.Generator, *, is_whole: bool
) -> Trial | None:
    """By cross-validation, or on all the rows if they are a whole truth table. None if nothing compiles."""
    folds = [(examples, examples)] if is_whole or len(examples) < 2 * FOLDS else list(_folds(examples, rng))
    shapes = [shape for shape in shapes if not (is_whole and shape.blurred)]  # a truth table has no noise to forgive
    best = None
    for place, shape in enumerate(shapes):
        with _announced(shape, place / len(shapes)):
            trials = (_trial(fewer, folds, compiles, rng) for fewer in _with_ever_fewer_inputs(shape, examples))
            trial = next(filter(None, trials), None)
        if trial and (best is None or _beats(trial, best, is_whole)):
            best = trial
        if best and not _is_clear(best.missed, is_whole):  # too few errors to tell a better shape by
            break
    return best


def _beats(rival: Trial, best: Trial, is_whole: bool) -> bool:
    """Few rows seldom make a gain clear. So against a poor shape, a third of its errors will also do."""
    if best.missed.mean() > _POOR and 3 * rival.missed.sum() <= best.missed.sum():
        return True
    return _is_clear(best.missed - rival.missed, is_whole)


def _is_clear(gains: np.ndarray, is_whole: bool) -> bool:
    """On a sample, gains must add up to two standard errors, so that none of several rivals wins by chance."""
    return bool(gains.sum() > (0 if is_whole else 2 * math.sqrt(gains @ gains)))


def _with_ever_fewer_inputs(shape: Shape, examples: Examples) -> Iterator[Shape]:
    yield shape
    n_inputs = min(shape.n_inputs or 0, len(examples.inputs))
    while n_inputs := n_inputs * 2 // 3:
        yield replace(shape, n_inputs=n_inputs)


def _announced(shape: Shape, done: float) -> AbstractContextManager[None]:
    """Report all the work inside as one step of the search."""
    outer = budget.current()
    tried = f"{sum(shape.hidden)} hidden neurons" if shape.hidden else "no hidden layer"

    def listener(doing: str, _: float | None) -> None:
        if outer.listener:
            outer.listener(f"Trying {tried}", done)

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
        network = fit(shape, training, _TRIAL_EPOCHS, rng, starts=1 if shape.is_wide else 2)[0][0]
        if not networks and not compiles(network):
            return None
        networks.append(network)
    missed = [rows.weights * ~rows.right(network) for (_, rows), network in zip(folds, networks, strict=True)]
    return Trial(shape, networks[0], np.concatenate(missed))
