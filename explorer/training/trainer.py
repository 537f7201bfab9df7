"""From a table and its rules to a model, with an honest measure of its accuracy."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError, counted
from explorer.model.entities import EntityTable, distinct
from explorer.model.model import Model
from explorer.model.network import Network, check_shape
from explorer.model.players import Players
from explorer.tables.header import Header
from explorer.tables.table import Table
from explorer.training import bins, exact, frontier, shapes, ste
from explorer.training.coding import Coding, name_order
from explorer.training.confusion import Confusion
from explorer.training.examples import Examples
from explorer.training.logistic import Logistic
from explorer.training.plan import Plan, revised
from explorer.training.rules import Kind
from explorer.training.shapes import Shape
from explorer.words import percent

HELD_OUT = 0.5
"""The paper holds out half."""


@dataclass(frozen=True)
class Settings:
    hidden: tuple[int, ...] | None = None
    """None is for the most accurate shape that compiles at once."""
    seed: int = 0
    epochs: int = 60
    test_share: float | None = None
    """The share of each class that is held out. None is half, or nothing of a whole truth table."""
    keep_rows: bool = False
    """Whether the model carries the table's distinct rows of bits, with their counts."""
    name: str = ""
    description: str = ""
    classes: tuple[str, ...] = ()
    """Names in place of the plan's, for a target that is a number or yes/no."""
    grid: tuple[int, int] | None = None
    balanced: bool = False
    """Whether every class counts the same in training, however few rows it has."""
    zeros: bool = True
    """Whether a wide network, or one over bins, may have weights of 0."""

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError("the seed must be 0 or more")
        if self.epochs < 1:
            raise InputError("training needs at least one epoch")
        if self.test_share is not None and not 0 < self.test_share < 1:
            raise InputError("the held-out share must lie between 0 and 1")
        if not self.zeros and self.hidden is None:
            raise InputError("a network with no weights of 0 needs its hidden layers to be given")


@dataclass(frozen=True)
class Trained:
    """A model, and how well it does."""

    model: Model
    plan: Plan
    """The rules, with the bins that the search chose."""
    test: Confusion
    """Of the model as it is saved, on rows that training never saw. A whole truth table has none, and all count."""
    logistic: Confusion | None
    """Of logistic regression on the raw numbers, fitted to the same rows. None if it is past the budget."""
    train_accuracy: float
    n_train: int
    held_out: tuple[int, ...]
    """The table's rows, counted from 0."""
    losses: tuple[float, ...]
    sdd_nodes: int | None
    warning: str
    """That the network is past the frontier, if it is, and how to explain it then."""

    @property
    def test_accuracy(self) -> float:
        return self.test.accuracy

    @property
    def balanced_accuracy(self) -> float:
        return self.test.balanced_accuracy

    @property
    def confusion_matrix(self) -> np.ndarray:
        """A row for each true class, and a column for each predicted one, in the order of `model.classes`."""
        return np.array(self.test.counts)

    @property
    def n_test(self) -> int:
        return len(self.held_out)

    @property
    def shape(self) -> str:
        assert self.model.network
        return "-".join(map(str, self.model.network.shape))

    def __repr__(self) -> str:
        return f"<A {self.shape} network. {self.summary()}>"

    def summary(self) -> str:
        if self.held_out:
            text = f"Held-out accuracy {percent(self.test_accuracy)} on {counted(self.n_test, 'row')}."
        else:
            text = f"A whole truth table, with accuracy {percent(self.test_accuracy)} on its {self.n_train:,} rows."
        text += f" Balanced accuracy {percent(self.balanced_accuracy)}."
        majority = percent(self.test.majority)
        if self.logistic is None:
            return f"{text} The majority class gives {majority}."
        logistic, balanced = percent(self.logistic.accuracy), percent(self.logistic.balanced_accuracy)
        return f"{text} Logistic regression gives {logistic} ({balanced} balanced), and the majority class {majority}."


def train(table: Table, plan: Plan, settings: Settings | None = None, on_epoch: ste.OnEpoch | None = None) -> Trained:
    settings = settings or Settings()
    plan = revised(plan, table)
    if settings.hidden is not None or settings.grid:  # a picture has one feature for each pixel
        plan = plan.without_search()
    model = _untrained(table, plan, settings)
    entities = table.entities(model)
    classes = entities.classes
    assert classes is not None
    rng = np.random.default_rng(settings.seed)
    is_whole = settings.test_share is None and _is_truth_table(model, entities.bits[classes >= 0])
    if is_whole:
        training = test = np.flatnonzero(classes >= 0)
    else:
        training, test = split(classes, settings.test_share or HELD_OUT, rng)
    if len(np.unique(classes[training])) < 2:
        raise InputError(f"the target {plan.target.column!r} has the same class in every row, or none")
    if not len(test):
        raise InputError(f"{counted(len(training), 'row')} are too few to hold any out for testing")

    header, class_weights = table.header_for(model), _class_weights(classes[training], model, settings)
    logistic = _logistic_regression(header, model, entities, training, test, class_weights)
    coding = Coding(plan, model, header, entities.bits, training)
    examples = coding.examples(classes[training], class_weights)
    if settings.hidden is None:
        network, losses = _fit_best_shape(examples, coding, settings.epochs, rng, on_epoch, is_whole)
    else:
        network, losses = _fit_given_shape(examples, model, settings, rng, on_epoch, is_whole)
    plan, model = coding.decoded(network)
    reach = frontier.reach(model)

    entities = table.entities(model)
    predicted = model.classifier.predict(entities.bits)
    return Trained(
        replace(model, entities=_distinct_rows(entities) if settings.keep_rows else None),
        plan,
        test=Confusion.of(classes[test], predicted[test], model.n_classes),
        logistic=logistic,
        train_accuracy=float((predicted == classes)[training].mean()),
        n_train=len(training),
        held_out=() if is_whole else tuple(test.tolist()),
        losses=tuple(losses),
        sdd_nodes=reach.sdd_nodes,
        warning=reach.warning,
    )


def split(classes: np.ndarray, test_share: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Training rows and held-out rows. Every class keeps a row to train on. Class -1 is in neither."""
    held_out = np.zeros(len(classes), dtype=bool)
    for k in range(classes.max() + 1):
        rows = rng.permutation(np.flatnonzero(classes == k))
        held_out[rows[1:][: round(test_share * len(rows))]] = True
    return np.flatnonzero(~held_out & (classes >= 0)), np.flatnonzero(held_out)


def _class_weights(classes: np.ndarray, model: Model, settings: Settings) -> np.ndarray:
    """How much a row of each class counts. The mean over the rows is 1."""
    if not settings.balanced:
        return np.ones(model.n_classes)
    sizes = np.bincount(classes, minlength=model.n_classes)
    return len(classes) / np.count_nonzero(sizes) / np.maximum(sizes, 1)


def _fit_given_shape(
    examples: Examples,
    model: Model,
    settings: Settings,
    rng: np.random.Generator,
    on_epoch: ste.OnEpoch | None,
    is_whole: bool,
) -> tuple[Network, list[float]]:
    """The paper's training, unless the network is wide. Then it learns from blurred rows, if that does no harm."""
    shape = Shape(settings.hidden or ())
    shape = replace(shape, zeros=settings.zeros and (shape.is_wide or bool(bins.binned_groups(model.features))))
    if not shape.is_wide or is_whole:
        networks, losses = shapes.fit(shape, examples, settings.epochs, rng, on_epoch=on_epoch)
        return networks[0], losses
    with budget.part(0, 0.5):
        trial = shapes.choose([replace(shape, blurred=True), shape], examples, lambda _: True, rng, is_whole=False)
    assert trial
    with budget.part(0.5, 1):
        networks, losses = shapes.fit(trial.shape, examples, settings.epochs, rng, starts=1, on_epoch=on_epoch)
    return networks[0], losses


def _fit_best_shape(
    examples: Examples,
    coding: Coding,
    epochs: int,
    rng: np.random.Generator,
    on_epoch: ste.OnEpoch | None,
    is_whole: bool,
) -> tuple[Network, list[float]]:
    def compiles(network: Network) -> bool:
        return frontier.nodes_at_once(coding.decoded(network)[1]) is not None

    with budget.part(0, 0.5):
        trial = shapes.choose(shapes.to_try(examples.n_classes), examples, compiles, rng, is_whole=is_whole)
    if trial is None:
        raise LimitError("no shape compiles within the budget; leave out some columns, or give the hidden layers")
    with budget.part(0.5, 1):
        networks, losses = shapes.fit(trial.shape, examples, epochs, rng, on_epoch=on_epoch)
    candidates = [*networks, trial.network]
    if is_whole:
        if len(examples) <= exact.MAX_ROWS:
            candidates.append(exact.network_of(examples.bits(), examples.classes, examples.n_classes))
        candidates.sort(key=lambda network: -examples.right(network).sum())
    return next(filter(compiles, candidates), trial.network), losses


def _is_truth_table(model: Model, bits: np.ndarray) -> bool:
    """Whether the rows are every possible entity, once each, with no number thresholded."""
    if len(bits) < 4 or any(feature.is_numeric for feature in model.features):
        return False
    n_possible = Players(model.feature_names, model.groups).n_possible
    return len(bits) == n_possible and len(distinct(bits)[0]) == n_possible


def _logistic_regression(
    header: Header, model: Model, entities: EntityTable, training: np.ndarray, test: np.ndarray, weights: np.ndarray
) -> Confusion | None:
    """It gets each number as it is, each empty number as a bit of its own, and our other features."""
    assert entities.classes is not None
    columns: dict[tuple[str, str], np.ndarray] = {}
    for i in name_order(model.features):
        feature = model.features[i]
        if feature.column is None or not feature.is_numeric:
            columns[feature.name, "bit"] = entities.bits[:, i]
        elif (feature.column, "number") not in columns:
            column = header.get(feature.column)
            numbers = columns[feature.column, "number"] = column.dates() if feature.is_date else column.numbers()
            if feature.or_empty:
                columns[feature.column, "empty"] = np.isnan(numbers)

    def inputs(rows: np.ndarray) -> np.ndarray:
        budget.reserve(32 * len(rows) * len(columns), "logistic regression")
        return np.array([values[rows] for values in columns.values()], dtype=np.float64).T

    try:
        fitted = Logistic.fit(inputs(training), entities.classes[training], weights)
        return Confusion.of(entities.classes[test], fitted.predict(inputs(test)), model.n_classes)
    except LimitError:
        return None


def _untrained(table: Table, plan: Plan, settings: Settings) -> Model:
    """The model with random weights, so that whatever is wrong with it shows before training."""
    plan.check()
    if settings.classes and plan.target.kind is Kind.CATEGORIES:
        raise InputError("the classes are named by the target's values, and cannot be given other names")
    features, classes = plan.features(), plan.classes()
    hidden = shapes.SHAPES[0].hidden if settings.hidden is None else settings.hidden
    shape = (len(features), *hidden, 1 if len(classes) == 2 else len(classes))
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


def _distinct_rows(entities: EntityTable) -> EntityTable:
    """With their true classes only if no two equal rows differ in class."""
    assert entities.classes is not None
    bits, places = distinct(entities.bits)
    classes = np.empty(len(bits), dtype=np.int64)
    classes[places] = entities.classes
    agreed = np.array_equal(classes[places], entities.classes)
    return EntityTable(entities.name, bits, np.bincount(places), classes if agreed else None)
