import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from explorer import Explainer, budget, load
from explorer import pipeline as stages
from explorer.model.features import Group
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.pipeline import Pipeline
from explorer.shap import textbook
from explorer.shap.methods import METHODS
from explorer.timing import verdict
from explorer.timing.growth import growth
from explorer.timing.race import EVERY_METHOD, Point, Race, race, race_entities
from explorer.timing.sampling import sampling
from explorer.timing.stopwatch import BlackBoxCost, Timing, measure
from explorer.timing.verdict import Cost, Lead, payback
from explorer.timing.words import NAMES, TEXTBOOK, TEXTBOOK_ON_CIRCUIT
from explorer.words import YEAR, agreement, duration


class Sealed:
    """A classifier that offers predictions and nothing else, and counts them."""

    enters_at = "network"

    def __init__(self, inner):
        self.n_features, self._predict, self.rows = inner.n_features, inner.predict, []

    def predict(self, entities):
        self.rows.append(len(entities))
        return self._predict(entities)


def test_black_boxes_only_predict_and_every_repeat_starts_afresh(monkeypatch):
    from explorer.shap import passes as circuit_passes
    from explorer.shap.kernels import gamma_delta
    from explorer.timing import race as module

    pipeline = Pipeline(Network.random((6, 3, 1), 1))
    list(race(pipeline, race_entities(6, count=1)))  # so that warming up is not counted
    network, circuit = Sealed(pipeline.classifier), Sealed(pipeline.circuit)
    monkeypatch.setattr(module.BlackBoxCost, "sample", lambda _, players: module.BlackBoxCost(players, 0, 0, 0))
    passes = Counter()
    for owner, name in ((circuit_passes, "integrate"), (gamma_delta, "sums_in_lanes")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, real=real, name=name: passes.update([name]) or real(*a))

    *_, opened = race(pipeline, race_entities(6, count=10), ("circuit", "gamma-delta"), allowance=60)
    assert passes == {"integrate": 30, "sums_in_lanes": 25}  # 5 repeats of 5 points, and of a single entity
    pipeline = Pipeline(network, given={stages.sdd: pipeline.sdd, stages.circuit: circuit, stages.game_seconds: {}})
    *_, boxed = race(pipeline, race_entities(6, count=10), METHODS[2:], allowance=60)
    assert network.rows.count(64) == circuit.rows.count(64) + 5 == 30
    assert passes == {"integrate": 30, "sums_in_lanes": 25}
    assert {(point.calls, point.predictions) for point in opened.points} == {(0, 0)}
    assert {(point.calls, point.predictions) for point in boxed.points} == {(1, 64)}


def test_the_textbook_calls_the_model_for_every_coalition():
    model = load("paper")
    sealed, entities = Sealed(model.classifier), race_entities(3)
    found = textbook.uniform_scores(sealed.predict, Players(model.feature_names), entities)
    assert found.values == pytest.approx(Explainer(model)(entities).values)
    assert (len(sealed.rows), sum(sealed.rows)) == (8 * 2**3, 8 * 3**3)


def test_the_race_is_the_papers_experiment():
    model = load("housing")
    *_, result = race(Pipeline.of(model), race_entities(13, model.entities.bits), allowance=0.2)
    for method in METHODS:
        assert [point.entities for point in result.of(method)] == [20, 40, 60, 80, 100]
    assert 0 < result.largest_difference < 1e-12


def test_the_race_notices_scores_that_differ():
    pipeline = Pipeline(load("paper").classifier, given={stages.circuit: Pipeline(Network.random((3, 1), 1)).circuit})
    assert list(race(pipeline, race_entities(3)))[-1].largest_difference > 0.1


def test_at_64_features_the_black_boxes_are_estimated_in_years():
    methods = ("circuit", *verdict.BLACK_BOXES, TEXTBOOK)
    *_, result = race(Pipeline(Network.random((64, 3, 1))), race_entities(64, count=5), methods, allowance=5)
    for point in result.points:
        assert point.timing.estimated == (point.method != "circuit") == (point.timing.seconds > YEAR)
    assert "estimated" in verdict.winner_sentence(result)


@pytest.fixture
def spend(monkeypatch):
    """Moves the stopwatch's two clocks on. By default the processor works all the time."""
    clocks = [0, 0]
    fake = SimpleNamespace(perf_counter=lambda: clocks[0], process_time=lambda: clocks[1])
    monkeypatch.setattr("explorer.timing.stopwatch.time", fake)

    def spend(seconds, cores=1):
        clocks[:] = clocks[0] + seconds, clocks[1] + seconds * cores

    return spend


@pytest.mark.parametrize(("runs", "best"), [([0.04, 0.002, 0.003], 0.002), ([0.002] * 5, 0.002), ([0.1], 0.1)])
def test_one_disturbed_run_is_never_a_quick_methods_time(spend, runs, best):
    left = iter(runs)
    timing, _ = measure(lambda: spend(next(left)), allowance=0.06)
    assert (timing.low, timing.repeats) == (pytest.approx(best), len(runs))


@pytest.mark.skipif(sys.platform == "win32", reason="its processor time is too coarse")
@pytest.mark.parametrize(("cores", "seconds"), [(0.25, 2), (1, 8), (4, 8), (0, 8)])
def test_waiting_for_the_processor_is_not_timed_and_several_cores_count_once(spend, cores, seconds):
    assert measure(lambda: spend(8, cores), allowance=1)[0].seconds == seconds


def test_a_run_past_its_allowance_is_stopped_and_extrapolated(spend):
    def slow():
        spend(50)  # of set-up, and then a tenth of the work takes 2 s
        budget.tick("working", 0.0)
        spend(2)
        budget.tick("working", 0.1)
        raise AssertionError("this run should have been stopped")

    assert measure(slow, allowance=1) == (Timing.estimate(70), None)


@pytest.mark.parametrize(
    ("compiling", "open_box", "black_box", "features", "expected"),
    [
        (10, Cost(0, 1), Cost(0, 3), 10, 5),
        (10, Cost(1, 1), Cost(0, 3), 10, 6),
        (10, Cost(0, 1), Cost(20, 3), 10, 1),
        (10, Cost(0, 3), Cost(0, 1), 10, None),
        (10, Cost(0, 1), Cost(0, 1), 10, None),
        (10, Cost(0, 1), Cost(0, 2), 3, None),  # there are only 8 entities
        (8, Cost(0, 1), Cost(0, 2), 3, 8),
    ],
)
def test_payback_on_given_timings(compiling, open_box, black_box, features, expected):
    assert payback(compiling, open_box, black_box, 2**features) == expected


@pytest.mark.parametrize("allowance", [60, 0])
def test_with_groups_every_method_plays_the_game_of_the_groups(allowance):
    groups = (Group("a", (0, 2, 3), False), Group("b", (4, 5, 6), True))
    players = Players(tuple("stuvwxyz"), groups)
    entities = race_entities(8, np.ones((1, 8), dtype=np.uint8), groups=groups)
    assert sorted(entities.tolist()) == players.possible_entities().tolist()
    pipeline = Pipeline(Network.random((8, 3, 1), 1), players=players)
    assert 0 < pipeline.classifier.predict(entities).mean() < 1
    *_, result = race(pipeline, entities[:5], EVERY_METHOD, allowance)
    assert not result.skipped
    assert verdict.route_stages(result)["direct"]["network → SDD"] > 0
    for method in ("network-black-box", "circuit-black-box"):
        assert result.of(method)[-1].predictions == 3 * 2 * 4 * 2
    for method in (TEXTBOOK, TEXTBOOK_ON_CIRCUIT):
        last = result.of(method)[-1]
        assert (last.calls, last.predictions) == (5 * 2**4, 5 * 4 * 3 * 5 * 3)
    if allowance:
        assert max(point.max_error for point in result.points) < 1e-12


def test_a_black_box_is_estimated_from_its_players_and_not_their_bits():
    groups = tuple(Group(str(k), tuple(range(5 * k, 5 * k + 5)), False) for k in range(3))
    players = Players(("",) * 15, groups)
    assert BlackBoxCost(players, 0, 1, 0).vectorised(10) == 5**3
    assert BlackBoxCost(players, 0, 0, 1).vectorised(10) == pytest.approx(10 * (125 + 50 + 20))
    assert BlackBoxCost(players, 1, 1, 0).textbook(10) == 10 * (2**3 + 6**3)


def given_race(**per_entity):
    points = [
        Point(method.replace("_", "-"), count, Timing(*[count * each] * 3, 5), 0, 0, 0)
        for method, each in per_entity.items()
        for count in (20, 40)
    ]
    return Race(
        Players(("",) * 13),
        {"right_linear": 99.0},
        tuple(points),
        alone={m.replace("_", "-"): t for m, t in per_entity.items()},
    )


def test_the_verdict_says_when_the_black_box_wins_and_never_counts_the_textbook():
    lost = given_race(circuit=2, network_black_box=1, textbook_black_box=1000)
    assert verdict.winner_sentence(lost) == (
        "Our gradient method is 2.0× slower than our black box on the network. "
        "A black box wins here: asking for all 8,192 labels is less work."
    )
    assert verdict.payback_sentences(lost)[0].endswith("never pays back.")
    won = given_race(circuit=1, network_black_box=11, circuit_black_box=4, textbook_black_box=1000)
    assert verdict.winner_sentence(won) == "Our gradient method is 4.0× as fast as our black box on the circuit."
    assert verdict.paybacks(won) == {"direct": 10}


def test_the_papers_sentence_names_both_of_its_rivals():
    found = given_race(gamma_delta=1, circuit=0.1, network_black_box=2, textbook_black_box=21_300)
    assert verdict.papers_sentence(found) == (
        "γ/δ is about 20,000× as fast as the paper's black box on the network, "
        "and 2.0× as fast as our black box on the network."
    )
    for ratio in (1.1, 1.24):  # both would be rounded to "about 1×"
        assert "too close to tell" in verdict.papers_sentence(given_race(gamma_delta=1, network_black_box=ratio))


@pytest.mark.parametrize(
    ("own", "other", "words"),
    [
        (Timing(1, 0.99, 3, 5), Timing(7.3, 7.2, 7.4, 5), "7.3×"),
        (Timing(1, 0.9, 1, 5), Timing(7.3, 7.2, 7.4, 5), "about 7×"),
        (Timing(1, 1, 1, 1), Timing(7.3, 7.3, 7.3, 1), "about 7×"),
        (Timing(1, 1, 1, 1), Timing(1.6, 1.6, 1.6, 1), "about 1.5×"),
        (Timing(1, 1, 2, 5), Timing(84, 7, 90, 5), "7 to 80×"),
        (Timing(1, 1, 1, 5), Timing.estimate(23_456), "an estimated 30,000×"),
        (Timing(1, 1, 1, 5), Timing.estimate(1.3e19), "an estimated 10¹⁹×"),
    ],
)
def test_a_ratio_has_only_the_digits_that_are_known(own, other, words):
    assert str(Lead.of(own, other)) == words


def test_overlapping_runs_and_a_near_estimate_name_no_winner():
    assert not Lead.of(Timing(1, 0.5, 1, 5), Timing(2, 0.9, 2, 5)).is_clear
    assert not Lead.of(Timing(1, 1, 1, 5), Timing.estimate(2)).is_clear


def test_the_papers_three_methods_come_first_and_the_others_are_called_ours():
    assert set(NAMES) == set(EVERY_METHOD)
    assert list(NAMES)[:3] == [TEXTBOOK, TEXTBOOK_ON_CIRCUIT, "gamma-delta"]
    assert [name.startswith("our ") for name in NAMES.values()] == [False] * 3 + [True] * 3
    *_, result = race(Pipeline.of(load("paper")), race_entities(3), EVERY_METHOD, allowance=60)
    assert (result.of(TEXTBOOK_ON_CIRCUIT)[-1].calls, agreement(result.largest_difference)) == (64, "to 15 decimals")


def test_gamma_delta_on_a_large_circuit_is_estimated_without_its_memory():
    pipeline = Pipeline(Network.random((300, 1), 1))
    pipeline.prepare("gamma-delta")
    with budget.within(budget.Budget(memory=2**26)):
        *_, estimated = race(pipeline, race_entities(300, count=5), ("circuit", "gamma-delta"), allowance=1e-4)
        *_, refused = race(pipeline, race_entities(300, count=5), ("circuit", "gamma-delta"), allowance=60)
    assert [point.timing.estimated for point in estimated.of("gamma-delta")] == [True] * 5
    assert "memory budget" in refused.skipped["gamma-delta"]
    assert len(refused.of("circuit")) == 5


def test_growth_extrapolates_past_its_allowance():
    *_, steps = growth({"narrow": (4, 8, 12, 64)}, allowance=0)
    assert [step.open_box.estimated for step in steps] == [False, False, False, True]
    assert steps[2].sdd_size == Pipeline(Network.random((12, 3, 1), 12)).sdd.size
    assert steps[-1].black_box.estimated
    assert steps[-1].black_box.seconds > YEAR


def test_sampling_converges_on_the_exact_scores():
    *_, samples = sampling(Pipeline.of(load("housing")), np.ones(13, np.uint8), 2**17)
    assert samples[0].predictions == 14
    assert samples[-1].error < 0.015 < samples[4].error


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (2.5e-6, "2.5 µs"),
        (0.99999, "1 s"),
        (0.0123, "12.3 ms"),
        (90, "1.5 min"),
        (5812 * YEAR, "5,810 years"),
        (YEAR, "1 year"),
        (2.5e12 * YEAR, "2.5 × 10¹² years"),
    ],
)
def test_durations_read_naturally(seconds, text):
    assert duration(seconds) == text


def test_sampling_converges_where_a_group_may_have_no_category():
    players = Players(tuple("abcde"), (Group("g", (0, 1, 2), True),))
    *_, points = sampling(Pipeline(Network.random((5, 3, 1), 1), players=players), np.uint8([0, 0, 0, 1, 0]), 2**14)
    assert points[-1].error < min(0.03, points[0].error)


def test_a_sample_takes_a_label_for_each_other_category_of_a_group():
    players = Players(tuple("abcde"), (Group("g", (0, 1, 2), False),))
    first = next(sampling(Pipeline(Network.random((5, 3, 1), 1), players=players), np.uint8([1, 0, 0, 1, 0])))
    assert first[0].predictions == 1 + 2 + 1 + 1


def test_a_textbook_black_box_that_is_too_large_for_the_memory_is_estimated():
    groups = tuple(Group(str(k), tuple(range(5 * k, 5 * k + 5)), False) for k in range(7))
    pipeline = Pipeline(Network.random((35, 2, 1), 1), players=Players(("",) * 35, groups))
    pipeline.prepare()
    with budget.within(budget.Budget(memory=2**23)):
        *_, result = race(pipeline, race_entities(35, count=1, groups=groups), (TEXTBOOK,))
    assert not result.skipped
    assert result.points[-1].timing.estimated
