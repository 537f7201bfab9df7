"""The `sampling` method: every player's score with a standard error, from predictions alone.

    Shap_i = ∫₀¹ E[ f(x with i at the entity's value) − f(x with i drawn from p) ] dt,    x drawn from p + t(e − p).

This is Owen's multilinear extension, the integral that `gradient.py` works out exactly. A *sample* is one t and one x,
and gives every player's effect at once. The mean of the samples is the estimate, and their spread gives its error.
Banzhaf values take t = ½.

Most samples lie far from the decision boundary, and all their effects are 0. So each round of samples draws t more
often where the earlier rounds found effects, and weights them so that the mean stays unbiased.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.runtime import threads
from explorer.shap.game import Scores, distances

DEFAULT_SAMPLES = 10_000
FIRST_ROUND = 256
BINS = 32
"""The density of t is constant on each of this many stretches."""
EVEN_SHARE = 0.25
"""This share of the samples is spread over all t, so that no weight passes its inverse."""
GLANCE = 0.15
"""While someone watches, rounds stop growing at about this many seconds."""
NEGLIGIBLE = 1e-5
WORTH_NARROWING = 1024
"""Past this many samples, it pays to lay the network out again without the features that never change."""
BASE_EVERY = 4
"""v(∅) gets one entity drawn from p for this many samples."""


@dataclass(frozen=True)
class Effort:
    """`samples` for each entity, or `seconds` for all of them together. A seed and a count fix the result."""

    seconds: float | None = None
    samples: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.seconds is not None and self.samples is not None:
            raise InputError("give seconds or samples, not both")
        if self.seconds is not None and not (isinstance(self.seconds, Real) and 0 < self.seconds < np.inf):
            raise InputError(f"seconds must be a number above 0, not {self.seconds!r}")
        if self.samples is not None and not (isinstance(self.samples, Integral) and self.samples >= 2):
            raise InputError(f"samples must be a whole number of at least 2, not {self.samples!r}")
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(f"the seed must be a whole number of at least 0, not {self.seed!r}")


def scores(
    classifier: Classifier, players: Players, entities: np.ndarray, mixture: Mixture, index: str, effort: Effort
) -> Scores:
    """For entities over the players' variables."""
    game = Game(classifier, players, mixture, index)
    values, errors = np.empty((2, len(entities), len(players)))
    base, began = 0.0, time.perf_counter()
    for k, entity in enumerate(entities):
        sampler = Sampler(game, entity, effort.seed)
        with budget.part(k / len(entities), (k + 1) / len(entities)):
            if effort.seconds is None:
                sampler.draw_until(effort.samples or DEFAULT_SAMPLES)
            else:
                sampler.draw_for((began + effort.seconds - time.perf_counter()) / (len(entities) - k))
        values[k], errors[k] = sampler.values, sampler.standard_errors
        base += sampler.base / len(entities)
    return Scores(values, base, errors)


class Game:
    """What the samplers of all entities share."""

    def __init__(self, classifier: Classifier, players: Players, mixture: Mixture, index: str = "shap") -> None:
        from explorer.shap.moves import mover_for

        self.classifier, self.players, self.index = classifier, players, index
        self.mover = mover_for(classifier, players)
        self.rows, self.shares = np.ascontiguousarray(mixture.rows, dtype=float), mixture.shares
        self.cumulative_shares = np.cumsum(mixture.shares)[:-1]
        self.group_starts = np.cumsum([0, *map(len, players.categories)])
        self.members = np.array([v for variables in players.categories for v in variables], dtype=np.int64)
        self.player_of = np.empty(players.n_variables, dtype=np.int64)
        for player, variables in enumerate(players.members):
            self.player_of[list(variables)] = player
        self.exact_base = None
        if np.isin(self.rows, (0, 1)).all():  # a background's rows are entities, whose labels give v(∅)
            labels = classifier.predict(self.rows[:, : classifier.n_features].astype(np.uint8))
            self.exact_base = float(mixture.shares @ labels)
        Sampler(self, self.rows[0].round(), 0).draw(1)  # loading the kernels is no part of anyone's seconds


class Sampler:
    """One entity's estimate, which sharpens as more samples are drawn."""

    def __init__(self, game: Game, entity: np.ndarray, seed: int) -> None:
        self.game, self.e = game, entity.astype(float)
        self.samples = 0
        self._players: np.ndarray | slice = slice(None)
        """Which of the players are still in `game`."""
        self._seed = [int(seed), int.from_bytes(np.packbits(entity.astype(np.uint8)).tobytes())]
        self._sums, self._squares = np.zeros((2, len(game.players)))
        self._found, self._tried = np.zeros((2, BINS))  # by stretch of t: the squared effects, and the samples
        self._base_ones = self._base_draws = 0
        apart = distances(game.players, self.e[None], game.rows)
        self._largest_effect = apart.max(axis=0)

    @property
    def values(self) -> np.ndarray:
        return self._sums / self.samples + 0.0  # no -0.0

    @property
    def standard_errors(self) -> np.ndarray:
        """One more effect of the largest size is counted in, so that an effect not yet seen is not called exactly 0."""
        spread = np.maximum(self._squares - self._sums**2 / self.samples, 0) + self._largest_effect**2
        return np.sqrt(spread / (self.samples * max(self.samples - 1, 1)))

    @property
    def base(self) -> float:
        return self._base_ones / self._base_draws if self.game.exact_base is None else self.game.exact_base

    def draw_until(self, samples: int) -> None:
        """In rounds that double the count."""
        while self.samples < samples:
            target = min(max(2 * self.samples, FIRST_ROUND), samples)
            with budget.part(self.samples / samples, target / samples):
                self.draw(target - self.samples)

    def draw_for(self, seconds: float) -> None:
        """In rounds that double the count while there is time. The first is drawn in any case."""
        began, before = time.perf_counter(), self.samples
        count = min(FIRST_ROUND, self.game.mover.batch + 1)
        while count > 0:
            spent = time.perf_counter() - began
            with budget.part(*[min(spent / seconds, 1) if seconds > 0 else 1] * 2):
                self.draw(count)
            spent, drawn = time.perf_counter() - began, self.samples - before
            # Half of what would fit, so that a change of pace can't carry it far past its time.
            count = min(self.samples, int(drawn * (seconds - spent) / spent / 2)) if spent < 0.97 * seconds else 0

    def sharpen(self, share: float, seconds: float) -> Iterator[None]:
        """Draw until the standard errors are that share of the scores, or for that long. Yields when there is news."""
        began, count = time.perf_counter(), min(FIRST_ROUND, 2 * self.game.mover.batch)
        shown = spent = 0.0
        while spent < seconds and not self._is_sharp(share):
            with budget.part(spent / seconds, spent / seconds):
                self.draw(count)
            before, spent = spent, time.perf_counter() - began
            if spent - before < GLANCE:
                count = self.samples
            if spent - shown > GLANCE / 2:
                shown = spent
                yield
        yield

    def _is_sharp(self, share: float) -> bool:
        if self.samples < FIRST_ROUND:
            return False
        return bool(np.linalg.norm(self.standard_errors) <= max(share * np.linalg.norm(self.values), NEGLIGIBLE))

    def draw(self, count: int) -> None:
        """One round. Each batch has its own random stream, so the number of cores doesn't change the result."""
        density, before = self._density(), self.samples
        if before <= WORTH_NARROWING < before + count:
            self._narrow()

        def work(start: int, stop: int) -> tuple[np.ndarray, ...]:
            return self._batch(
                np.random.Generator(np.random.SFC64([before + start, *self._seed])), stop - start, density
            )

        for sums, squares, found, tried, base_labels in threads.in_slices(
            "Sampling", work, count, self.game.mover.batch
        ):
            self._sums[self._players] += sums
            self._squares[self._players] += squares
            self._found += found
            self._tried += tried
            self._base_ones += int(base_labels.sum())
            self._base_draws += len(base_labels)
        self.samples += count

    def _narrow(self) -> None:
        """Go on without the features that are the same in every sample, as most are against a blank picture."""
        game = self.game
        free = np.flatnonzero((game.rows != self.e).any(axis=0))
        if game.players.groups or game.classifier.enters_at != "network" or not 0 < len(free) <= 0.6 * len(self.e):
            return
        smaller = game.classifier.focused(free.tolist(), self.e.astype(np.uint8))
        mixture = Mixture(game.rows[:, free], game.shares)
        self.game = Game(smaller, game.players.restricted(free.tolist()), mixture, game.index)
        self.e, self._players = self.e[free], free

    def _density(self) -> np.ndarray:
        """The variance is least where t's density follows the root mean square of the effects."""
        nearby = [1, 2, 1]
        size = np.sqrt(np.convolve(self._found, nearby, "same") / (np.convolve(self._tried, nearby, "same") + 1))
        if self.samples < FIRST_ROUND or not size.any():
            return np.ones(BINS)
        return EVEN_SHARE + (1 - EVEN_SHARE) * size / size.mean()

    def _batch(self, rng: np.random.Generator, count: int, density: np.ndarray) -> tuple[np.ndarray, ...]:
        from explorer.shap.kernels.sampling import tally

        game = self.game
        bins = np.searchsorted(np.cumsum(density[:-1]) / BINS, rng.random(count), side="right")
        t, weights = (bins + rng.random(count)) / BINS, 1 / density[bins]
        if game.index == "banzhaf":
            t, weights = np.full(count, 0.5), np.ones(count)
        x, moves, chosen = self._entities(rng, t)
        labels = game.mover(x, moves)
        sums, squares, sizes = tally(
            x, labels, moves, weights, self.e, game.rows, chosen, game.player_of, game.players.grouped
        )
        base_labels = np.zeros(0)
        if game.exact_base is None:
            x, moves, _ = self._entities(rng, np.zeros(-(-count // BASE_EVERY)))
            base_labels = game.mover(x, np.zeros_like(moves))
        return sums, squares, np.bincount(bins, sizes, BINS), np.bincount(bins, minlength=BINS), base_labels

    def _entities(self, rng: np.random.Generator, t: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """An entity for each t, its moves, and the mixture's row that it was drawn with."""
        from explorer.shap.kernels.sampling import draw

        game = self.game
        chosen = np.searchsorted(game.cumulative_shares, rng.random(len(t)), side="right")
        noise = rng.bit_generator.random_raw((len(t), (len(self.e) + 3) // 4)).view(np.uint16)
        return *draw(noise, rng.random(len(t)), t, self.e, game.rows, chosen, game.group_starts, game.members), chosen
