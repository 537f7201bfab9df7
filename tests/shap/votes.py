"""Shap scores with no diagram, for a network whose one hidden layer looks at patches that don't overlap.

Each patch casts a vote, the sum that its neurons send to the output. The votes are independent, so the distribution of
their total is a convolution. The integral over t takes all ⌈n/2⌉ points.
"""

import numpy as np
from numpy.polynomial import chebyshev, legendre

from explorer.model.entities import all_entities


def patches_of(network):
    """Each patch's pixels, and its vote for every pattern of them."""
    hidden, output = network.layers
    votes = {}
    for neuron in range(len(hidden)):
        pixels, weights = hidden.inputs_of(neuron)
        sums = (2 * all_entities(len(pixels)).astype(np.int64) - 1) @ weights
        signs = np.where(sums >= hidden.thresholds[neuron], 1, -1)
        votes[tuple(pixels)] = votes.get(tuple(pixels), 0) + output.weights[0, neuron] * signs
    return [(list(pixels), vote) for pixels, vote in votes.items()]


def vote_chances(votes, values, e, p, t):
    """By t: each vote's chance, and how setting each pixel to e rather than drawing it from p changes that."""
    patterns, n = all_entities(len(e)).astype(float), len(e)
    nodes = chebyshev.chebpts1(n + 1)  # both are polynomials in t, of degree n at most
    q = p + (nodes[:, None] + 1) / 2 * (e - p)
    weights = np.ones((len(nodes), 1))
    for i in range(n):
        weights = (weights[:, :, None] * np.stack([1 - q[:, i], q[:, i]], axis=1)[:, None]).reshape(len(nodes), -1)
    spread = np.where(e == p, 1, q * (1 - q))
    columns = []
    for value in values:
        own, bits = weights[:, votes == value], patterns[votes == value]
        effects = (e - p) * ((own @ bits) * (1 - q) - (own @ (1 - bits)) * q) / spread
        columns.append(np.column_stack([own.sum(axis=1), effects]))
    fit = chebyshev.chebfit(nodes, np.stack(columns, axis=1).reshape(len(nodes), -1), n)
    at_t = chebyshev.chebval(2 * t - 1, fit).T.reshape(len(t), len(values), n + 1)
    return at_t[:, :, 0], at_t[:, :, 1:]


def scores(network, entity, probabilities):
    points, weights = legendre.leggauss((len(entity) + 1) // 2)
    t, weights, reach = (points + 1) / 2, weights / 2, int(network.layers[1].reach[0])
    totals, patches = np.arange(-reach, reach + 1), []
    for pixels, votes in patches_of(network):
        values = np.unique(votes)
        patches.append((pixels, values, *vote_chances(votes, values, entity[pixels], probabilities[pixels], t)))

    before = [np.tile(totals == 0, (len(t), 1)).astype(float)]  # the distribution of the votes so far
    for _, values, chances, _ in patches:
        before.append(sum(chances[:, [k]] * np.roll(before[-1], value, axis=1) for k, value in enumerate(values)))
    wins = np.tile(totals >= network.layers[1].thresholds[0], (len(t), 1))  # the chance of label 1, given those
    result = np.zeros(len(entity))
    for (pixels, values, chances, effects), so_far in zip(patches[::-1], before[-2::-1], strict=True):
        after = [np.roll(wins, -value, axis=1) for value in values]
        given_vote = np.stack([(so_far * each).sum(axis=1) for each in after], axis=1)
        result[pixels] = np.einsum("t,tv,tvi->i", weights, given_vote, effects)
        wins = sum(chances[:, [k]] * each for k, each in enumerate(after))
    return result
