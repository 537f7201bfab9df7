"""Inputs within the stated limits keep to the budget. `benchmarks/test_limits.py` times them at full size."""

import itertools
import json
import math
import tracemalloc
from contextlib import contextmanager
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from explorer import Explainer, budget, load
from explorer.cli import program
from explorer.errors import LimitError
from explorer.logic.compilers import clause_order, cover
from explorer.logic.compilers.order import default_order
from explorer.model import cnf as cnf_module
from explorer.model.cnf import Cnf
from explorer.model.entities import all_entities, random_entities
from explorer.model.layers import Layer
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.switches import Switches
from explorer.runtime import jobs
from explorer.runtime.evaluator import Evaluator
from explorer.runtime.graph import stage

MB = 2**20


@contextmanager
def allocating_at_most(size):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < size
    finally:
        tracemalloc.stop()


@pytest.fixture
def slow_clock(monkeypatch):
    """Each look at the clock takes a tenth of a second, so work passes its limit if and only if it ticks."""
    looks = itertools.count(1)
    monkeypatch.setattr(budget, "time", type("Clock", (), {"perf_counter": lambda: next(looks) / 10}))


def random_clauses(n, count):
    rng = np.random.default_rng(0)
    return (rng.integers(1, n + 1, (count, 3)) * rng.choice([-1, 1], (count, 3))).tolist()


def dimacs(n, count):
    return f"p cnf {n} {count}\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in random_clauses(n, count))


def network_json(shape):
    return json.dumps({"layers": [{"weights": layer.weights.tolist()} for layer in Network.random(shape).layers]})


def winner(layer, bits):
    """By the definition, in fractions."""
    signs = [2 * bit - 1 for bit in bits.tolist()]
    rows = zip(layer.weights.tolist(), layer.biases, strict=True)
    scores = [sum(w * x for w, x in zip(row, signs, strict=True)) + bias for row, bias in rows]
    return scores.index(max(scores))


def test_one_entity_among_4096_classes_takes_little_memory():
    network, entities = Network.random((8, 4096)), random_entities(8, 3)
    with allocating_at_most(4 * MB):
        classes = network.predict(entities)
    assert classes.tolist() == [winner(network.layers[0], entity) for entity in entities]


biases = st.fractions(-3, 3, max_denominator=3) | st.sampled_from([10**30, -(10**30), 1 + Fraction(1, 10**24)])


@given(st.lists(st.tuples(st.lists(st.integers(-1, 1), min_size=3, max_size=3), biases), min_size=2, max_size=6))
@pytest.mark.parametrize("scale", [1, 2**58])
def test_the_first_of_the_largest_scores_wins(scale, neurons):
    layer = Layer(scale * np.array([row for row, _ in neurons]), tuple(Fraction(bias) for _, bias in neurons))
    entities = all_entities(3)
    assert Network((layer,)).predict(entities).tolist() == [winner(layer, entity) for entity in entities]


def test_a_large_table_of_clauses_is_never_copied():
    cnf, entities = Cnf.from_clauses(1024, random_clauses(1024, 32_768)), random_entities(1024, 2)
    with allocating_at_most(cnf.signs.nbytes / 2):
        assert len(default_order(cnf)) == 1024
        assert not cnf.predict(entities).any() and not cnf.predict(entities[:1]).any()
        assert len(cnf.switched(Switches.of_focus([0, 1], entities[0]))) > 0
        assert len(cnf.clauses()) == len(cnf)


def test_clauses_mean_the_same_in_blocks_of_any_size(monkeypatch):
    clauses, entities = [*random_clauses(9, 25), [1, -1, 2]], all_entities(9)[::3]
    monkeypatch.setattr(cnf_module, "_CELLS_AT_ONCE", 4 * 64)
    cnf = Cnf.from_clauses(9, clauses)
    kept = [sorted(set(clause), key=abs) for clause in clauses if not any(-x in clause for x in clause)]
    falsified = [[all(entity[abs(x) - 1] != (x > 0) for x in clause) for clause in kept] for entity in entities]
    assert cnf.clauses() == kept and cnf.lengths.tolist() == list(map(len, kept))
    assert cnf.falsified(entities).tolist() == falsified and cnf.falsified(entities[:1]).tolist() == falsified[:1]
    present = (cnf.signs != 0).astype(int)
    assert np.array_equal(clause_order._primal_graph(cnf.signs), (present.T @ present > 0) & ~np.eye(9, dtype=bool))


@pytest.mark.parametrize("memory", [8 * MB, 30 * MB])
def test_a_wide_network_is_refused_before_it_is_laid_out(memory):
    model = Model.of(Network.random((512, 512, 1)))
    Explainer(load("digits"))  # the kernels
    with budget.within(budget.Budget(memory)), allocating_at_most(memory), pytest.raises(LimitError, match="memory"):
        Explainer(model)


def test_a_layout_that_would_take_too_long_is_not_begun():
    with budget.within(budget.Budget(seconds=0.05)), pytest.raises(LimitError, match="would pass the time limit"):
        Explainer(Model.of(Network.random((512, 512, 1))))


FILES = {
    "wide.json": lambda: network_json((512, 512, 1)),
    "wide.lesson": lambda: f'{{"lesson": 3, "model": {network_json((512, 512, 1))}}}',
    "long.cnf": lambda: dimacs(64, 200_000),
}


@pytest.mark.parametrize("name", FILES)
def test_reading_keeps_to_the_memory_and_to_a_time_limit_that_is_given(name, tmp_path, slow_clock):
    path = tmp_path / name
    path.write_text(FILES[name]())
    most = 2 * MB + 3 * path.stat().st_size
    with budget.within(budget.Budget(2 * MB)), allocating_at_most(most), pytest.raises(LimitError, match="memory"):
        load(path)
    result = CliRunner().invoke(program, ["compile", str(path), "--time-limit", "0.5"])
    assert result.exit_code == 3 and "reading the model passed the time limit of 0.5 s" in result.output


@pytest.mark.parametrize("kind", ["sdd", "nnf"])
def test_reading_nodes_keeps_to_a_time_limit_that_is_given(kind, tmp_path, slow_clock):
    count = 200_000
    nodes = {"sdd": [f"T {k}" for k in range(count)], "nnf": ["L 1"] * count}[kind]
    (tmp_path / "long.vtree").write_text("vtree 1\nL 0 1\n")
    (tmp_path / f"long.{kind}").write_text("\n".join([f"sdd {count}" if kind == "sdd" else f"nnf {count} 0 1", *nodes]))
    with (
        budget.within(budget.Budget(total_seconds=0.25)),
        pytest.raises(LimitError, match="reading the model passed"),
    ):
        load(tmp_path / f"long.{kind}")


def test_reading_has_no_time_limit_by_default(tmp_path, slow_clock):
    (tmp_path / "wide.json").write_text(network_json((64, 512, 1)))
    assert load(tmp_path / "wide.json").classifier.shape == (64, 512, 1)


def test_simplifying_gives_up_at_the_time_limit(slow_clock):
    cnf = Cnf.from_clauses(10, random_clauses(10, 5000))
    with budget.within(budget.Budget(seconds=0.5)):
        assert cover.simplify(cnf) is cnf
    assert len(cover.simplify(cnf)) == 1


def test_a_total_time_limit_is_shared_by_reading_and_the_stages(monkeypatch):
    clock = SimpleNamespace(now=1.0)
    for module in (budget, jobs):
        monkeypatch.setattr(
            module, "time", SimpleNamespace(monotonic=lambda: clock.now, perf_counter=lambda: clock.now)
        )

    def work(seconds, *_):
        with budget.watched("Working", budget.current().seconds):
            for _ in range(seconds):
                clock.now += 1
                budget.tick("Working")
        return seconds

    first = stage(3, time_share=1)(lambda seconds: work(seconds))
    second = stage(first, time_share=1)(lambda seconds: work(seconds))

    def read_and_compile(total):
        with budget.within(budget.Budget(seconds=4, total_seconds=total)):
            with budget.reading():
                work(2)
            return Evaluator({}).value(second)

    assert read_and_compile(8) == read_and_compile(math.inf) == 3
    start = clock.now
    with pytest.raises(LimitError, match="passed the time limit of 6 s"):
        read_and_compile(6)
    assert clock.now - start == 7 and budget.current().spent == 0


def test_a_stage_in_a_worker_has_the_time_limit_to_itself():
    runner = SimpleNamespace(submit=lambda worker, job: None)
    with budget.within(budget.Budget(seconds=4, total_seconds=4, spent=3)):  # as after the window's first model
        job = Evaluator({}, runner).ask(stage(3, worker="stages", time_share=1)(lambda value: value))
    assert (job.limits.seconds, job.limits.total_seconds - job.limits.spent) == (4, 4)
