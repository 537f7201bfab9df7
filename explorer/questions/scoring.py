"""One class's scores, by the cheaper of two ways: on the classifier's circuit, or with a small game for each row."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from explorer.errors import InputError, LimitError
from explorer.logic.options import Options
from explorer.model.game import PREDICTED, Game
from explorer.model.score import ClassScore
from explorer.model.switches import Switches
from explorer.pipeline import Pipeline, sum_scorer
from explorer.questions.compiled_game import ALWAYS_COMPILED, CompiledGame, is_within_limits
from explorer.questions.row_by_row import RowByRow
from explorer.shap.explanation import Explanation, explain, outputs_of
from explorer.shap.methods import SAMPLING, WAY_OUT, Scorer
from explorer.shap.sampling import Effort

WORTH_A_TRY = 0.25
"""Seconds. Finding out whether a larger network compiles can take this long."""


class Scoring:
    def __init__(self, compiled: CompiledGame, method: str, effort: Effort) -> None:
        self.compiled, self.method, self.effort = compiled, method, effort
        self.model, self.game, self.options = compiled.model, compiled.game, compiled.options
        self.players = compiled.players

    @cached_property
    def _score(self) -> ClassScore | None:
        return self.game.class_score(self.model)

    def compile(self) -> None:
        """Do now whatever scores need before there is an entity, and refuse what can't be scored."""
        if not self.model.takes_bits:
            _check_real(self.game, self.options, self.method)
            return
        if self.game.has_own_players and self.options.order is not None:
            raise InputError("an order names features, but regions and named groups take their place in the circuit")
        _ = self.compiled.mixture
        waits = self.game.focus or self.game.has_own_players or self.game.class_index == PREDICTED or self._has_two_ways
        if not waits:
            self._scorer(self.compiled.pipeline, self.method)

    def check_reach(self, bits: np.ndarray, chosen: np.ndarray) -> None:
        """Refuse now if a chosen entity differs from a background row in too many players."""
        if self._goes_row_by_row(bits[chosen]):
            self._row_by_row.check_reach(bits, chosen)

    def explain(self, bits: np.ndarray, index: str, share: float = 1) -> Explanation:
        """Sampling takes this `share` of its seconds."""
        if self._goes_row_by_row(bits):
            found = self._row_by_row.explain(bits, index, self.effort.for_share(share))
        elif self.game.focus:
            found = self._explain_in_focus(bits, index, share)
        else:
            scorer = self._scorer(self.compiled.pipeline, self.method).for_share(share)
            found = explain(scorer, bits, self.compiled.mixture, index)
        k = self.game.class_index
        name = self.model.explained_name(k, self.game.model_output)
        found = replace(found, class_name=name, classes=np.broadcast_to(k, len(bits)))
        return replace(found, distribution=self.compiled.distribution.name, focused=bool(self.game.focus))

    def base_value(self) -> float:
        """v(∅), which is the same for every entity unless a focus holds some of its values."""
        if self.game.focus:
            raise InputError("under a focus each entity has its own base value; see the explanation's base_values")
        drawn = self.game.distribution
        if drawn.kind == "background" and drawn.table:
            return float(drawn.table.shares @ (self._score or self.compiled.classifier).predict(drawn.table.bits))
        any_entity = np.zeros((1, self.model.n_features), dtype=np.uint8)
        any_entity[0, [group.members[0] for group in self.model.groups]] = 1
        return float(self.explain(any_entity, "shap").base_values[0])

    def interactions(self, bits: np.ndarray) -> np.ndarray:
        if self._goes_row_by_row(bits):
            return self._row_by_row.interactions(bits)
        result = np.empty((len(bits), len(self.players), len(self.players)))
        for rows, pipeline, free in self.compiled.pipelines(bits):
            result[rows] = self._scorer(pipeline, "circuit", bits[rows[0]]).interactions(free, self.compiled.mixture)
        return result

    @cached_property
    def _row_by_row(self) -> RowByRow:
        return RowByRow(self.model, self.game, self.options, self.method)

    @property
    def _has_two_ways(self) -> bool:
        """Whether it can pay to take a background's rows one by one, in place of compiling."""
        is_large = self.model.network and len(self.game.focus or self.model.features) > ALWAYS_COMPILED
        is_open = (self.method, self.options, self.game.distribution.kind) == ("circuit", Options(), "background")
        return bool(is_large) and is_open

    def _goes_row_by_row(self, bits: np.ndarray) -> bool:
        """Both ways give the same scores, so the cheaper is taken."""
        if self.game.needs_reference(self.model):
            return True
        if not self._has_two_ways:
            return False
        seconds = self._row_by_row.seconds(bits)
        if seconds < WORTH_A_TRY or self.game.focus:  # a focus would compile for each entity
            return seconds < np.inf
        compiles = self._sum_compiles if self._score else self.compiled.compiles
        return not compiles or seconds < len(bits) * len(self.compiled.mixture.rows) * self._seconds_on_circuit

    @property
    def _seconds_on_circuit(self) -> float:
        """For an entity and one row, roughly."""
        return 2e-8 * self._scorer(self.compiled.pipeline, "circuit").subject.size

    def _scorer(self, pipeline: Pipeline, method: str, entity: np.ndarray | None = None) -> Scorer:
        """Under a focus, the pipeline is the one at the entity."""
        try:
            if self._score is None:
                scorer = pipeline.prepare(method)
            elif entity is not None and self.game.focus:
                smaller = self._score.switched(Switches.of_focus(self.game.focus, entity))
                scorer = sum_scorer(smaller, self.players, method)
            else:
                scorer = self._sum_scorer if method == self.method else sum_scorer(self._score, self.players, method)
        except LimitError as error:
            if self.method == SAMPLING:
                raise
            raise LimitError(f"{error}. {WAY_OUT}") from error
        return replace(scorer, effort=self.effort)

    def _explain_in_focus(self, bits: np.ndarray, index: str, share: float) -> Explanation:
        values, bases = np.empty((len(bits), len(self.players))), np.empty(len(bits))
        errors = np.empty_like(values) if self.method == SAMPLING else None
        samples = np.empty(len(bits), dtype=np.int64) if self.method == SAMPLING else None
        for rows, pipeline, free in self.compiled.pipelines(bits):
            scorer = self._scorer(pipeline, self.method, bits[rows[0]])
            part = explain(scorer.for_share(share * len(rows) / len(bits)), free, self.compiled.mixture, index)
            values[rows], bases[rows] = part.values, part.base_values
            if errors is not None and samples is not None:
                errors[rows], samples[rows] = part.standard_errors, np.asarray(part.samples)
        labels, class_scores = outputs_of(self._score or self.compiled.classifier, bits)
        return Explanation(
            values,
            bases,
            labels,
            self.players.values(bits[:, self.game.focus]),
            self.players.names,
            index=index,
            standard_errors=errors,
            samples=samples,
            categories=self.players.category_names,
            class_scores=class_scores,
        )

    @cached_property
    def _sum_compiles(self) -> bool:
        return is_within_limits(lambda: self._sum_scorer)

    @cached_property
    def _sum_scorer(self) -> Scorer:
        assert self._score
        return sum_scorer(self._score, self.players, self.method)


def _check_real(game: Game, options: Options, method: str) -> None:
    """Refuse what needs a circuit of the whole network."""
    if method not in ("circuit", SAMPLING):
        raise InputError(f"a network on real numbers is scored by the default method or by {SAMPLING!r}")
    if (kind := game.distribution.kind) in ("probabilities", "marginals"):
        raise InputError(f"a network on real numbers is scored against a background, with no {kind!r}")
    if options != Options():
        raise InputError("a network on real numbers is not compiled, so it takes no 'route', 'vtree' or 'order'")
