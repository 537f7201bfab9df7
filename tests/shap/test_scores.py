from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, prod

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from explorer import Explainer, InputError, budget, load
from explorer.errors import Cancelled
from explorer.logic.vtree import KINDS
from explorer.model.distribution import Distribution
from explorer.model.entities import all_entities, random_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.pipeline import Pipeline, game_sdd
from explorer.shap import gamma_delta, textbook
from explorer.shap.methods import METHODS
from tests import oracle

seeds = st.integers(0, 10**6)
kinds = st.sampled_from(["uniform", "probabilities", "marginals", "background"])


class Case:
    """A random game: groups, a distribution as Explainer's arguments and as a weight per entity, and an entity."""

    def __init__(self, layers, kind, grouped, seed):
        rng, self.table = np.random.default_rng(seed), oracle.truth(layers)
        n = len(layers[0][0][0])
        shuffled, size = rng.permutation(n).tolist(), rng.integers(2, 4)
        parts = [sorted(part) for part in (shuffled[:size], shuffled[size : size + 2]) if grouped and len(part) > 1]
        groups = [(members, bool(rng.integers(2))) for members in parts]
        self.model = oracle.model_of(layers, groups)
        singles = [[i] for i in range(n) if not any(i in members for members in parts)]
        self.players = sorted(parts + singles)
        self.possible = [
            row for row in self.table if all(1 - none <= sum(row[i] for i in members) <= 1 for members, none in groups)
        ]
        self.entity = self.possible[rng.integers(len(self.possible))]
        rows = [self.possible[k] for k in rng.integers(len(self.possible), size=rng.integers(1, 6))]
        self.arguments = {"groups": grouped}
        if kind == "uniform":
            self.weights = dict.fromkeys(self.possible, Fraction(1, len(self.possible)))
        elif kind == "background":
            self.weights = {row: Fraction(count, len(rows)) for row, count in Counter(rows).items()}
        else:
            self.weights = {
                row: prod(Fraction(sum(all(row[i] == r[i] for i in p) for r in rows), len(rows)) for p in self.players)
                for row in self.possible
            }
        if kind != "uniform":
            self.arguments[kind] = np.mean(rows, axis=0).tolist() if kind == "probabilities" else rows
        self.v = oracle.game(self.table, self.entity, self.weights, self.players)


@example([([[1, 1]], [5])], "uniform", False, "shap", "balanced", 0)
@example([([[1, 1]], [-5])], "uniform", True, "shap", "right-linear", 0)
@example([([[0, -1, 0]], [0])], "probabilities", False, "shap", "right-linear", 1)
@example([([[1]], [0])], "uniform", False, "banzhaf", "right-linear", 0)
@given(
    oracle.networks(),
    kinds,
    st.booleans(),
    st.sampled_from(["shap", "banzhaf"]),
    st.sampled_from(KINDS),
    seeds,
)
def test_every_method_equals_the_definition(layers, kind, grouped, index, vtree, seed):
    case = Case(layers, kind, grouped, seed)
    for method in METHODS:
        found = Explainer(case.model, method=method, vtree=vtree, **case.arguments)([case.entity] * 2, index)
        assert found.values[1] == pytest.approx(oracle.scores(case.v, index), abs=1e-12)
        assert found.base_values[1] == pytest.approx(case.v[frozenset()], abs=1e-12)
        assert found.labels[1] == case.table[case.entity]


@given(oracle.networks(max_features=5), kinds, st.booleans(), seeds)
def test_fractions_equal_the_definition_exactly(layers, kind, grouped, seed):
    case = Case(layers, kind, grouped, seed)
    explainer, entity = Explainer(case.model, **case.arguments), np.array(case.entity, np.uint8)
    mixture = gamma_delta.in_fractions(explainer.distribution.mixture(explainer.players))
    found = explainer.pipeline.score(entity[None], mixture, "gamma-delta")
    assert found.values[0].tolist() == oracle.scores(case.v)
    v = textbook.coalition_values(case.model.classifier.predict, explainer.players, entity, mixture)
    assert {frozenset(np.flatnonzero(s).tolist()): value for s, value in np.ndenumerate(v)} == case.v


@given(oracle.networks(), kinds, st.booleans(), seeds)
def test_interactions_equal_the_definition(layers, kind, grouped, seed):
    case = Case(layers, kind, grouped, seed)
    found = Explainer(case.model, **case.arguments).interactions([case.possible[0], case.entity])
    assert found[1] == pytest.approx(oracle.interactions(case.v), abs=1e-12)


@example([([[1, 1]], [5])], False, "right-linear", 0)
@given(oracle.networks(max_features=7), st.booleans(), st.sampled_from(KINDS), seeds)
def test_reasons_are_sufficient_and_minimal_and_flips_are_fewest(layers, grouped, vtree, seed):
    case = Case(layers, "uniform", grouped, seed)
    entities = case.possible[:: max(1, len(case.possible) // 9)]
    for entity, reason in zip(
        entities, Explainer(case.model, groups=grouped, vtree=vtree).reasons(entities), strict=True
    ):
        rivals = [row for row in case.possible if case.table[row] != case.table[entity]]
        differences = [{i for i, bit in enumerate(row) if bit != entity[i]} for row in rivals]
        kept = set(case.model.indices(reason.sufficient))
        assert all(kept & changed for changed in differences)
        assert not any(all((kept - {i}) & changed for changed in differences) for i in kept)
        assert (reason.flips is None) == (not rivals)
        if rivals:
            costs = {frozenset(d): (sum(bool(d & set(p)) for p in case.players), len(d)) for d in differences}
            assert costs[frozenset(case.model.indices(reason.flips))] == min(costs.values())


@given(oracle.networks(min_features=3), seeds)
def test_focus_scores_the_game_with_the_other_features_held(layers, seed):
    table, rng = oracle.truth(layers), np.random.default_rng(seed)
    n = len(layers[0][0][0])
    free, probabilities = rng.permutation(n)[:2].tolist(), rng.choice([0, 0.25, 0.5, 1], n).tolist()
    entities = [tuple(row) for row in rng.integers(2, size=(4, n)).tolist()]
    found = Explainer(oracle.model_of(layers), focus=[f"x{i + 1}" for i in free], probabilities=probabilities)(entities)
    assert found.focused
    assert found.feature_names == [f"x{i + 1}" for i in free]
    for entity, values in zip(entities, found.values, strict=True):
        weights = oracle.product_rows([probabilities[i] if i in free else entity[i] for i in range(n)])
        assert values == pytest.approx(oracle.scores(oracle.game(table, entity, weights, [(i,) for i in free])))


@pytest.mark.parametrize("method", METHODS)
def test_the_running_example_has_its_known_scores(method):
    found = Explainer(load("paper"), method=method)([[0, 0, 0], [0, 0, 1]])
    assert found.values == pytest.approx(np.array([[1, 1, 1], [2, 2, -1]]) / 6)
    assert found.base_values == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("method", METHODS)
def test_the_papers_classifier_has_its_reference_scores(method, reference_data):
    table = np.loadtxt(reference_data / "paper-housing-shap.csv", delimiter=",", skiprows=1)
    found = Explainer(load(reference_data / "paper-housing.cnf"), method=method)(table[:, :13])
    assert np.abs(found.values - table[:, 14:]).max() < 1e-12
    assert np.array_equal(found.labels, table[:, 13])


def test_the_black_boxes_agree_when_their_table_takes_several_batches():
    model, entities = Model.of(Network.random((18, 5, 1), 4)), random_entities(18, 3)
    expected = Explainer(model)(entities).values
    for method in ("network-black-box", "circuit-black-box"):
        assert np.abs(Explainer(model, method=method)(entities).values - expected).max() < 1e-12


def test_200_features_equal_an_exact_count_over_the_hidden_sums():
    """With two hidden neurons the inputs fall into two kinds, and each kind's sum has a closed form."""
    network, entity = Network.random((200, 2, 1), 5), random_entities(200, 1)[0]
    weights = network.layers[0].weights
    agrees, kind = (2 * entity.astype(int) - 1) * weights[0] > 0, weights[0] == weights[1]

    def polynomials(members):
        """By number of agreeing inputs, Σ_S z^|S| P(that number) × 2^len(members), with z packed into big integers."""
        z, row = 1 << 800, [1]
        for i in members:
            row = [
                a * (1 + 2 * z * (not agrees[i])) + b * (1 + 2 * z * bool(agrees[i]))
                for a, b in zip([*row, 0], [0, *row], strict=True)
            ]
        return row

    found = Explainer(Model.of(network))(entity).values[0]
    for x in (0, 199):
        same, opposite = ([i for i in range(200) if i != x and kind[i] == k] for k in (True, False))
        total, opposites = 0, polynomials(opposite)
        for a, left in enumerate(polynomials(same)):
            inner = 0
            for b, right in enumerate(opposites):
                u, v = 2 * a - len(same), 2 * b - len(opposite)
                one, zero = (
                    oracle.label_from_sums(network, (u + v + s * weights[0, x], u - v + s * weights[1, x]))
                    for s in (1, -1)
                )
                inner += (one - zero) * right
            total += left * inner
        exact = 0
        for k in range(200):
            total, term = divmod(total + (1 << 799), 1 << 800)
            exact += Fraction(term - (1 << 799), 2**199 * 200 * comb(199, k))
        assert exact != 0
        assert found[x] == pytest.approx(float(exact * (int(entity[x]) - Fraction(1, 2))), abs=1e-13)


def test_banzhaf_on_64_features_equals_a_count_over_the_hidden_sums():
    network, entity = Network.random((64, 3, 1), 6), random_entities(64, 1)[0]
    rest = oracle.hidden_sum_counts(network, range(1, 64))
    column = network.layers[0].weights[:, 0]
    effect = sum(
        count * sign * oracle.label_from_sums(network, sums + sign * column)
        for (sums, count), sign in product(rest.items(), (1, -1))
    )
    explainer = Explainer(Model.of(network), probabilities=1 - entity)  # halfway to the opposite entity is uniform
    assert explainer(entity, "banzhaf").values[0, 0] == pytest.approx(
        effect / 2**63 * (2 * int(entity[0]) - 1), abs=1e-14
    )
    found = explainer(entity)
    assert found.base_values + found.values.sum() == pytest.approx(found.labels, abs=1e-12)


def test_a_batch_of_many_slices_equals_the_black_box():
    model = load("housing")
    entities = np.tile(all_entities(13), (9, 1))
    found = Explainer(model, groups=False)(entities).values
    assert (
        np.abs(found[-8192:] - Explainer(model, groups=False, method="network-black-box")(entities[:8192]).values).max()
        < 1e-12
    )


def test_scores_equal_the_shap_packages_on_a_background_with_duplicates():
    import shap

    model = Model.of(Network.random((7, 5, 1), 2))
    background, entities = (
        np.random.default_rng(0).integers(2, size=(300, 7)),
        random_entities(7, 4).astype(int),
    )
    masker = shap.maskers.Independent(background, max_samples=300)
    peer = shap.ExactExplainer(lambda rows: model.classifier.predict(rows).astype(float), masker)
    explainer = Explainer(model, background=background)
    assert explainer(entities).values == pytest.approx(peer(entities).values, abs=1e-9)


def test_interactions_equal_the_shap_packages_on_a_full_tree():
    model, entities = Model.of(Network.random((7, 5, 1), 2)), random_entities(7, 4)
    expected = oracle.tree_explainer(model.classifier).shap_interaction_values(entities)
    assert Explainer(model).interactions(entities) == pytest.approx(expected, abs=1e-9)


def test_the_shap_package_draws_a_waterfall():
    import matplotlib
    import shap

    matplotlib.use("agg")
    model = load("housing")
    explanation = Explainer(model, groups=True)(model.entities.bits[:3]).to_shap()
    axes = shap.plots.waterfall(explanation[1], show=False)
    assert any("ocean_proximity" in label.get_text() for label in axes.figure.axes[0].get_yticklabels())


def test_labelled_probabilities_go_by_name():
    import pandas as pd

    for given_by_name in (
        {"x3": 0.9, "x2": 0.5, "x1": 0.1},
        pd.Series({"x3": 0.9, "x2": 0.5, "x1": 0.1}),
        pd.Series([0.1, 0.5, 0.9]),
    ):
        assert Explainer(load("paper"), probabilities=given_by_name).distribution.probabilities == (0.1, 0.5, 0.9)


def test_only_1280_of_housings_inputs_are_possible():
    pipeline = Pipeline.of(load("housing"), groups=True)
    opposite = Pipeline.of(load("housing"), class_index=0, groups=True)
    assert pipeline.value(game_sdd).model_count() + opposite.value(game_sdd).model_count() == 1280
    assert pipeline.players.names[:2] == ["ocean_proximity", "longitude > -119.57"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"probabilities": [0.5] * 12 + [1.5]}, r"probability 13 is 1.5, which is outside \[0, 1\]"),
        ({"probabilities": [float("nan")] * 13}, "probability 1 is nan"),
        ({"probabilities": [0.5] * 3}, "3 probabilities given for 13 features"),
        ({"probabilities": [0.5] * 13, "groups": True}, "'ocean_proximity' sum to 2.5"),
        ({"background": np.empty((0, 13))}, "background.*(empty|no )"),
        ({"background": [[1] * 13], "groups": True}, "background row breaks the one-hot group"),
        ({"background": [[1] * 13], "marginals": [[1] * 13]}, "not several"),
        ({"groups": True}, "'ocean_proximity': none of its categories is set"),
        ({"groups": True, "focus": ["INLAND"]}, "splits the one-hot group"),
        ({"focus": ["inland"]}, "no feature is named 'inland'"),
        ({"probabilities": 0.3}, "must be a list"),
        ({"probabilities": {"INLAND": 0.3}}, "name every feature"),
        ({"class_index": "cheap"}, "no class 'cheap'"),
        ({"method": "magic"}, "no method 'magic'"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(arguments, words):
    with pytest.raises(InputError, match=words):
        Explainer(load("housing"), **arguments)([0] * 13)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_cancelled(method):
    def cancel(*_):
        raise Cancelled

    pipeline = Pipeline.of(load("housing"))
    pipeline.prepare(method)
    with budget.within(budget.Budget(listener=cancel)), pytest.raises(Cancelled):
        pipeline.score(all_entities(13), Distribution().mixture(pipeline.players), method)
