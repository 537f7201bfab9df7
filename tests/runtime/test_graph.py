import pytest

from explorer.errors import InputError, LimitError
from explorer.runtime.evaluator import Evaluator
from explorer.runtime.graph import IfPossible, Seconds, Setting, choice, stage

x, y = Setting("x"), Setting("y")
calls = []


@stage(x)
def parity(x):
    calls.append("parity")
    return x % 2


@stage(parity, y, worker="elsewhere")
def total(parity, y):
    calls.append("total")
    if y > 100:
        raise LimitError("too large")
    return parity + y


@choice(y)
def fork(y):
    if y < 0:
        raise InputError("negative")
    return total if y else x


@pytest.fixture(autouse=True)
def no_calls_yet():
    calls.clear()


def test_a_stage_is_computed_again_only_when_an_argument_differs():
    graph = Evaluator({x: 1, y: 10})
    assert graph.value(total) == graph.value(total) == 11
    graph.set({x: 3, y: 10})
    assert graph.value(total) == 11
    graph.set({x: 4, y: 10})
    assert graph.value(total) == 10
    assert calls == ["parity", "total", "parity", "parity", "total"]


def test_a_choice_computes_only_its_branch():
    assert Evaluator({x: 7, y: 0}).value(fork) == 7
    assert not calls


def test_given_replaces_a_node_and_shares_what_is_the_same():
    graph = Evaluator({x: 1, y: 10})
    assert [graph.value(node) for node in (total, total.given({y: x}), total.given({y: total}), total)] == [
        11,
        2,
        12,
        11,
    ]
    assert calls == ["parity", "total", "total", "total"]


@pytest.mark.parametrize(("value", "kind"), [(101, LimitError), (-1, InputError)])
def test_a_failure_is_raised_unless_the_node_is_optional(value, kind):
    graph = Evaluator({x: 1, y: value})
    with pytest.raises(kind):
        graph.value(fork)
    assert graph.value(IfPossible(fork)) is None


def test_peeking_starts_no_work_and_a_job_is_timed_once():
    graph, seconds = Evaluator({x: 1, y: 10}), Seconds({"total": total, "fork": fork})
    assert (graph.peek(total), graph.value(seconds)) == (None, {})
    assert "total" not in calls
    job = graph.ask(total)
    assert (graph.peek(total), graph.value(seconds)) == (11, {"total": job.seconds, "fork": 0})
    assert job.seconds > 0


def test_a_sweep_forgets_the_results_that_were_replaced():
    graph = Evaluator({})
    for value in (1, 2, 1):
        graph.set({x: 1, y: value})
        graph.value(total)
        graph.sweep()
        graph.sweep()  # nothing was asked, so the last result stays
        graph.value(total)
    assert calls.count("total") == 3
