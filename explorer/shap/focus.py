"""A few features worth scoring exactly, chosen from an estimate of every score."""

import numpy as np

from explorer import budget
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.players import Players

FEWEST, MOST = 12, 20
"""Features. Up to MOST, a focus of nearly any network compiles."""
CANDIDATES = 160
TRIES, SECONDS = 2000, 1.5


def suggest(
    classifier: Classifier, players: Players, entity: np.ndarray, mixture: Mixture, scores: np.ndarray
) -> list[int]:
    """The features of the players that most support the entity's label.

    A focus has scores other than 0 only if its features can change the label while the rest are held. So it starts
    from a few players whose change does that, and is filled up with the next strongest.
    """
    features = [[v for v in members if v < len(entity)] for members in players.members]
    label = int(classifier.predict(entity[None])[0])
    support = scores if label else -scores
    enough = _few_that_change(classifier, entity, label, _flips(players, entity, mixture), support)
    focus = [v for i in enough for v in features[i]]
    if len(focus) > MOST:
        focus = []
    wanted = max(FEWEST, 2 * len(focus))  # if nearly all of a focus must flip, its scores are tiny
    for i in np.argsort(-support, kind="stable").tolist():
        if features[i][0] not in focus and len(focus) < wanted and len(focus) + len(features[i]) <= MOST:
            focus += features[i]
    return sorted(focus)


def _flips(players: Players, entity: np.ndarray, mixture: Mixture) -> np.ndarray:
    """For each player, the features to flip for its likeliest other value."""
    e, p = players.encode(entity[None])[0], mixture.shares @ mixture.rows
    flips = np.zeros((len(players), players.n_variables), dtype=np.uint8)
    for i, members in enumerate(players.members):
        if len(members) == 1:
            flips[i, members] = 1
        else:
            flips[i, members] = e[list(members)]
            flips[i, max((v for v in members if not e[v]), key=p.__getitem__)] = 1
    return flips[:, : len(entity)]


def _few_that_change(
    classifier: Classifier, entity: np.ndarray, label: int, flips: np.ndarray, support: np.ndarray
) -> list[int]:
    """A local search: keep most of the best set so far, and complete it with other players of large support."""
    candidates = np.argsort(-support, kind="stable")[:CANDIDATES]
    candidates = candidates[support[candidates] > 0]
    best = _enough_in_order(classifier, entity, label, flips, candidates)
    rng, deadline = np.random.default_rng(0), budget.clock() + SECONDS
    for attempt in range(TRIES):
        if len(best) <= MOST // 2 or budget.clock() > deadline:
            break
        budget.tick("Choosing a focus", attempt / TRIES)
        kept, others = rng.permutation(best)[3:], np.setdiff1d(candidates, best)
        others = others[np.argsort(-support[others] * rng.lognormal(0, 0.5, len(others)))]
        found = _enough_in_order(classifier, entity, label, flips, np.concatenate([kept, others[:MOST]]))
        if 0 < len(found) <= len(best):
            best = found
    return best


def _enough_in_order(
    classifier: Classifier, entity: np.ndarray, label: int, flips: np.ndarray, order: np.ndarray
) -> list[int]:
    """Change players in this order until the label changes, then take back any not needed. Empty if it never does."""
    walk = entity ^ np.bitwise_xor.accumulate(flips[order], axis=0)
    changed = np.flatnonzero(classifier.predict(walk) != label)
    if len(changed) == 0:
        return []
    kept, other = order[: changed[0] + 1].tolist(), walk[changed[0]]
    while True:
        spare = np.flatnonzero(classifier.predict(other ^ flips[kept]) != label)
        if len(spare) == 0:
            return kept
        other = other ^ flips[kept.pop(spare[-1])]
