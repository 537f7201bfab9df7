"""The map against brute force over all entities."""

from collections import Counter
from itertools import permutations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from explorer import load, pipeline
from explorer.figures.colours import LIGHT
from explorer.figures.map import picture, terrain
from explorer.figures.map.frame import Frame
from explorer.figures.map.orders import chances_in_order, steps_in_orders
from explorer.figures.map.places import map_of, walk_of
from explorer.figures.scene import Box, Dots, Raster, Sight
from explorer.figures.style import PRINT
from explorer.figures.svg import svg_of
from explorer.logic import flows
from explorer.logic.leaves import holds
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.words import score, shortened
from tests import oracle


class Game:
    """A random game on a network: one-hot groups, a distribution with a weight for every entity, and an entity."""

    def __init__(self, layers, seed, kind):
        rng, n = np.random.default_rng(seed), len(layers[0][0][0])
        shuffled = rng.permutation(n).tolist()
        cuts = [(0, 2), (2, 5)][: rng.integers(3)]
        groups = [(sorted(shuffled[a:b]), bool(rng.integers(2))) for a, b in cuts if len(shuffled[a:b]) > 1]
        self.rng, self.model, self.truth = rng, oracle.model_of(layers, groups), oracle.truth(layers)
        self.players = Players(self.model.feature_names, self.model.groups)
        self.seats = [tuple(i for i in members if i < n) for members in self.players.members]
        possible = [e for e in oracle.cube(n) if all(group.admits(np.array([e]))[0] for group in self.model.groups)]
        self.entity = np.array(possible[rng.integers(len(possible))], dtype=np.uint8)
        rows, counts = [possible[k] for k in rng.integers(len(possible), size=6)], rng.integers(1, 9, size=6)
        table = EntityTable("rows", np.array(rows, dtype=np.uint8), counts)
        self.mixture = Distribution(kind, table=table).mixture(self.players)
        if kind == "uniform":
            rows, counts = possible, np.ones(len(possible))

        def share(entity, features):
            alike = [all(row[i] == entity[i] for i in features) for row in rows]
            return counts[alike].sum() / counts.sum()

        parts = self.seats if kind == "marginals" else [range(n)]
        self.weights = {e: np.prod([share(e, part) for part in parts]) for e in possible}

    def sdd(self, order, vtree="right-linear"):
        return Pipeline(self.model.classifier, Options(vtree=vtree, order=tuple(order))).sdd

    def in_order(self, seats):
        return self.sdd([i for seat in seats for i in seat])


def map_svg(places, notes=None):
    return svg_of(picture.map_figure(places, notes or picture.Notes(), None, PRINT))


def games(most=6):
    kinds = st.sampled_from(["uniform", "marginals", "background"])
    return st.builds(Game, oracle.networks(max_features=most), st.integers(0, 2**32), kinds)


def is_true(sdd, node, entity):
    if node < sdd.first:
        return holds(node, entity)
    return any(is_true(sdd, prime, entity) and is_true(sdd, sub, entity) for prime, sub in sdd.elements_of(node))


def passed(sdd, node, entity, in_prime=False):
    """The nodes that an entity passes, each with the sub that it goes on to."""
    if node < sdd.first:
        return [(node, int(holds(node, entity)))] if node > 1 and not in_prime else []
    prime, sub = next(pair for pair in sdd.elements_of(node) if is_true(sdd, pair[0], entity))
    return [(node, sub), *passed(sdd, prime, entity, True), *passed(sdd, sub, entity, in_prime)]


@settings(max_examples=150)
@given(games(), st.sampled_from([*KINDS, "right-linear", "in turns", "in turns"]))
def test_probabilities_and_flows_equal_brute_force(game, vtree):
    if vtree == "in turns":
        sdd = game.in_order([game.seats[k] for k in game.rng.permutation(len(game.seats))])
    else:
        sdd = game.sdd(game.rng.permutation(game.model.n_features).tolist(), vtree)
    places = map_of(sdd, game.players, game.mixture)
    flow, ones, carried = Counter(), Counter(), Counter()
    for entity, weight in game.weights.items():
        for node, sub in [*passed(sdd, sdd.root, entity), (game.truth[entity], None)]:
            flow[node] += weight
            ones[node] += weight * game.truth[entity]
            carried[node, sub] += weight

    assert set(places.nodes.tolist()) >= set(range(sdd.first, sdd.first + sdd.n_decisions))
    assert places.base == pytest.approx(sum(weight * game.truth[e] for e, weight in game.weights.items()))
    level = np.argsort(sdd.vtree.order)
    for node in places.nodes.tolist():
        assert places.flow[node] == pytest.approx(flow[node], abs=1e-12)
        assert node <= 1 or (places.flow[node] == 0) == (flow[node] == 0)
        in_group = any(min(level[list(seat)]) < places.row[node] <= max(level[list(seat)]) for seat in game.seats)
        plain = sdd.vtree.is_right_linear and not in_group
        if flow[node] and not (plain and len(game.mixture.rows) > 1):
            assert places.probability[node] == pytest.approx(ones[node] / flow[node])
        if plain or not flow[node]:
            chance = sum(weight * is_true(sdd, node, entity) for entity, weight in game.weights.items())
            assert places.probability[node] == pytest.approx(chance)
    edges = places.edges[~places.edges.dashed] if not sdd.vtree.is_right_linear else places.edges
    for tail, head, share in zip(edges.tails.tolist(), edges.heads.tolist(), edges.flow, strict=True):
        assert share == pytest.approx(carried[tail, head], abs=1e-12)
    walk = walk_of(sdd, places, game.entity)
    assert walk.label == game.truth[tuple(game.entity)]
    assert set(walk.nodes) >= {node for node, _ in passed(sdd, sdd.root, game.entity) if node >= sdd.first}


@settings(max_examples=40)
@given(games(most=5).filter(lambda game: len(game.seats) <= 4))
@example(Game([([[-1, 1, 1, 1]], [0])], 303, "background"))
def test_the_mean_step_over_all_orders_is_shap(game):
    v, n = oracle.game(game.truth, tuple(game.entity), game.weights, game.seats), len(game.seats)
    steps = []
    for order in permutations(range(n)):
        sdd = game.in_order([game.seats[k] for k in order])
        walk = walk_of(sdd, map_of(sdd, game.players, game.mixture), game.entity)
        for turn, k in enumerate(order):
            assert walk.steps[k] == pytest.approx(v[frozenset(order[: turn + 1])] - v[frozenset(order[:turn])])
        assert walk.legs[0][0].probability == pytest.approx(v[frozenset()])
        assert walk.legs[-1][1].probability == game.truth[tuple(game.entity)]
        steps.append([walk.steps[k] for k in range(n)])
    assert np.mean(steps, axis=0) == pytest.approx(np.array(oracle.scores(v), dtype=float))

    scored = Pipeline(game.model.classifier, players=game.players).value(pipeline.game_sdd)
    found = steps_in_orders(scored, game.players, game.entity, game.mixture)
    assert found.complete
    in_turn = sorted(range(len(found.players)), key=lambda k: found.players[k].tolist())
    assert found.steps[in_turn] == pytest.approx(np.array(steps))
    order = found.players[-1].tolist()
    chances = chances_in_order(scored, game.players, game.entity, game.mixture, order, range(n + 1))
    assert chances == pytest.approx([v[frozenset(order[:k])] for k in range(n + 1)])


def test_too_many_scattered_categories_are_estimated_and_said_to_be(monkeypatch):
    layers = [([[1, -1, 1, 1, -1, 1, 1, -1, 1, 1, 1, -1, -1, 1, 1]], [0])]
    model = oracle.model_of(layers, [(range(k, 15, 5), False) for k in range(5)])
    players = Players(model.feature_names, model.groups)
    sdd, mixture = Pipeline(model.classifier, Options(order=tuple(range(15)))).sdd, Distribution().mixture(players)
    exact = map_of(sdd, players, mixture)
    monkeypatch.setattr(flows, "_MOST_VISITS", 200_000)
    rough = map_of(sdd, players, mixture)
    assert (exact.estimated, rough.estimated) == (False, True)
    assert 0 < np.abs(rough.flow - exact.flow).max() < 0.15
    assert "estimated" in map_svg(rough)


def uniform_map(model):
    players = Players(model.feature_names)
    sdd = Pipeline.of(model, 1).sdd
    return sdd, map_of(sdd, players, Distribution().mixture(players))


def frame_of(places, sight=None):
    return Frame(places, Box(0, 0, 400, 520), PRINT, sight or Sight())


@pytest.mark.parametrize("name", ["housing", "digits"])
def test_every_node_is_drawn_and_zoom_parts_those_that_share_a_spot(name):
    sdd, places = uniform_map(load(name))
    frame = frame_of(places)
    dots = np.vstack([mark.circles for mark in terrain.terrain(frame, LIGHT) if isinstance(mark, Dots)])
    assert len(dots) == len(places.nodes) > sdd.n_decisions
    assert ((dots[:, :2] > 0) & (dots[:, :2] < (400, 520))).all()

    fullest = int(np.diff(places.spot_starts).argmax())
    crowd = places.nodes[places.spot_starts[fullest] : places.spot_starts[fullest + 1]]
    near = frame_of(places, Sight().zoomed(200))
    circles = near.circles(crowd)
    assert len(crowd) > 5
    assert np.diff(np.sort(circles[:, 1])).min() > 2 * circles[:, 2].min()
    assert [near.node_at(x, y) for x, y, _ in circles] == crowd.tolist()


def test_a_large_sdd_is_drawn_as_density_until_zoom_brings_few_nodes_into_sight():
    _, places = uniform_map(Model.of(Network.random((18, 18, 1), 1)))
    assert len(places.nodes) > 2 * terrain.MOST_DOTS
    whole, near = (list(terrain.terrain(frame_of(places, Sight().zoomed(z)), LIGHT)) for z in (1, 12))
    (density,) = [mark for mark in whole if isinstance(mark, Raster)]
    fullest = np.bincount(places.row[places.nodes]).argmax()
    x, _, _ = frame_of(places).circles(places.nodes[places.row[places.nodes] == fullest]).T
    middle = int(frame_of(places).y(fullest) - density.box.top)
    assert density.pixels[middle, (x - density.box.left).astype(int), 3].min() > 0
    assert not density.pixels[0, :, 3].any()
    assert not any(isinstance(mark, Raster) for mark in near)


def test_the_svg_has_every_node_and_keeps_names_as_text():
    names = ["<1H OCEAN", "a&b", '"q"', "größe"]
    sdd, places = uniform_map(Model.of(Network.random((4, 1), 0)).renamed(names))
    walk = walk_of(sdd, places, np.array([1, 0, 1, 1], dtype=np.uint8))
    assert len(ElementTree.fromstring(map_svg(places)).findall(".//{*}circle")) == len(places.nodes)
    texts = {text.text for text in ElementTree.fromstring(map_svg(places, picture.Notes(walk))).iter() if text.text}
    assert texts >= {*names, "step", f"average label {sdd.model_count() / 16:.3f}"}


def test_long_names_that_differ_only_in_the_middle_stay_apart():
    kinds = ["mean", "worst", "error"]
    parts = ["radius", "texture", "area", "concavity", "concave points", "symmetry", "fractal", "x1", "x2", "perimeter"]
    names = [f"measurement_of_the_{kind}_{part}_in_the_sample > 10.5" for kind in kinds for part in parts]
    short = shortened(names, 20, len)
    assert len(set(short)) == 30
    assert max(map(len, short)) <= 20
    assert shortened(["age > 40"], 20, len) == ["age > 40"]


def test_fractions_are_shown_only_where_they_are_exact():
    assert [score(x, True) for x in (-1 / 6, 5 / 12, 1e-17, 1.0, 2**-0.5)] == ["−1/6", "+5/12", "0", "+1", "+0.707"]
