"""Where two models disagree, counted on their diagrams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.errors import InputError, counted
from explorer.logic.compilers.order import KEEP_UP_TO, default_order
from explorer.logic.options import Options
from explorer.model.classifier import Classifier, check_boolean
from explorer.model.features import one_hot_groups
from explorer.model.model import Model, check_model
from explorer.model.network import Layer, Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.questions.diagram import PlayerDiagram, player_order
from explorer.questions.reasons import nearest
from explorer.tables.table import entities_from


@dataclass(frozen=True)
class Comparison:
    """Where two models disagree, as `compare` gives it."""

    features: tuple[str, ...]
    """The first model's, and then any that only the second has."""
    entities: int
    """The possible entities over those."""
    disagreements: int
    """On how many of them the two disagree."""
    example: list[int] | None
    """An entity on which they disagree."""
    labels: tuple[int, int] | None
    """What the first and the second say of it, both by the first's numbers for the classes."""


def compare(
    first: Model,
    second: Model,
    class_index: int | str | None = None,
    groups: bool = True,
    near: Sequence[int] | None = None,
) -> Comparison:
    """Count the possible entities on which two models disagree, and give an example.

    Features and classes are matched by name, and one model may lack some of the other's features. With no
    `class_index`, which is a number or a name, the predicted classes are compared. With `groups=False`, entities that
    break a one-hot group count too. The example is as close as can be to `near`, an entity of the first model.
    """
    for model in (first, second):
        check_model(model, "compare")
        check_boolean(model.classifier)
    if near is not None and len(near) != first.n_features:
        raise InputError(f"near has {counted(len(near), 'value')} for {counted(first.n_features, 'feature')}")
    players = _players(first, second, groups)
    places = {name: i for i, name in enumerate(players.feature_names)}
    columns = [[places[name] for name in model.feature_names] for model in (first, second)]
    order = player_order(players, _good_order((first.classifier, second.classifier), columns))

    in_second = _matching_classes(first, second)

    def diagrams(k: int) -> list[PlayerDiagram]:
        pairs = zip((first.for_class(k), second.for_class(in_second.get(k, k))), columns, strict=True)
        return [_diagram(classifier, own, players, order) for classifier, own in pairs]

    if class_index is None and first.n_classes != second.n_classes:
        raise InputError(f"one model has {first.n_classes} classes and the other {second.n_classes}; choose a class")
    by_class = class_index is None and first.n_classes > 2  # the first says k, and the second doesn't
    cases = range(first.n_classes) if by_class else [first.check_class(class_index)]

    start = np.zeros((1, len(places)), dtype=np.uint8)
    if near is not None:
        start[0, : len(near)] = entities_from([near], first)[0]
    for group in players.groups:
        if not group.admits(start)[0]:
            start[0, group.members] = np.arange(len(group.members)) == 0
    count, examples = 0, []
    for k in cases:
        one, other = diagrams(k)
        differ = one.combined(other, np.greater if by_class else np.not_equal)
        count += differ.counts(differ.label_one)[0]
        values, exists = nearest(differ, differ.values(start), wanted=np.ones(1))
        if exists[0]:
            examples.append(differ.entities(values))
    if not examples:
        return Comparison(players.feature_names, one.total, count, None, None)
    example = min(examples, key=lambda entity: np.count_nonzero(entity != start))
    said = int(first.classifier.predict(example[:, columns[0]])[0])
    if by_class:
        other_said = int(second.classifier.predict(example[:, columns[1]])[0])
        labels = said, next((k for k in in_second if in_second[k] == other_said), other_said)
    else:
        labels = int(said == cases[0]), int(said != cases[0])
    return Comparison(players.feature_names, one.total, count, example[0].tolist(), labels)


def _matching_classes(first: Model, second: Model) -> dict[int, int]:
    """The second's number for each of the first's classes. Unless both have the same names, the numbers count."""
    if sorted(first.classes) != sorted(second.classes):
        return {}
    return {k: second.classes.index(name) for k, name in enumerate(first.classes)}


def _players(first: Model, second: Model, groups: bool) -> Players:
    only_first = [name for name in first.feature_names if name not in second.feature_names]
    only_second = [feature for feature in second.features if feature.name not in first.feature_names]
    if only_first and only_second:
        raise InputError(
            f"features are matched by name, but only the first model has {only_first[0]!r}, "
            f"and only the second has {only_second[0].name!r}"
        )
    with_rules = {feature.name: feature for feature in second.features if feature.column is not None}
    features = [with_rules.get(f.name, f) if f.column is None else f for f in first.features] + only_second
    return Players(tuple(feature.name for feature in features), one_hot_groups(features) if groups else ())


def _good_order(classifiers: Sequence[Classifier], columns: list[list[int]]) -> list[int]:
    """For two plain networks, the order that suits their first layers side by side. Else that of the wider model."""
    n = max(map(len, columns))
    layers = [each.layers[0] for each in classifiers if isinstance(each, Network)]
    if n > KEEP_UP_TO and len(layers) == 2 and all(type(layer) is Layer for layer in layers):
        rows = []
        for layer, own in zip(layers, columns, strict=True):
            rows.append(np.zeros((len(layer), n), dtype=np.int64))
            rows[-1][:, own] = layer.weights
        weights = np.unique(np.vstack(rows), axis=0)
        side_by_side = Layer.from_thresholds(weights, [0] * len(weights))
        return list(default_order(Network((side_by_side, Layer.from_thresholds(np.ones((1, len(weights))), [0])))))
    wider = 0 if len(columns[0]) == n else 1
    return [columns[wider][i] for i in Pipeline(classifiers[wider]).order]


def _diagram(classifier: Classifier, columns: list[int], players: Players, order: tuple[int, ...]) -> PlayerDiagram:
    features, members = {variable: i for i, variable in enumerate(columns)}, players.members
    own = tuple(features[variable] for player in order for variable in members[player] if variable in features)
    return PlayerDiagram.of(Pipeline(classifier, Options(order=own)).sdd, players, columns, order)
