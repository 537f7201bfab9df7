"""A user's own players: square regions of a picture, and named groups of features."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.errors import InputError, located
from explorer.model.convolution import Convolution
from explorer.model.model import Model

NamedGroups = tuple[tuple[str, tuple[int, ...]], ...]
"""Each player's name, with its features."""


def pixels(model: Model) -> np.ndarray | None:
    """The features' numbers by channel, row and column, if they are a picture."""
    if model.grid:
        return np.arange(model.n_features).reshape(1, *model.grid)
    first = model.network.layers[0] if model.network else None
    if isinstance(first, Convolution) and len(first.window.size) == 2:
        return first.window.numbering(first.window.channels, first.window.size)
    if model.colour:
        numbers = np.arange(model.n_features).reshape(model.colour)
        return numbers if model.colour[0] <= model.colour[2] else np.moveaxis(numbers, 2, 0)
    return None


def paper_and_ink(*pictures: np.ndarray) -> tuple[float, float]:
    """For bits, 0 and 1. For numbers, the least and the greatest that the pictures have."""
    if pictures[0].dtype == np.uint8:
        return 0, 1
    low, high = min(float(each.min()) for each in pictures), max(float(each.max()) for each in pictures)
    return low, high if high > low else low + 1


def inked(picture: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """1 for each pixel that is nearer to the ink than to the paper of all these pictures."""
    return (picture > sum(paper_and_ink(picture, *others)) / 2).view(np.uint8)


def tiles(model: Model, size: int) -> NamedGroups:
    """Row by row from the top left, with all their channels. The last ones may be smaller."""
    numbers = pixels(model)
    if numbers is None:
        raise InputError("regions need the picture's shape; give it as --grid 14x14 (load(…, grid=(14, 14)) in Python)")
    return tuple(
        (f"tile_{row}_{column}", tuple(sorted(numbers[:, top : top + size, left : left + size].ravel().tolist())))
        for row, top in enumerate(range(0, numbers.shape[1], size), start=1)
        for column, left in enumerate(range(0, numbers.shape[2], size), start=1)
    )


def region_sizes(model: Model) -> range:
    """From single pixels to the whole picture. There are none if the features are no picture."""
    numbers = pixels(model)
    return range(1, 1 if numbers is None else max(numbers.shape[1:]) + 1)


def named_groups(model: Model, groups: Mapping[str, Sequence[str]]) -> NamedGroups:
    """From the features' names. A one-hot column's name stands for all its members."""
    found = []
    for name, features in groups.items():
        with located(f"the group {name!r}"):
            if not np.iterable(features) or not all(isinstance(feature, str) for feature in features):
                raise InputError("it must be a list of the features' names")
            found.append((name, tuple(sorted(model.indices(features)))))
    return tuple(found)


def seated(model: Model, own: NamedGroups, others: NamedGroups) -> NamedGroups:
    """The user's own players, and the `others` that those leave. They stand in the order of their first features."""
    owner: dict[int, str] = {}
    playing = {i for _, features in others for i in features}
    for name, features in own:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"a group needs a name, not {name!r}")
        if not features or not set(features) <= set(range(model.n_features)):
            raise InputError(f"the group {name!r} must have some of the model's features")
        for i in features:
            if i in owner:
                raise InputError(f"the groups {owner[i]!r} and {name!r} overlap: both have {model.feature_names[i]!r}")
            if i not in playing:
                raise InputError(f"{name!r} has {model.feature_names[i]!r}, which is outside the focus")
            owner[i] = name
    players = dict(own)
    for column, features in others:
        owners = {owner.get(i) for i in features}
        if len(owners) > 1:
            name = min(name for name in owners if name)
            raise InputError(f"{name!r} splits the one-hot column {column!r}; take all its categories, or none")
        if owners == {None}:
            if column in players:
                raise InputError(f"the group {column!r} has the name of a player that is not in it")
            players[column] = features
    return tuple(sorted(players.items(), key=lambda player: min(player[1])))
