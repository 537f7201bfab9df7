"""Independent answers: the definitions, in plain Python and exact fractions."""

from fractions import Fraction
from itertools import combinations, pairwise, product
from math import factorial, prod

import numpy as np
from hypothesis import strategies as st

from explorer.model.entities import all_entities
from explorer.model.features import Feature
from explorer.model.model import Model
from explorer.model.network import Network


def cube(n):
    return list(product((0, 1), repeat=n))


def label(layers, entity):
    """From raw (weights, biases) pairs, with no scaling or thresholds."""
    x = [2 * bit - 1 for bit in entity]
    for weights, biases in layers:
        sums = [sum(w * v for w, v in zip(row, x, strict=True)) + b for row, b in zip(weights, biases, strict=True)]
        x = [1 if total >= 0 else -1 for total in sums]
    return int(x[0] > 0) if len(x) == 1 else sums.index(max(sums))


def truth(layers):
    return {entity: label(layers, entity) for entity in cube(len(layers[0][0][0]))}


@st.composite
def networks(draw, min_features=1, max_features=6, outputs=1):
    """Raw layers with ties, zero weights, constant neurons, even widths and up to four layers."""
    n = draw(st.integers(min_features, max_features))
    shape = [n, *draw(st.lists(st.integers(1, 4), max_size=3)), outputs]
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    values = draw(st.sampled_from([(-1, 1), (-1, 1), (-1, 0, 1), (-3, -2, -1, 0, 1, 2, 5), (-70001, -9, 8, 70000)]))
    biases = draw(st.sampled_from([(0,), (-1, 0, 1), (Fraction(-1, 2), Fraction(3, 10)), (-9, -2, 0, 0, 1, 9)]))
    return [
        (
            rng.choice(values, (width, inputs)).tolist(),
            [biases[k] for k in rng.integers(len(biases), size=width)],
        )
        for inputs, width in pairwise(shape)
    ]


def model_of(layers, groups=()):
    """`groups` has (members, or_none) pairs. Group g's column is named cg."""
    features = [Feature(f"x{i + 1}") for i in range(len(layers[0][0][0]))]
    for g, (members, or_none) in enumerate(groups):
        for i in members:
            features[i] = Feature(f"x{i + 1}", f"c{g}", f"v{i}", or_none=or_none)
    return Model("test", Network.from_real(layers), tuple(features))


def product_rows(probabilities):
    """Independent features, as a weight for every entity."""
    rows = cube(len(probabilities))
    return {row: prod(p if bit else 1 - p for p, bit in zip(probabilities, row, strict=True)) for row in rows}


def game(table, entity, weights, players=None):
    """v(S) for every coalition S of players, each of which is a tuple of features."""
    players = players or [(i,) for i in range(len(entity))]
    v = {}
    for size in range(len(players) + 1):
        for coalition in combinations(range(len(players)), size):
            kept = {i for k in coalition for i in players[k]}
            v[frozenset(coalition)] = sum(
                weight * table[tuple(entity[i] if i in kept else bit for i, bit in enumerate(row))]
                for row, weight in weights.items()
            )
    return v


def scores(v, index="shap"):
    n = max(map(len, v))

    def weight(k):
        return Fraction(factorial(k) * factorial(n - k - 1), factorial(n)) if index == "shap" else Fraction(2, 2**n)

    return [sum(weight(len(s)) * (v[s | {i}] - v[s]) for s in v if i not in s) for i in range(n)]


def interactions(v):
    n = max(map(len, v))
    matrix = np.zeros((n, n))
    for i, j in combinations(range(n), 2):
        matrix[i, j] = matrix[j, i] = sum(
            Fraction(factorial(len(s)) * factorial(n - len(s) - 2), 2 * factorial(n - 1))
            * (v[s | {i, j}] - v[s | {i}] - v[s | {j}] + v[s])
            for s in v
            if not s & {i, j}
        )
    return matrix + np.diag(np.array(scores(v), dtype=float) - matrix.sum(axis=1))


def hidden_sum_counts(network, features):
    """For one hidden layer: how many assignments to `features` give each vector of hidden sums."""
    counts = {(0,) * network.shape[1]: 1}
    for column in network.layers[0].weights.T[list(features)].tolist():
        grown = {}
        for sums, count in counts.items():
            for sign in (-1, 1):
                key = tuple(s + sign * w for s, w in zip(sums, column, strict=True))
                grown[key] = grown.get(key, 0) + count
        counts = grown
    return counts


def label_from_sums(network, sums):
    hidden, output = network.layers
    bits = [int(s + b >= 0) for s, b in zip(sums, hidden.biases, strict=True)]
    return label([(output.weights.tolist(), output.biases)], bits)


def tree_explainer(classifier):
    """The peer: the shap package on a full decision tree of the same function."""
    import shap
    from sklearn.tree import DecisionTreeRegressor

    entities = all_entities(classifier.n_features)
    return shap.TreeExplainer(DecisionTreeRegressor(random_state=0).fit(entities, classifier.predict(entities)))
