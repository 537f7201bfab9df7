"""From a table and its rules to a model, with an honest measure of its accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.entities import EntityTable, distinct
from explorer.model.features import Feature
from explorer.model.model import Model
from explorer.model.network import Layer, Network, check_shape
from explorer.tables import cells
from explorer.tables.table import Table
from explorer.training import ste
from explorer.training.plan import Plan, revised
from explorer.training.polish import correct, polish
from explorer.training.rules import Kind


@dataclass(frozen=True)
class Settings:
    hidden: tuple[int, ...] = (13,)
    seed: int = 0
    epochs: int = 60
    test_share: float = 0.5
    """The share of each class that is held out. The paper holds out half."""
    keep_rows: bool = False
    """Whether the model carries the table's distinct rows of bits, with their counts."""
    name: str = ""
    description: str = ""
    classes: tuple[str, ...] = ()
    """Names in place of the plan's, for a target that is a number or yes/no."""
    grid: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError("the seed must be 0 or more")
        if self.epochs < 1:
            raise InputError("training needs at least one epoch")
        if not 0 < self.test_share < 1:
            raise InputError("the held-out share must lie between 0 and 1")


@dataclass(frozen=True)
class Trained:
    model: Model
    test_accuracy: float
    """Of the model as it is saved, on rows that training never saw."""
    majority: float
    """The accuracy on those rows of always answering their commonest class."""
    train_accuracy: float
    n_train: int
    n_test: int
    losses: tuple[float, ...]


def train(table: Table, plan: Plan, settings: Settings | None = None, on_epoch: ste.OnEpoch | None = None) -> Trained:
    settings = settings or Settings()
    plan = revised(plan, table)
    model = _untrained(table, plan, settings)
    entities = table.entities(model)
    classes = entities.classes
    assert classes is not None
    rng = np.random.default_rng(settings.seed)
    training, test = split(classes, settings.test_share, rng)
    if len(np.unique(classes[training])) < 2:
        raise InputError(f"the target {plan.target.column!r} has the same class in every row, or none")
    if not len(test):
        raise InputError(f"{counted(len(training), 'row')} are too few to hold any out for testing")

    # Features are trained in the order of their names, so the order of the columns does not matter.
    order = _name_order(model.features)
    rows, places = distinct(entities.bits[training][:, order])
    counts = _class_counts(places, classes[training], model.n_classes)
    assert model.network
    networks, losses = ste.fit(model.network.shape, rows, counts, settings.epochs, rng, on_epoch)
    polished = [polish(network, rows, counts) for network in networks]
    first, *later = max(polished, key=lambda network: correct(network, rows, counts).sum()).layers
    network = Network((Layer(first.weights[:, np.argsort(order)], first.biases), *later))

    right = network.predict(entities.bits) == classes
    return Trained(
        replace(model, classifier=network, entities=_distinct_rows(entities) if settings.keep_rows else None),
        test_accuracy=float(right[test].mean()),
        majority=float(np.bincount(classes[test]).max() / len(test)),
        train_accuracy=float(right[training].mean()),
        n_train=len(training),
        n_test=len(test),
        losses=tuple(losses),
    )


def split(classes: np.ndarray, test_share: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Training rows and held-out rows. Every class keeps a row to train on. Class -1 is in neither."""
    held_out = np.zeros(len(classes), dtype=bool)
    for k in range(classes.max() + 1):
        rows = rng.permutation(np.flatnonzero(classes == k))
        held_out[rows[1:][: round(test_share * len(rows))]] = True
    return np.flatnonzero(~held_out & (classes >= 0)), np.flatnonzero(held_out)


def _untrained(table: Table, plan: Plan, settings: Settings) -> Model:
    """The model with random weights, so that whatever is wrong with it shows before training."""
    plan.check()
    if settings.classes and plan.target.kind is Kind.CATEGORIES:
        raise InputError("the classes are named by the target's values, and cannot be given other names")
    features, classes = plan.features(), plan.classes()
    shape = (len(features), *settings.hidden, 1 if len(classes) == 2 else len(classes))
    check_shape(shape)
    budget.reserve(60 * ste.STARTS * sum(a * b for a, b in pairwise(shape)) + 100 * ste.BATCH * sum(shape), "training")
    return Model(
        name=settings.name or table.name.rpartition(".")[0] or table.name,
        classifier=Network.random(shape),
        features=features,
        classes=settings.classes or classes,
        description=settings.description,
        target=plan.model_target(),
        grid=settings.grid,
    )


def _name_order(features: Sequence[Feature]) -> list[int]:
    keys = [(cells.name_key(f.column or f.name), cells.category_key(f.equals or "")) for f in features]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _class_counts(places: np.ndarray, classes: np.ndarray, n_classes: int) -> np.ndarray:
    counts = np.zeros((places.max() + 1, n_classes), dtype=np.int64)
    np.add.at(counts, (places, classes), 1)
    return counts


def _distinct_rows(entities: EntityTable) -> EntityTable:
    """With their true classes only if no two equal rows differ in class."""
    assert entities.classes is not None
    bits, places = distinct(entities.bits)
    classes = np.empty(len(bits), dtype=np.int64)
    classes[places] = entities.classes
    agreed = np.array_equal(classes[places], entities.classes)
    return EntityTable(entities.name, bits, np.bincount(places), classes if agreed else None)
