"""Scores against a background, by regions and groups, beside the definition and beside the circuit."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner

import explorer
from explorer import InputError, LimitError
from explorer.cli import program
from explorer.logic.options import Options
from explorer.model.between import between, differing_players, game_that_compiles
from explorer.model.convolution import Convolution, Window
from explorer.model.features import Feature
from explorer.model.game import Game
from explorer.model.layers import Layer
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork
from explorer.pipeline import Pipeline
from explorer.questions.row_by_row import RowByRow
from explorer.shap.sampling import Effort
from explorer.workspace import editing, lesson_file
from tests import oracle
from tests.model import shapes


def by_definition(model, k, entity, rows, players):
    v = {}
    for size in range(len(players) + 1):
        for coalition in combinations(range(len(players)), size):
            mixed, kept = rows.copy(), [i for player in coalition for i in players[player]]
            mixed[:, kept] = entity[kept]
            v[frozenset(coalition)] = np.mean(model.classifier.predict(mixed) == k)
    return v


def check(model, explainer, entities, rows, players):
    found, banzhaf, matrices = explainer(entities), explainer(entities, "banzhaf"), explainer.interactions(entities)
    for e, entity in enumerate(entities):
        v = by_definition(model, found.classes[e], entity, rows, players)
        assert np.abs(found.values[e] - oracle.scores(v)).max() < 1e-12
        assert np.abs(banzhaf.values[e] - oracle.scores(v, "banzhaf")).max() < 1e-12
        assert np.abs(matrices[e] - oracle.interactions(v)).max() < 1e-12
        assert found.base_values[e] == pytest.approx(v[frozenset()], abs=1e-12)
    return np.abs(found.values).sum()


def real(seed):
    rng = np.random.default_rng(seed)
    return RealNetwork(rng.normal(size=(6, 12)), rng.normal(size=6), Network.random((6, 4, 3), seed))


def some_rows(model, count, seed):
    rng = np.random.default_rng(seed)
    if model.classifier.enters_at == "numbers":
        return rng.integers(-2, 3, (count, model.n_features)) / 3
    return rng.integers(2, size=(count, model.n_features), dtype=np.uint8)


KINDS = {
    "dense": lambda seed: Network.random((12, 7, 5, 4), seed),
    "convolution, pooling and sparse": lambda seed: shapes.mixed(seed, outputs=1 + 2 * (seed % 2)),
    "levels": shapes.with_levels,
    "real head": lambda seed: shapes.with_real_head(shapes.mixed(seed), seed),
    "real inputs": real,
    "formula": lambda seed: explorer.from_formula("(a | b) & (c | ~d) | e & ~a & f").classifier,
}


@pytest.mark.parametrize("kind", KINDS)
def test_groups_have_the_scores_of_the_definition(kind):
    total = 0
    for seed in range(6):
        model = Model.of(KINDS[kind](seed))
        owners = np.random.default_rng(seed).integers(5, size=model.n_features)
        players = sorted(np.flatnonzero(owners == k).tolist() for k in np.unique(owners))
        groups = {f"g{p[0]}": [model.feature_names[i] for i in p] for p in reversed(players) if len(p) > 1}
        rows = some_rows(model, 5, seed)[[0, 1, 1, 2, 3, 4]]
        total += check(
            model, explorer.Explainer(model, background=rows[:5], groups=groups), rows[4:], rows[:5], players
        )
    assert total > 0.5


@pytest.mark.parametrize("kind", ["dense", "real inputs"])
def test_regions_go_row_by_row_and_the_last_are_smaller(kind):
    model = Model.of(KINDS[kind](3)).on_grid((3, 4))
    rows = some_rows(model, 9, 0)
    explainer = explorer.Explainer(model, background=rows[:3], regions=2)
    assert check(model, explainer, rows[3:], rows[:3], [[0, 1, 4, 5], [2, 3, 6, 7], [8, 9], [10, 11]]) > 0
    found = explainer(rows[3:])
    assert found.feature_names == ["tile_1_1", "tile_1_2", "tile_2_1", "tile_2_2"]
    assert np.array_equal(found.classes, model.classifier.predict(rows[3:])) and found.labels.all()


@pytest.mark.parametrize("last", [False, True])
def test_a_region_has_all_its_channels(last):
    filters = np.random.default_rng(1).choice([-1, 1], (3, 2, 2, 2))
    first = Convolution.from_thresholds(Window(2, (2, 3), (2, 2), channels_last=last), filters, [0, 1, 0])
    model = Model.of(Network((first, Layer.from_thresholds([[1, -1, 1, 1, -1, 2]], [0]))))
    players = [[0, 1, 2, 3, 6, 7, 8, 9], [4, 5, 10, 11]] if last else [[0, 1, 3, 4, 6, 7, 9, 10], [2, 5, 8, 11]]
    rows = some_rows(model, 8, 2)
    assert check(model, explorer.Explainer(model, background=rows[:4], regions=2), rows[4:], rows[:4], players) > 0


@pytest.mark.parametrize(
    "network",
    [Network.random((17, 9, 5, 1), 1), shapes.convolutional((4, 5), [(2, 2, 1), "pool"], 3), shapes.with_levels(1)],
)
def test_both_ways_agree_where_a_network_compiles(network):
    model = Model.of(network)
    rows = some_rows(model, 8, 5)
    rows[0] = 1 - rows[7]  # more players differ than one block holds
    compiled = explorer.Explainer(model, background=rows[:5])
    other = RowByRow(model, compiled.game, Options(), "circuit")
    for index in ("shap", "banzhaf"):
        expected = compiled(rows[4:], index)
        assert np.abs(expected.values).max() > 0
        assert np.abs(other.explain(rows[4:], index, Effort()).values - expected.values).max() < 1e-12
    assert np.abs(other.interactions(rows[4:]) - compiled.interactions(rows[4:])).max() < 1e-12


def one_hot():
    features = [Feature(f"c={v}", "c", equals=v, or_none=True) for v in "uvw"] + [Feature(name) for name in "abd"]
    return Model("m", Network.random((6, 5, 1), 4), tuple(features))


def test_a_one_hot_column_stays_one_player_and_a_focus_holds_the_rest():
    model, rows = one_hot(), np.array([[1, 0, 0, 1, 1, 0], [0, 0, 0, 0, 1, 1], [0, 1, 0, 0, 0, 1], [0, 0, 1, 1, 0, 0]])
    explainer = explorer.Explainer(model, background=rows[:2], groups={"ad": ["a", "d"]})
    assert check(model, explainer, rows[2:], rows[:2], [[0, 1, 2], [3, 5], [4]]) > 0
    found = explorer.Explainer(model, background=rows[:2], groups={"ad": ["a", "d"]}, focus=["c", "a", "d"])(rows[3])
    held = np.where(np.arange(6) == 4, rows[3], rows[:2])
    assert np.allclose(found.values[0], oracle.scores(by_definition(model, 1, rows[3], held, [[0, 1, 2], [3, 5]])))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": {"p": ["a", "b"], "q": ["b", "d"]}}, "'p' and 'q' overlap"),
        ({"groups": {"p": ["a", "c=u"]}}, "splits the one-hot column 'c'"),
        ({"groups": {"d": ["a", "b"]}}, "name of a player"),
        ({"groups": {"p": ["z"]}}, "the group 'p': no feature is named 'z'"),
        ({"groups": {"p": []}}, "must have some"),
        ({"groups": {"p": ["a"]}, "background": None}, "need a table as --background"),
        ({"regions": 2}, "--grid"),
        ({"regions": 1.5}, "whole number"),
    ],
)
def test_players_that_make_no_game_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        explorer.Explainer(one_hot(), **{"background": [[1, 0, 0, 0, 0, 0]]} | options)


@pytest.fixture(scope="module")
def large():
    model = Model.of(Network.random((144, 32, 16, 4), 2)).on_grid((12, 12))
    return model, some_rows(model, 1, 1)[0], np.zeros((1, 144), dtype=np.uint8)


def test_a_network_that_does_not_compile_is_scored_where_few_differ(large):
    model, entity, _ = large
    near = np.tile(entity, (40, 1))
    apart = [3, 20, 41, 77, 90, 101, 130]
    near[:, apart] ^= some_rows(model, 40, 0)[:, :7]
    found = explorer.Explainer(model, background=near)(entity)
    expected = oracle.scores(by_definition(model, found.classes[0], entity, near, [[i] for i in apart]))
    assert np.abs(expected).max() > 0 and np.abs(found.values[0, apart] - expected).max() < 1e-12
    assert not np.delete(found.values[0], apart).any()


def test_too_many_players_are_refused_with_regions_that_fit(large):
    model, entity, blank = large
    with pytest.raises(LimitError, match=rf"in {entity.sum()} players.*--regions 3"):
        explorer.Explainer(model, background=blank)(entity)
    exact = explorer.Explainer(model, background=blank, regions=3)(entity)
    guess = explorer.Explainer(model, background=blank, regions=3, method="sampling")(entity)
    assert (np.abs(guess.values - exact.values) <= 5 * guess.standard_errors).all()


def test_a_refusal_looks_at_the_entities_of_every_class(large):
    model, entity, blank = large
    corner = np.zeros((200, 12, 12), dtype=np.uint8)  # regions of 2 would do for these
    corner[:, :8, :8] = np.random.default_rng(0).random((200, 8, 8)) < 0.8
    corner = corner.reshape(200, -1)
    classes = model.classifier.predict(corner)
    other = corner[classes != model.classifier.predict(entity[None])[0]][0]
    for rows in ([other, entity], [entity, other]):
        with pytest.raises(LimitError, match=r"entity \d differs.*--regions 3"):
            explorer.Explainer(model, background=blank)(np.array(rows))


@pytest.mark.parametrize("grid", [(12, 12), None])
def test_the_chosen_players_give_a_circuit_with_the_same_scores(large, grid):
    model, entity, blank = replace(large[0], grid=grid), *large[1:]
    game = game_that_compiles(model, Game.default(model), entity, blank[0], most=12)
    assert game.regions == (4 if grid else 0) and len(differing_players(model, game, entity)) == (9 if grid else 12)
    small, small_game = between(model, game, entity)
    on_circuit = explorer.Explainer.of(small, small_game, Options())(np.ones(small.n_features))
    found = explorer.Explainer.of(model, game, Options())(entity)
    scores = dict(zip(found.feature_names, found.values[0], strict=True))
    assert np.abs(on_circuit.values[0] - [scores[name] for name in small.feature_names]).max() < 1e-12


def test_the_commands_work_between_an_entity_and_a_reference(large, tmp_path):
    model, entity, blank = large
    explorer.save(replace(model, grid=None), tmp_path / "m.json")
    np.savetxt(tmp_path / "blank.csv", blank, "%d", ",")
    game = ["--grid", "12x12", "--regions", "4", "--background", tmp_path / "blank.csv"]
    game += ["--entity", ",".join(map(str, entity))]

    def run(command, *more, source=(tmp_path / "m.json", *game)):
        result = CliRunner().invoke(program, list(map(str, [command, *source, *more])), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in more else result.output

    explainer = explorer.Explainer(model, background=blank, regions=4)
    k, tiles = model.classifier.predict(entity[None])[0], dict(explainer.game.seats(model))
    v = by_definition(model, k, entity, blank, list(tiles.values()))
    scores = run("explain", "--json")
    assert scores["class"] == k and np.allclose(scores["values"][0], oracle.scores(v))
    assert run("compile", "--json", "--check")["models"] == run("count", "--json")["models"] == sum(v.values())
    assert run("inspect", "--json")["features"] == list(tiles)
    assert "between one entity and one reference" in run("reasons", "--keep", "tile_1_1")
    enough = {list(tiles).index(name) for name in run("reasons", "--json")["sufficient"][0]}
    assert all(label for coalition, label in v.items() if enough <= coalition)

    assert "not that of the whole model" in run("export", "-o", tmp_path / "c.nnf")
    assert Pipeline.of(explorer.load(tmp_path / "c.nnf")).models == sum(v.values())
    run("export", "-o", tmp_path / "s.csv")
    assert np.allclose(
        np.loadtxt(tmp_path / "s.csv", skiprows=1, delimiter=",", usecols=range(11, 20)), oracle.scores(v)
    )
    run("export", "-o", tmp_path / "a.lesson")
    assert run("explain", "--json", source=[tmp_path / "a.lesson"]) == scores


def test_a_question_with_too_many_players_is_refused_with_regions_that_fit(large, tmp_path):
    model, entity, blank = large
    explorer.save(model, tmp_path / "m.json")
    np.savetxt(tmp_path / "blank.csv", blank, "%d", ",")
    command = ["reasons", str(tmp_path / "m.json"), "--background", str(tmp_path / "blank.csv"), "--memory", "0.1"]
    command += ["--entity", ",".join(map(str, entity)), "--regions"]
    for name in ("reasons", "compile"):
        assert "With --regions 3," in CliRunner().invoke(program, [name, *command[1:], "1"]).output
    k = model.classifier.predict(entity[None])[0]
    assert f"has label 1 for class {k}" in CliRunner().invoke(program, [*command, "3"]).output


def test_named_groups_are_saved_and_follow_an_edit(tmp_path):
    model = one_hot()
    game = explorer.Explainer(model, background=[[1, 0, 0, 0, 0, 0]], groups={"ad": ["a", "d"]}).game
    lesson_file.save(replace(lesson_file.Lesson.of(model), game=game), tmp_path / "a.lesson")
    lesson = lesson_file.open_lesson(tmp_path / "a.lesson")
    assert lesson.game.named_groups == (("ad", (3, 5)),)
    smaller = Model("m", Network.random((2, 1)), (Feature("d"), Feature("b")))
    assert editing.with_model(lesson, smaller).game.named_groups == (("ad", (0,)),)


@pytest.mark.parametrize("kind", ["dense", "real inputs"])
def test_an_entity_that_is_the_reference_needs_no_reason(kind, tmp_path):
    model = Model.of(KINDS[kind](3)).on_grid((3, 4))
    row = some_rows(model, 1, 0)
    explainer = explorer.Explainer(model, background=row, regions=2)
    reason, every = explainer.reasons(row)[0], explainer.every_reason(row)[0]
    assert (reason.sufficient, reason.flips, every.all_sufficient, every.all_contrastive) == ([], None, [[]], [])
    assert explainer.probability(row, ["tile_1_1"]).tolist() == [1]
    with pytest.raises(InputError, match="no entity lies between"):
        explainer.count(entity=row)

    explorer.save(model, tmp_path / "m.json")
    np.savetxt(table := tmp_path / "row.csv", row, delimiter=",", fmt="%.17g")
    options = ["--regions", "2", "--entities", str(table), "--background", str(table)]
    said = CliRunner().invoke(program, ["reasons", str(tmp_path / "m.json"), *options]).stdout
    assert "nothing is needed" in said and "the same in every player" in said
