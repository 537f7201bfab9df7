"""Counts and counterfactuals near one entity, against going through every possible entity."""

import math
from dataclasses import replace

import numpy as np
import pytest

from explorer import LimitError, budget, load, save
from explorer.model.distribution import Mixture
from explorer.model.features import Group
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.questions import counterfactual, near
from explorer.questions.diagram import player_diagram
from tests.model import shapes
from tests.test_cli import ask


def setting(seed):
    """A network, its players, all their possible entities, and how far each is from one of them."""
    rng = np.random.default_rng(seed)
    network = [
        lambda: shapes.mixed(seed),
        lambda: Network.random((13, 5, 3), seed).for_class(seed % 3),
        lambda: shapes.with_real_head(Network.random((12, 4, 1), seed), seed),
        lambda: Network.random((9, 1), seed),
    ][seed % 4]()
    groups = (Group("g", (1, 3, 4), False, tuple("abc")), Group("h", (6, 7), True, tuple("de")))[: seed % 3]
    players = Players(tuple(f"x{i}" for i in range(network.n_features)), groups)
    entities = players.possible_entities()
    centre = entities[rng.integers(len(entities))]
    return rng, network, players, entities, centre, players.values(entities) != players.values(centre[None])


def chances_of(entities, players, mixture):
    values = players.encode(entities)
    return sum(
        share * np.where(values, p, np.where(players.grouped, 1, 1 - p)).prod(axis=1)
        for p, share in zip(mixture.rows, mixture.shares, strict=True)
    )


@pytest.mark.parametrize("seed", range(48))
def test_counts_equal_brute_force(seed):
    rng, network, players, entities, centre, differs = setting(seed)
    rows = players.encode(entities[rng.integers(len(entities), size=rng.choice([1, 3, 30]))]).astype(float)
    mixture = Mixture(rows.mean(axis=0)[None], np.ones(1))  # of few rows, marginals have 0s and 1s
    if seed % 5 == 0:
        mixture = Mixture(rows, np.full(len(rows), 1 / len(rows)))
    where = Network.random((network.n_features, 2, 1), seed) if seed % 7 < 3 else None
    radius = int(rng.integers(0, len(players) + 2))

    found = near.count_by_trying(network, players, mixture, where, centre, radius)
    met = (differs.sum(axis=1) <= radius) & (True if where is None else where.predict(entities) > 0)
    models, chances = met & (network.predict(entities) > 0), chances_of(entities, players, mixture)
    assert (found.entities, found.models) == (met.sum(), models.sum())
    assert found.probability == pytest.approx(chances @ met, abs=1e-12)
    assert found.label_probability == (pytest.approx(chances @ models / (chances @ met)) if chances @ met else None)


@pytest.mark.parametrize("seed", range(48))
def test_a_counterfactual_is_nearest_and_its_bound_holds(seed):
    rng, network, players, entities, centre, differs = setting(seed)
    fixed = rng.permutation(len(players))[: rng.integers(len(players) + 1)].tolist()
    others = (network.predict(entities) != network.predict(centre[None])) & ~differs[:, fixed].any(axis=1)
    distances = dict(zip(map(tuple, entities[others].tolist()), differs[others].sum(axis=1).tolist(), strict=True))
    least, moves = min(distances.values(), default=None), near.Moves.of(centre, players, fixed)

    diagram = Pipeline(network, players=players).value(player_diagram)
    for found in (counterfactual.on_diagram(diagram, centre, fixed), counterfactual.by_search(network, moves, 10)):
        assert (found.flips, found.at_least) == (least, least or len(players) - len(fixed) + 1)
        assert found.is_impossible == (least is None)
        assert found.entity is None if least is None else distances[tuple(found.entity)] == least

    hurried = counterfactual.by_search(network, moves, 0)
    assert hurried.at_least == 1
    assert hurried.entity is None or distances[tuple(hurried.entity)] == hurried.flips


def test_a_search_that_runs_out_of_memory_keeps_its_example_and_its_bound():
    network, centre = Network.from_real([([[1] * 60], [46.5])]), np.zeros(60, dtype=np.uint8)  # it fires at seven 1s
    moves = near.Moves.of(centre, Players(("",) * 60))
    with budget.within(replace(budget.current(), memory=2**20)):
        found = counterfactual.by_search(network, moves, 1000)
    assert found.flips == sum(found.entity) == 7
    assert 1 < found.at_least < 7


def test_a_wide_network_is_counted_without_a_circuit():
    network, centre = Network.random((100, 30, 1)), np.zeros(100, dtype=np.uint8)
    pipeline = Pipeline(network)
    uniform = Mixture(np.full((1, 100), 0.5), np.ones(1))
    flips = np.eye(100, dtype=np.uint8)
    ball = np.unique(np.vstack([centre, flips, (flips[:, None] | flips).reshape(-1, 100)]), axis=0)
    found = near.count(pipeline, uniform, None, centre, 2)
    assert (found.entities, found.models) == (1 + 100 + math.comb(100, 2), network.predict(ball).sum())
    with pytest.raises(LimitError, match=r"within 20 flips .* a radius of \d fits"):
        near.count(pipeline, uniform, None, centre, 20)


def test_the_command_changes_a_group_to_another_category_and_keeps_what_is_fixed():
    model = load("housing")
    entities = Players(model.feature_names, model.groups).possible_entities()
    entity, fixed = model.entities.bits[0], "median_income > 3.87"
    found = ask("counterfactual", "housing", "--entity", ",".join(map(str, entity)), "--fixed", fixed)
    column = model.feature_names.index(fixed)
    others = entities[
        (model.network.predict(entities) != model.network.predict(entity[None]))
        & (entities[:, column] == entity[column])
    ]
    distances = (others != entity).sum(axis=1) - (others[:, :5] != entity[:5]).any(axis=1)
    assert found["flips"] == found["at_least"] == [distances.min()]
    assert found["entities"][0] in others[distances == distances.min()].tolist()


def test_the_commands_answer_for_a_network_of_ten_classes_that_does_not_compile(tmp_path):
    network, entity = Network.random((120, 40, 10), 3), np.arange(120, dtype=np.uint8) % 2
    save(Model.of(network), tmp_path / "wide.json")
    given = tmp_path / "wide.json", "--entity", ",".join(map(str, entity))
    own, neighbours = network.predict(entity[None])[0], network.predict(entity ^ np.eye(120, dtype=np.uint8))
    counted = ask("count", *given, "--radius", 1)
    assert (counted["entities"], counted["models"]) == (121, 1 + (neighbours == own).sum())
    found = ask("counterfactual", *given)
    other = np.array(found["entities"], dtype=np.uint8)
    assert network.predict(other)[0] != own
    assert found["at_least"][0] <= found["flips"][0] == (other != entity).sum()
    assert (found["at_least"] == [1]) == (neighbours != own).any()
