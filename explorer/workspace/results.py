"""All that is computed for a lesson, as jobs that start when they are asked for.

A job has a name, and a key that lists what it depends on. Asking under a new key cancels the old job, and a new
classifier starts a new generation with no jobs at all. So nobody can be handed a result for an earlier state.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from explorer import budget
from explorer.errors import ExplorerError, InputError, LimitError
from explorer.logic.circuit import Circuit
from explorer.logic.equivalence import Equivalence
from explorer.logic.gates import Gates
from explorer.logic.sdd import Sdd
from explorer.model.cnf import Cnf
from explorer.model.distribution import Distribution
from explorer.model.players import Players
from explorer.pipeline import METHODS, Options, Pipeline
from explorer.runtime import jobs
from explorer.runtime.jobs import Job, Runner, State
from explorer.shap.reasons import Reasons
from explorer.teaching.scores import Row, Steps, coalition_rows, steps
from explorer.timing.growth import Step, growth
from explorer.timing.race import TEXTBOOK, Race
from explorer.timing.sampling import Sample, sampling
from explorer.workspace import tasks
from explorer.workspace.lesson import Lesson
from explorer.workspace.tasks import Built, Scored

HERE = "here"
"""In place of a worker's name: the job is so small that it runs at once."""
SMALL = 20_000
"""An SDD or circuit up to this size can be walked without a worker."""
PAPER_ROUTE_CLAUSES = 30_000
QUICK_ALLOWANCE = 0.06


def refused(error: ExplorerError) -> Job[Any]:
    return Job(state=State.FAILED, error=error)


def obstacle(*needed: Job[Any]) -> Job[Any] | None:
    """The first of these jobs that isn't done. It stands in for whatever needs it."""
    return next((job for job in needed if not job.done), None)


class Results:
    """Without a runner, every job runs at once in this process."""

    def __init__(self, lesson: Lesson, runner: Runner | None = None) -> None:
        self.runner = runner
        self.generation = self.lab_runs = 0
        self._jobs: dict[str, tuple[Any, Job[Any]]] = {}
        self._asked: set[str] = set()
        self._fresh: list[Job[Any]] = []
        self._classifier_key: Any = None
        self._pipeline_key: Any = None
        self.follow(lesson)

    def follow(self, lesson: Lesson) -> None:
        self.lesson, model, free = lesson, lesson.model, list(lesson.focus)
        held = np.delete(lesson.bits, free).tobytes() if free else b""
        key = model.classifier, lesson.class_index, free, held
        if key != self._classifier_key:
            self._classifier_key, self.generation, self.lab_runs = key, self.generation + 1, 0
            for name in self._jobs.keys() - {"growth"}:
                self._forget(name)
        if (wider := (key, lesson.options, model.features)) != self._pipeline_key:
            self._pipeline_key, whole = wider, Pipeline.of(model, lesson.class_index, lesson.options)
            self.pipeline = whole.focused(free, lesson.bits) if free else whole
            self.names = self.pipeline.players.feature_names
        self.entity = self.restrict(lesson.bits)

    @property
    def subject(self) -> int:
        """The place of the lesson's subject among the features in focus."""
        focus, subject = self.lesson.focus, self.lesson.subject
        return subject if not focus else focus.index(subject) if subject in focus else 0

    @property
    def shown_entity(self) -> np.ndarray | None:
        """The values of the features in focus, or None while the answers are hidden."""
        return None if self.lesson.hidden else self.entity

    @property
    def label(self) -> int:
        return int(self.pipeline.classifier.predict(self.entity[None])[0])

    def restrict(self, bits: np.ndarray) -> np.ndarray:
        """Just the features in focus."""
        return bits[..., list(self.lesson.focus)] if self.lesson.focus else bits

    # Jobs.

    def request(
        self,
        name: str,
        key: Any,
        worker: str,
        function: Callable[..., Any],
        *arguments: Any,
        patience: float | None = None,
    ) -> Job[Any]:
        """With `patience`, the job has that share of the time limit, and its worker is killed if it overruns."""
        self._asked.add(name)
        if name not in self._jobs or self._jobs[name][0] != key:
            self._forget(name)
            limits = replace(budget.current(), listener=None, seconds=budget.current().seconds * (patience or 1))
            job: Job[Any] = Job(function, arguments, limits, deadline=patience and 6 * limits.seconds)
            self._jobs[name] = key, job
            if self.runner and worker != HERE:
                self.runner.submit(worker, job)
                self._fresh += [job] * (worker != "stages")
            else:
                jobs.perform_here(job)
        return self._jobs[name][1]

    def _forget(self, name: str) -> None:
        if name in self._jobs:
            jobs.cancel(self._jobs.pop(name)[1])

    def sweep(self) -> list[Job[Any]]:
        """Stop the work that nobody has asked about since the last sweep. Returns the new quick jobs."""
        for name in [name for name, (_, job) in self._jobs.items() if job.working and name not in self._asked]:
            self._forget(name)
        self._asked, fresh, self._fresh = set(), self._fresh, []
        return fresh

    @property
    def working(self) -> list[Job[Any]]:
        return [job for _, job in self._jobs.values() if job.working]

    @property
    def interrupted(self) -> dict[str, Job[Any]]:
        return {name: job for name, (_, job) in self._jobs.items() if job.interrupted}

    def cancel(self) -> None:
        for job in self.working:
            jobs.cancel(job)

    def resume(self) -> None:
        for name in self.interrupted:
            self._forget(name)

    def peek(self, name: str) -> Any:
        """A job's value so far, without starting it."""
        return self._jobs[name][1].value if name in self._jobs else None

    # The stages.

    def _stage(self, name: str, key: Any, worker: str, **needed: Job[Built[Any]]) -> Job[Any]:
        if blocked := obstacle(*needed.values()):
            return blocked
        pipeline = self.pipeline.having(**{stage: job.result.value for stage, job in needed.items()})
        # The paper's route is a second opinion here, and other stages queue behind it.
        optional = self.runner and self.lesson.model.network and name in ("cnf", "sdd_from_cnf")
        return self.request(name, key, worker, tasks.build, pipeline, name, patience=0.5 if optional else 1)

    def formula(self) -> Job[Built[Gates]]:
        return self._stage("formula", (), "stages")

    def cnf(self) -> Job[Built[Cnf]]:
        return self._stage("cnf", (), "stages", **({"formula": self.formula()} if self.lesson.model.network else {}))

    def sdd_from_cnf(self) -> Job[Built[Sdd]]:
        cnf = self.cnf()
        if self.lesson.model.network and cnf.done and len(cnf.result.value) > PAPER_ROUTE_CLAUSES:
            return refused(LimitError(f"the CNF has more than {PAPER_ROUTE_CLAUSES:,} clauses"))
        return self._stage("sdd_from_cnf", self.lesson.options, "stages", cnf=cnf)

    def right_linear(self) -> Job[Built[Sdd]]:
        return self._stage("right_linear", self.pipeline.order, "scores")

    def sdd_from_network(self) -> Job[Built[Sdd]]:
        options = self.lesson.options
        worker = "stages" if options.vtree in ("left-linear", "balanced") else HERE
        return self._stage("sdd_from_network", options, worker, right_linear=self.right_linear())

    def sdd(self) -> Job[Built[Sdd]]:
        options = self.lesson.options
        source = "sdd_from_cnf" if self.pipeline.options.route == "cnf" else "sdd_from_network"
        worker = "stages" if options.vtree == "minimised" else HERE
        return self._stage("sdd", options, worker, **{source: getattr(self, source)()})

    def sdd_seconds(self) -> float:
        """Of the stages that led to the SDD, after the CNF."""
        before = ("sdd_from_cnf",) if self.pipeline.options.route == "cnf" else ("right_linear", "sdd_from_network")
        return sum(built.seconds for name in (*before, "sdd") if (built := self.peek(name)))

    def circuit(self) -> Job[Built[Circuit]]:
        return self._stage("circuit", self.lesson.options, "stages", sdd=self.sdd())

    def models(self) -> Job[Built[int]]:
        sdd = self.sdd()
        return self._stage("models", (), HERE if sdd.done and sdd.result.value.size <= SMALL else "analysis", sdd=sdd)

    def _settled(self) -> Job[Any] | Pipeline:
        """The pipeline with every stage that could be built, or else the job to wait for."""
        names = ["formula", "cnf", "right_linear", "sdd_from_network"] if self.lesson.model.network else ["cnf"]
        stages = {name: getattr(self, name)() for name in (*names, "sdd_from_cnf", "sdd", "circuit")}
        unsettled = [job for job in stages.values() if job.working or job.interrupted]
        if blocked := obstacle(*unsettled, stages["sdd"]):
            return blocked
        built = {name: job.result for name, job in stages.items() if job.done}
        pipeline = self.pipeline.having(**{name: stage.value for name, stage in built.items()})
        pipeline.seconds = {name: stage.seconds for name, stage in built.items()}
        return pipeline

    def check(self) -> Job[Equivalence]:
        if isinstance(settled := self._settled(), Job):
            return settled
        return self.request("check", self.lesson.options, "stages", Pipeline.check, settled)

    # Questions about the entity.

    def players(self, groups: bool | None = None) -> Players:
        """A group that the focus splits counts as single features."""
        model, free = self.lesson.model, self.lesson.focus
        wanted = model.groups if (self.lesson.groups if groups is None else groups) else ()
        whole = tuple(group for group in wanted if not free or set(group.members) <= set(free))
        known = Players(model.feature_names, whole)
        return known.restricted(free) if free else known

    def distribution(self, groups: bool | None = None) -> Job[Distribution]:
        lesson, players = self.lesson, self.players(groups)

        def prepared() -> Distribution:
            given = lesson.distribution
            given = given.restricted(lesson.focus, lesson.model.n_features) if lesson.focus else given
            return tasks.condense(given, players)

        return self.request(f"distribution {groups}", (lesson.distribution, players), HERE, prepared)

    @property
    def _game(self) -> tuple[Any, ...]:
        return self.lesson.distribution, self.lesson.groups, self.lesson.model.features

    def _plain_sdd(self) -> Job[Built[Sdd]]:
        return self.right_linear() if self.lesson.model.network else self.sdd()

    def _possible(self, stage: str, players: Players) -> Job[Built[Pipeline]]:
        grouped = self.pipeline.having(players)
        grouped.options = Options()
        return self.request(stage, players.groups, "scores", tasks.build, grouped, stage)

    def _ready(self, players: Players, **needed: Job[Built[Any]]) -> Job[Any] | Pipeline:
        """A pipeline with these stages, or else the job to wait for."""
        return obstacle(*needed.values()) or self.pipeline.having(
            players, **{n: j.result.value for n, j in needed.items()}
        )

    def _ask(
        self, name: str, key: Any, worker: str, function: Callable[..., Any], entities: np.ndarray, *more: Any
    ) -> Job[Any]:
        key = key, self._game, more
        if name in self._jobs and self._jobs[name][0] == key:  # the answer stands while the SDD is reordered
            self._asked.add(name)
            return self._jobs[name][1]
        players, distribution = self.players(), self.distribution()
        needed: dict[str, Job[Any]] = (
            {"possible_ones": self._possible("possible_ones", players)}
            if players.groups
            else {"sdd": self._plain_sdd()}
        )
        if isinstance(scorer := obstacle(distribution) or self._ready(players, **needed), Job):
            return scorer
        return self.request(name, key, worker, function, scorer, entities, distribution.result, *more)

    def scores(self) -> Job[Scored]:
        lesson = self.lesson
        return self._ask(
            "scores",
            lesson.entity,
            "scores",
            tasks.score,
            self.entity[None],
            lesson.index,
            bool(lesson.focus),
        )

    def table_scores(self) -> Job[Scored]:
        table = self.lesson.table
        if not table:
            return refused(InputError("this model has no table of entities; open one from the File menu"))
        if self.lesson.focus:
            return refused(InputError("a focus holds one entity's values, so it can't score a whole table"))
        return self._ask("table scores", table, "analysis", tasks.score, table.bits, self.lesson.index, False)

    def interactions(self) -> Job[np.ndarray]:
        return self._ask("interactions", self.lesson.entity, "analysis", tasks.interactions, self.entity[None])

    def coalitions(self, player: int) -> Job[list[Row]]:
        distribution, lesson = self.distribution(), self.lesson
        return obstacle(distribution) or self.request(
            "coalitions",
            (distribution, lesson.entity, lesson.index, player),
            "analysis",
            coalition_rows,
            self.pipeline.having(self.players()),
            self.entity,
            distribution.result,
            player,
            lesson.index,
        )

    def steps(self, feature: int) -> Job[Steps]:
        circuit, distribution = self.circuit(), self.distribution(groups=False)
        return obstacle(circuit, distribution) or self.request(
            "steps",
            (circuit, distribution, self.lesson.entity, feature),
            "analysis",
            steps,
            self.pipeline.having(circuit=circuit.result.value),
            self.entity,
            distribution.result,
            feature,
        )

    def reasons(self) -> Job[tuple[Reasons, list[int]]]:
        """These always respect one-hot groups, unless the user has split them."""
        lesson = self.lesson
        players = self.players(lesson.groups or not lesson.layout.split_groups)
        sides = {name: self._possible(name, players) for name in ("possible_ones", "possible_zeros") if players.groups}
        if isinstance(scorer := self._ready(players, sdd=self._plain_sdd(), **sides), Job):
            return scorer
        return self.request("reasons", (lesson.entity, scorer.players), "analysis", tasks.reasons, scorer, self.entity)

    def distance_on_vtree(self) -> Job[float]:
        sdd, plain = self.sdd(), self._plain_sdd()
        return obstacle(sdd, plain) or self.request(
            "distance",
            (sdd.result, self.lesson.entity),
            "analysis",
            tasks.distance_on_vtree,
            self.pipeline.having(sdd=sdd.result.value),
            self.entity,
            plain.result.value,
        )

    # The timing lab.

    def race(self) -> Job[Race]:
        """A quick race follows each compile. `lab_runs` counts the user's requests for the full one."""
        if blocked := obstacle(self.check()):
            return blocked
        table, full = self.lesson.table, bool(self.lab_runs)
        rows = self.restrict(table.bits[:10_000]) if table else None
        methods, allowance = ((*METHODS, TEXTBOOK), 1.0) if full else (METHODS, QUICK_ALLOWANCE)
        key = self.lesson.options, self.lab_runs
        return self.request("race", key, "stages", tasks.race, self._settled(), rows, methods, allowance, full)

    def growth(self) -> Job[tuple[Step, ...]]:
        return self.request("growth", (), "analysis", growth)

    def sampling(self) -> Job[tuple[Sample, ...]]:
        sdd = self._plain_sdd()
        return obstacle(sdd) or self.request(
            "sampling",
            self.lesson.entity,
            "analysis",
            sampling,
            self.pipeline.having(sdd=sdd.result.value),
            self.entity,
        )
