"""Each stage's size and time, and whether the stages agree, in a few words."""

from explorer import pipeline
from explorer.errors import counted
from explorer.logic.equivalence import Equivalence
from explorer.questions import checks
from explorer.runtime.jobs import Job
from explorer.words import duration
from explorer.workspace import answers
from explorer.workspace.lesson import Page
from explorer.workspace.results import Results


def stage_in_words(results: Results, page: Page) -> str:
    """Empty for a stage that is not there, whose page says why."""
    if page == "network":
        network = results.lesson.model.network
        if network is None:
            return ""
        inputs, *layers = network.unit_shape
        neurons = counted(layers[0], "neuron") if len(layers) == 1 else f"{' + '.join(map(str, layers))} neurons"
        return f"{counted(inputs, 'input')}, {neurons}"
    if page == "shap":  # its picture has a headline
        return ""
    job = results.ask(getattr(pipeline, page))
    if job.value is None:
        return ""
    facts = [counted(len(job.result), "gate")] if page in ("formula", "circuit") else []
    if page == "cnf" and (clauses := results.ask(answers.clause_count).value) is not None:
        facts.append(counted(clauses, "clause"))
    if page == "sdd" and (decisions := results.ask(answers.decision_count).value) is not None:
        facts += [counted(decisions, "decision node"), f"size {results.value(answers.sdd_size):,}"]
    if seconds := _sdd_seconds(results) if page == "sdd" else job.seconds:
        facts.append(f"built in {duration(seconds, 1)}")
    return ", ".join(facts)


def _sdd_seconds(results: Results) -> float:
    """Of the stages that led to the SDD, after the CNF."""
    seconds = results.value(pipeline.seconds)
    by_cnf = results.value(pipeline.route_taken) == "cnf"
    stages = ("sdd_from_cnf", "sdd") if by_cnf else ("right_linear", "sdd_from_network", "sdd")
    return sum(seconds.get(name, 0) for name in stages)


def check(results: Results) -> Job[Equivalence]:
    """It starts after the circuit, which would otherwise wait behind the formula that the check needs."""
    return Job() if results.ask(pipeline.circuit).working else results.ask(checks.check)


def check_in_words(results: Results) -> str:
    job = check(results)
    if not job.value:
        return "checking…" if job.working else "not checked"
    if not job.value.holds:
        return "✗ not equivalent: some labels differ"
    return "✓ every stage agrees" + ("" if job.value.exhaustive else " on a sample")
