import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import Explainer, InputError, budget, load
from explorer.errors import Cancelled, LimitError
from explorer.model.distribution import Distribution
from explorer.model.entities import all_entities, random_entities
from explorer.model.layers import Layer
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.switches import Switches
from explorer.runtime import threads
from explorer.shap import focus
from explorer.shap.moves import ByPredicting, mover_for
from tests import oracle
from tests.model import shapes
from tests.shap.test_scores import Case, kinds, seeds


def assert_moves_agree(network, players, x, seed=0):
    """Returns how many moves changed a label."""
    wanted = (np.random.default_rng(seed).random(x.shape) < 0.8).astype(np.uint8)
    wanted[:, players.grouped] &= 1 - x[:, players.grouped]
    fast, plain = wanted.copy(), wanted.copy()
    chosen = np.zeros(len(x), int)
    labels = mover_for(network, players)(x, fast, chosen)
    assert np.array_equal(labels, ByPredicting(network, players)(x, plain, chosen))
    assert np.array_equal(fast, plain)
    return int(plain.sum())


@given(oracle.networks(max_features=7), st.booleans(), seeds)
def test_packed_bits_find_the_same_moves_as_predicting(layers, grouped, seed):
    case = Case(layers, "uniform", grouped, seed)
    players = Players(case.model.feature_names, case.model.groups)
    assert_moves_agree(case.model.classifier, players, players.encode(np.array(case.possible, np.uint8)), seed)


def test_packed_bits_follow_convolutions_pooling_and_sparse_layers():
    changed = 0
    for seed in range(60):
        network = shapes.mixed(seed, outputs=1 + seed % 3).for_class(0)
        x = random_entities(network.n_features, 200, seed)
        changed += assert_moves_agree(network, Players(("",) * network.n_features), x)
    assert changed > 1000


@pytest.mark.parametrize("largest", [1, 3, 10**6, 2**50])
@pytest.mark.parametrize("shape", [(150, 70, 33, 17, 1), (20, 300, 130, 1), (90, 1)])
def test_packed_bits_cross_words_and_rows_at_every_size_of_weight(shape, largest):
    rng = np.random.default_rng(0)
    weights = [rng.integers(-largest, largest + 1, size) for size in zip(shape[1:], shape, strict=False)]
    network = Network(tuple(Layer.from_thresholds(matrix, [0] * len(matrix)) for matrix in weights))
    assert assert_moves_agree(network, Players(("",) * shape[0]), random_entities(shape[0], 100)) > 20


@settings(max_examples=40)
@given(oracle.networks(), kinds, st.booleans(), st.sampled_from(["shap", "banzhaf"]), st.booleans(), seeds)
def test_estimates_are_within_five_standard_errors_of_the_definition(layers, kind, grouped, index, as_cnf, seed):
    case = Case(layers, kind, grouped, seed)
    model = case.model
    if as_cnf:  # a classifier that can only predict
        model = Model("", Explainer(model, groups=False).pipeline.cnf, model.features)
    found = Explainer(model, method="sampling", samples=8000, seed=seed, **case.arguments)([case.entity], index)
    misses = np.abs(found.values[0] - np.array(oracle.scores(case.v, index), float))
    assert (misses <= 5 * found.standard_errors[0] + 1e-12).all()
    assert found.standard_errors.max() < 0.02
    assert found.base_values[0] == pytest.approx(float(case.v[frozenset()]), abs=0.05)
    if index == "shap":
        assert found.base_values[0] + found.values.sum() == pytest.approx(found.labels[0], abs=1e-12)


@pytest.mark.parametrize("game", ["wide", "groups", "background"])
def test_about_95_in_100_misses_lie_within_two_standard_errors(game):
    model, arguments = load("housing"), {}
    entities = model.entities.bits[:200]
    if game == "wide":
        model, entities = Model.of(Network.random((60, 3, 1), 1)), random_entities(60, 150)
    elif game == "background":
        arguments = {"background": model.entities, "groups": False}
    exact = Explainer(model, **arguments)(entities)
    found = Explainer(model, method="sampling", samples=3000, seed=1, **arguments)(entities)
    deviations = ((found.values - exact.values) / found.standard_errors)[np.abs(exact.values) > 2e-3]
    assert len(deviations) > 1000
    assert 0.935 < np.mean(np.abs(deviations) < 2) < 0.975
    assert 0.62 < np.mean(np.abs(deviations) < 1) < 0.74


@pytest.mark.parametrize("seed", range(4))
def test_features_that_the_entity_shares_with_the_background_are_held(seed):
    model = Model.of(shapes.convolutional((4, 6), [(2, 2, 2)], seed) if seed % 2 else Network.random((24, 3, 1), seed))
    entity, background = random_entities(24, 1, seed), random_entities(24, 5, seed + 9)
    held = np.random.default_rng(seed).permutation(24)[:12]
    background[:, held] = entity[0, held]
    exact = Explainer(model, background=background)(entity)
    found = Explainer(model, background=background, method="sampling", samples=40_000)(entity)
    assert np.abs(exact.values).max() > 0.02
    assert not found.values[0, held].any()
    assert (np.abs(found.values - exact.values) <= 4 * found.standard_errors + 1e-12).all()


def test_an_effect_too_rare_to_be_seen_is_not_called_exactly_zero():
    model = Model.of(Network.from_real([([[1] * 30], [-30])]))  # only the entity of all ones has label 1
    found = Explainer(model, method="sampling", samples=100)(np.zeros(30, np.uint8))
    assert not found.values.any()
    assert (found.standard_errors > 2**-30 / 30).all()


def test_a_seed_and_a_count_fix_each_entitys_estimate(monkeypatch):
    model, entities = Model.of(Network.random((300, 20, 1), 2)), random_entities(300, 3)

    def estimate(rows, seed):
        return Explainer(model, method="sampling", samples=6000, seed=seed)(rows)

    monkeypatch.setattr(threads, "CORES", 3)
    first = estimate(entities[[0, 1, 2, 1]], 5)
    monkeypatch.setattr(threads, "CORES", 1)
    alone = estimate(entities[1], 5)
    for row in (1, 3):
        assert np.array_equal(first[row].values, alone.values[0])
        assert np.array_equal(first[row].standard_errors, alone.standard_errors[0])
    assert not np.array_equal(estimate(entities[1], 6).values, alone.values)


def test_seconds_are_shared_among_the_entities_also_under_a_focus(monkeypatch):
    from explorer.shap.sampling import Sampler

    granted = []
    monkeypatch.setattr(Sampler, "draw_until", lambda self, seconds: granted.append(seconds) or self.draw(10))
    model = load("paper")
    found = Explainer(model, method="sampling", seconds=400, focus=["x1", "x2"])([[0, 0, 0], [0, 0, 1]])
    assert granted == pytest.approx([200, 200], abs=5)
    assert found.standard_errors.shape == found.values.shape == (2, 2)


@pytest.mark.parametrize("focus", [None, ["x1", "x2"]])
def test_seconds_are_shared_among_the_classes(monkeypatch, focus):
    from explorer.shap.sampling import Sampler

    granted = []
    monkeypatch.setattr(Sampler, "draw_until", lambda self, seconds: granted.append(seconds) or self.draw(10))
    model = Model.of(Network.from_real([([[2, 1], [-2, 1], [0, -3]], [0, 0, 0])]))
    explainer = Explainer(model, method="sampling", seconds=600, focus=focus)
    explainer([[1, 1], [0, 1]])  # of two classes
    assert granted == pytest.approx([300, 300], abs=5)
    explainer.explain_classes([1, 1])
    assert granted[2:] == pytest.approx([200, 200, 200], abs=5)


def test_even_a_moment_gives_an_estimate():
    found = Explainer(load("paper"), method="sampling", seconds=1e-9)([0, 0, 0])
    assert (np.abs(found.values - 1 / 6) < 5 * found.standard_errors).all()


def test_only_estimates_say_that_they_are():
    exact, rough = (Explainer(load("paper"), method=method)([0, 0, 0]) for method in ("circuit", "sampling"))
    assert (exact.estimated, exact.standard_errors, "estimated" in exact.title) == (False, None, False)
    assert (rough.estimated, "estimated" in rough.title) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"seconds": 1, "samples": 10}, "not both"),
        ({"seconds": float("nan")}, "above 0, not nan"),
        ({"seconds": 0}, "above 0"),
        ({"samples": 1}, "at least 2"),
        ({"samples": 2.5}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"seed": 0, "method": "circuit"}, "for the method 'sampling'"),
    ],
)
def test_a_bad_effort_is_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        Explainer(load("paper"), **{"method": "sampling"} | arguments)


def test_the_default_stays_exact_and_its_refusal_names_sampling():
    model = Model.of(Network.random((784, 64, 64, 1)))
    with pytest.raises(LimitError, match=r'--method sampling \(method="sampling"'):
        Explainer(model)
    assert Explainer(model, method="sampling", samples=500)(np.ones(784, np.uint8)).values.shape == (1, 784)


def test_sampling_can_be_cancelled():
    def cancel(*_):
        raise Cancelled

    explainer = Explainer(load("paper"), method="sampling", seconds=1000)
    with budget.within(budget.Budget(listener=cancel)), pytest.raises(Cancelled):
        explainer([0, 0, 0])


def explain_command(*arguments):
    from explorer.commands.explain import explain

    result = CliRunner().invoke(explain, ["paper", *arguments], catch_exceptions=False)
    return json.loads(result.output) if "--json" in arguments else result.output


def test_the_command_gives_standard_errors():
    exact = explain_command("--all", "--json")
    rough = explain_command("--all", "--json", "--method", "sampling", "--samples", "5000", "--seed", "3")
    assert (exact["estimated"], rough["estimated"]) == (False, True)
    assert (np.abs(np.subtract(rough["values"], exact["values"])) < 4 * np.array(rough["standard_errors"])).all()
    one = explain_command("--entity", "0,0,0", "--method", "sampling", "--samples", "5000", "--seed", "3").splitlines()
    assert "estimated by sampling" in one[0]
    assert one[2].split() == ["x1", "0", f"{rough['values'][0][0]:+.6f}", f"{rough['standard_errors'][0][0]:.6f}"]
    assert "Standard errors" in explain_command("--all", "--method", "sampling", "--seconds", "0.05")


def test_a_focus_whose_scores_are_all_zero_says_why():
    vote = Model.of(Network.from_real([([[1] * 9], [0])]))
    landslide, close = [1] * 9, [1] * 5 + [0] * 4
    explainer = Explainer(vote, focus=["x1", "x2"])
    assert explainer(landslide).why_zero.startswith("Every score is 0: while the other features are held")
    assert explainer(close).why_zero == ""
    assert "for 1 of the entities" in explainer([landslide, close]).why_zero


@pytest.mark.parametrize("label", [0, 1])
def test_the_suggested_focus_can_change_the_label(label):
    """It takes 15 of the 20 heavy features, and no single flip shows it."""
    weights = [[1] * 60 + [20] * 20]
    network = Network.from_real([(weights, [130]), ([[1]], [0])]).for_class(label)
    entity, players = np.ones(80, np.uint8), Players(("",) * 80)
    scores = Explainer(Model.of(network), method="sampling", samples=40_000, probabilities=[0.1] * 80)(entity).values[0]
    chosen = focus.suggest(network, players, entity, Distribution().mixture(players), scores)
    assert chosen == list(range(60, 80))
    assert set(network.switched(Switches.of_focus(chosen, entity)).predict(all_entities(20)[[0, -1]])) == {0, 1}


def test_the_suggested_focus_takes_groups_whole():
    model = load("housing")
    explainer, entity = Explainer(model), model.entities.bits[0]
    mixture = Distribution().mixture(explainer.players)
    chosen = focus.suggest(model.classifier, explainer.players, entity, mixture, explainer(entity).values[0])
    assert set(model.groups[0].members) <= set(chosen)
    assert len(chosen) == 12
