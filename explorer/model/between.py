"""A model of any size, between an entity and one reference row. That is a small model, which every stage can show."""

from dataclasses import replace

import numpy as np

from explorer.errors import InputError, counted
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.features import Feature
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.model.regions import NamedGroups, pixels, region_sizes
from explorer.model.switches import Switches, differing

REFERENCE = "the reference"
"""The name of the background over switches, whose one row has them all off."""
MOST_SWITCHES = 18
"""Over this many, a network of some hundred neurons compiles in a moment."""
_MOST_WORK, _FEWEST_SWITCHES = 2**33, 8
"""The work is the settings of the switches, times the weights that each one meets."""
NO_DIFFERENCE = "no difference"
"""The one switch between an entity and a reference that are the same. It changes nothing."""
_NO_REFERENCE = "a circuit over regions or groups needs a background of one row, which is the reference"


def against(reference: np.ndarray, name: str = REFERENCE) -> Distribution:
    return Distribution("background", table=EntityTable(name, reference[None], np.ones(1, dtype=np.int64)))


def differing_players(model: Model, game: Game, entity: np.ndarray) -> NamedGroups:
    """Those whose values in some row of the game's background are not the entity's."""
    if game.distribution.table is None:
        raise InputError(_NO_REFERENCE)
    seats = game.seats(model)
    differs = differing(entity, game.distribution.table.bits, [features for _, features in seats])
    return tuple(seats[k] for k in np.flatnonzero(differs.any(axis=0)))


def between(model: Model, game: Game, entity: np.ndarray) -> tuple[Model, Game]:
    """The model and the game whose features are the `differing_players`. The entity has all 1, and the reference 0."""
    if game.reference is None:
        raise InputError(_NO_REFERENCE)
    small, small_game, _ = over_switches(model, game, entity, game.reference)
    return small, small_game


def over_switches(model: Model, game: Game, entity: np.ndarray, reference: np.ndarray) -> tuple[Model, Game, Switches]:
    """Each player that differs from some row of the background switches between the entity and this reference."""
    players = differing_players(model, game, entity)
    how = (
        f"They differ in {counted(len(players), 'region' if game.regions else 'player')}. "
        "Each is a feature here, with 1 for the entity's values and 0 for the reference's."
    )
    if not players:
        players, how = ((NO_DIFFERENCE, tuple(range(model.n_features))),), "The two are the same in every player."
    switches = Switches.between(entity, reference, [own for _, own in players])
    whose = f"This is the circuit of {model.name} between one entity and one reference, not that of the whole model."
    name, features = f"{model.name} between an entity and a reference", tuple(Feature(name) for name, _ in players)
    class_index = game.for_entity(model, entity).class_index
    small_game = Game(class_index, distribution=against(np.zeros(len(players), dtype=np.uint8)))
    small = Model(name, model.classifier.switched(switches), features, model.classes, f"{whose} {how}")
    return small, replace(small_game, model_output=game.model_output), switches


def on_own_features(model: Model, switches: Switches) -> Model:
    """Where each feature is a switch, the small model keeps the names and the grid."""
    return replace(model, classifier=model.classifier.switched(switches), entities=None, weights=())


def with_edit(whole: Model, small: Model, edited: Model) -> Model:
    """The whole model with an edit that was made `on_own_features`."""
    assert isinstance(whole.classifier, RealNetwork) and small.network and isinstance(edited.classifier, Network)
    return replace(edited, classifier=whole.classifier.edited_as(small.network, edited.classifier))


def check_apart(small: Model) -> None:
    """For the questions about all the entities between two."""
    if small.feature_names == (NO_DIFFERENCE,):
        raise InputError("the entity and the reference are the same in every player, so no entity lies between them")


def most_switches(model: Model) -> int:
    """Fewer for a larger network."""
    later = model.classifier.later_layers if isinstance(model.classifier, Network | RealNetwork) else ()
    weights = sum(len(layer) * len(layer.inputs_of(0)[0]) for layer in later)
    return min(max((_MOST_WORK // max(weights, 1)).bit_length() - 1, _FEWEST_SWITCHES), MOST_SWITCHES)


def game_that_compiles(
    model: Model, game: Game, entity: np.ndarray, reference: np.ndarray, most: int = MOST_SWITCHES, finest: int = 0
) -> Game:
    """Against the reference, with the finest players of which no more than `most` differ.

    Those are the model's own; or a picture's regions; or else runs of the players that differ.
    No region's side is shorter than `finest`.
    """
    game = replace(game, focus=(), regions=0, named_groups=(), distribution=against(reference, "a reference"))
    if not model.groups and (numbers := pixels(model)) is not None:
        rows, columns = np.nonzero((entity != reference)[numbers].any(axis=0))
        for size in region_sizes(model)[max(finest - 1, 0) :]:
            if len(set(zip((rows // size).tolist(), (columns // size).tolist(), strict=True))) <= most:
                return game if size == len(numbers) == 1 else replace(game, regions=size)
    apart = differing_players(model, game, entity)
    if len(apart) <= most:
        return game
    runs = [[apart[i] for i in run] for run in np.array_split(np.arange(len(apart)), most) if len(run) > 1]
    groups = [(f"{run[0][0]} to {run[-1][0]}", tuple(sorted(i for _, own in run for i in own))) for run in runs]
    return replace(game, named_groups=tuple(groups))
