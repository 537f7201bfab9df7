"""Scores against a background, with a small game for each of its rows. The whole classifier is never compiled.

That serves networks of any size, real inputs, regions and named groups. A network's games go to `shap/coalitions.py`.
Any other classifier or method, and a game with too many coalitions, takes the pipeline between the two rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError, check_choice
from explorer.logic.options import Options
from explorer.model.distribution import Mixture
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.real import RealNetwork
from explorer.model.regions import region_sizes, tiles
from explorer.model.switches import Switches, differing
from explorer.pipeline import Pipeline, sum_scorer
from explorer.shap import sampling
from explorer.shap.definition import INDICES, Scores
from explorer.shap.explanation import Explanation, outputs_of
from explorer.shap.methods import SAMPLING, WAY_OUT, Scorer
from explorer.shap.neuron_sum import are_summed

if TYPE_CHECKING:
    from explorer.shap.coalitions import Coalitions

_MEMORY_FOR_A_TRY = 2**25
"""With too many coalitions, a game can still have a small circuit. This keeps the search for one short."""
_SECONDS_FOR_SUMS = 0.01
"""A class's score with one hidden layer takes about this long for a row, however many players differ."""


class RowByRow:
    def __init__(self, model: Model, game: Game, options: Options, method: str) -> None:
        self.model, self.game, self.options, self.method = model, game, options, method
        self.classifier = model.for_class(game.class_index)
        self.score = game.class_score(model)
        self.names, self.members = map(list, zip(*game.seats(model), strict=True))
        self._plain_players, self._own_players = game.players(model), dict(game.own_players(model))
        if game.distribution.kind != "background" or game.distribution.table is None:
            raise InputError("scores for real inputs need a table as --background (background= in Python)")
        self.background = game.distribution.table
        if not isinstance(self.classifier, RealNetwork):
            game.without_focus().players(model).check(self.background.bits, "background row")
            self.background = self.background.condensed()
        self.shares = self.background.shares

    @cached_property
    def _coalitions(self) -> "Coalitions | None":
        if self.method != "circuit" or not isinstance(self.classifier, Network | RealNetwork):
            return None
        from explorer.shap.coalitions import Coalitions

        return Coalitions(self.score or self.classifier, self.members, self.background)

    def seconds(self, entities: np.ndarray) -> float:
        """A cautious estimate for going through the coalitions. It is infinite where that is no way."""
        return self._coalitions.seconds(entities) if self._coalitions else np.inf

    def _counts_coalitions(self, entities: np.ndarray) -> bool:
        if self.score and are_summed(self.score).all():
            return self.seconds(entities) < _SECONDS_FOR_SUMS * len(entities) * len(self.shares)
        return self.seconds(entities) < np.inf

    def check_reach(self, entities: np.ndarray, chosen: np.ndarray) -> None:
        """Refuse now if a chosen entity differs from a row in too many players. The way out is one for them all."""
        if self._coalitions and self.seconds(entities[chosen]) == np.inf:
            next(self._games(entities, self.method, chosen), None)

    def explain(self, entities: np.ndarray, index: str, effort: sampling.Effort) -> Explanation:
        check_choice("index", index, INDICES)
        network, is_plain = self.classifier, not (self.score or self.game.has_own_players)
        if self._coalitions and self._counts_coalitions(entities):
            found = self._coalitions.scores(entities, index)
        elif self.method == SAMPLING and isinstance(network, RealNetwork) and network.sources is None and is_plain:
            rows = network.entered(self.background.bits)
            features, after = [i for (i,) in self.members], replace(network, quantiser=None)
            found = sampling.real_scores(after, network.entered(entities), rows, self.shares, features, index, effort)
        else:
            found = self._by_pipelines(entities, index, effort)
        data, categories = self._values(entities)
        labels, class_scores = outputs_of(self.score or self.classifier, entities)
        plain = Explanation(found.values, np.asarray(found.base), labels, data, self.names, index=index)
        plain = replace(plain, standard_errors=found.standard_errors, samples=found.samples)
        return replace(plain, categories=categories, class_scores=class_scores)

    def interactions(self, entities: np.ndarray) -> np.ndarray:
        if self._coalitions and self._counts_coalitions(entities):
            return self._coalitions.interactions(entities)
        budget.reserve(8 * len(entities) * len(self.names) ** 2, "the interaction values")
        result = np.zeros((len(entities), len(self.names), len(self.names)))
        for entity, share, players, scorer in self._games(entities, "circuit"):
            result[entity][np.ix_(players, players)] += share * scorer.interactions(*_ends(len(players)))[0]
        return result

    def _values(self, entities: np.ndarray) -> tuple[np.ndarray, dict[str, tuple[str, ...]]]:
        """Each player's value, and the one-hot groups' categories. A region or a named group has its features' mean."""
        players, own = self._plain_players, self._own_players
        values = players.values(entities[:, list(self.game.focus)] if self.game.focus else entities)
        if not self.game.has_own_players:
            return values.copy(), players.category_names  # real numbers may be the caller's own array
        columns = {} if self.game.regions else dict(zip(players.names, values.T, strict=True))
        data = [entities[:, own[name]].mean(axis=1) if name in own else columns[name] for name in self.names]
        kept = set(self.names) - set(own)
        return np.column_stack(data), {name: words for name, words in players.category_names.items() if name in kept}

    def _by_pipelines(self, entities: np.ndarray, index: str, whole: sampling.Effort) -> Scores:
        budget.reserve(16 * len(entities) * len(self.names), f"the scores of {len(entities):,} entities")
        values, variances = np.zeros((2, len(entities), len(self.names)))
        bases = (self.score or self.classifier).predict(entities).astype(float)
        samples = np.zeros(len(entities), dtype=np.int64)
        for seed, (entity, share, players, scorer) in enumerate(self._games(entities, self.method)):
            effort = replace(whole, seed=whole.seed * len(entities) * len(self.shares) + seed)
            if effort.seconds is None:
                effort = replace(effort, samples=max(2, round(share * (effort.samples or sampling.DEFAULT_SAMPLES))))
            on, off = _ends(len(players))
            found = replace(scorer, effort=effort).for_share(share / len(entities)).score(on, off, index)
            values[entity, players] += share * found.values[0]
            bases[entity] += share * (np.ravel(found.base)[0] - scorer.classifier.predict(on)[0])
            if found.standard_errors is not None and found.samples is not None:
                variances[entity, players] += (share * found.standard_errors[0]) ** 2
                samples[entity] += found.samples[0]
        return Scores(values, bases, np.sqrt(variances), samples) if self.method == SAMPLING else Scores(values, bases)

    def _games(
        self, entities: np.ndarray, method: str, chosen: np.ndarray | None = None
    ) -> Iterator[tuple[int, float, np.ndarray, Scorer]]:
        """For each entity and row that differ: the row's share, the players that differ, and their game's scorer.

        The largest game comes first, so that a refusal comes at once. With some `chosen`, just those entities play.
        """
        rows, limits = self.background.bits, budget.current()
        counts = _differences(entities, rows, self.members)
        if chosen is not None:
            counts[np.setdiff1d(np.arange(len(entities)), chosen)] = 0
        if self._coalitions:
            limits = replace(limits, memory=min(limits.memory, _MEMORY_FOR_A_TRY))
        options = self.options.for_another_model()
        for done, pair in enumerate(np.argsort(-counts, axis=None, kind="stable")[: np.count_nonzero(counts)].tolist()):
            budget.tick("Scoring against each row", done / counts.size)
            entity, row = divmod(pair, len(rows))
            players = np.flatnonzero(differing(entities[entity], rows[row], self.members))
            switches = Switches.between(entities[entity], rows[row], [self.members[i] for i in players])
            try:
                with budget.within(limits):
                    if self.score:
                        scorer = sum_scorer(self.score.switched(switches), Players(("",) * len(players)), method)
                    else:
                        scorer = Pipeline(self.classifier.switched(switches), options).prepare(method)
            except LimitError as error:
                which = f"entity {entity + 1}" if len(entities) > 1 else "the entity"
                raise LimitError(
                    f"{which} differs from a background row in {len(players):,} players, which is too many for exact "
                    f"scores within the limits. {self._fewer_players(entities)}. {WAY_OUT}"
                ) from error
            yield entity, self.shares[row], players, scorer

    def _fewer_players(self, entities: np.ndarray) -> str:
        """The way to a game that fits."""
        if self._coalitions and not self.model.groups:
            for size in region_sizes(self.model)[self.game.regions :]:
                members = [features for _, features in tiles(self.model, size)]
                if self._coalitions.over(members).seconds(entities) < np.inf:
                    most = _differences(entities, self.background.bits, members).max()
                    return f"With --regions {size} (regions={size} in Python) at most {most} differ, which fits"
        return "Join features with --group, or a picture's pixels with --grid and --regions, or hold some with --focus"


def _differences(entities: np.ndarray, rows: np.ndarray, members: Sequence[Sequence[int]]) -> np.ndarray:
    """In how many players each entity differs from each row."""
    budget.reserve(24 * len(entities) * len(rows), "a game for each entity and background row")
    return np.array([differing(entity, rows, members).sum(axis=1) for entity in entities])


def _ends(n_switches: int) -> tuple[np.ndarray, Mixture]:
    """The entity has every switch on, and the row has every one off."""
    return np.ones((1, n_switches), dtype=np.uint8), Mixture(np.zeros((1, n_switches)), np.ones(1))
