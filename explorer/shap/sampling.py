"""The `sampling` method: every player's score with a standard error, from predictions alone.

    Shap_i = ∫₀¹ E[ f(x with i at the entity's value) − f(x with i drawn from p) ] dt,    x drawn from p + t(e − p).

This is Owen's multilinear extension, the integral that `gradient.py` works out exactly. A *sample* is one t and one x,
and gives every player's effect at once. The mean of the samples is the estimate, and their spread gives its error.
Banzhaf values take t = ½.

Most samples lie far from the decision boundary, and all their effects are 0. So each round of samples draws t more
often where the earlier rounds found effects, and weights them so that the mean stays unbiased.

Exact Shap scores and v(∅) add up to the label. What the means miss it by is a *control variate*: sharing it out by
regression makes them add up too, and takes from each the part of its error that the miss reveals.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.model.real import RealNetwork
from explorer.model.score import ClassScore
from explorer.runtime import threads
from explorer.shap.definition import Scores, distances
from explorer.shap.sample_space import SampleSpace

DEFAULT_SAMPLES = 10_000
FIRST_ROUND = 256
BINS = 32
"""The density of t is constant on each of this many stretches."""
EVEN_SHARE = 0.4
"""This share of the samples is spread over all t, so that no weight passes its inverse."""
UNSEEN = 2
"""A standard error allows for this many effects that no sample has shown, each of the largest size and weight."""
GLANCE = 0.15
"""Against the clock, rounds stop growing at about this many seconds."""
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

    def for_share(self, share: float) -> "Effort":
        """For that share of all the entities, and so with that share of the seconds."""
        return self if self.seconds is None else replace(self, seconds=share * self.seconds)


def scores(
    classifier: Classifier | ClassScore,
    players: Players,
    entities: np.ndarray,
    mixture: Mixture,
    index: str,
    effort: Effort,
) -> Scores:
    """For entities over the players' variables."""
    space = SampleSpace.of(classifier, players, mixture, index)
    return _estimate_each(entities, len(players), lambda entity: Sampler(space, entity, effort.seed), effort)


def real_scores(
    network: RealNetwork,
    entities: np.ndarray,
    background: np.ndarray,
    shares: np.ndarray,
    features: Sequence[int],
    index: str,
    effort: Effort,
) -> Scores:
    """For rows of numbers. Those `features` are the players, and the others keep the entity's numbers.

    Each player is a switch, which is 1 for the entity's number and 0 for a background row's.
    """
    from explorer.shap.moves import BetweenRows

    players = Players(("",) * len(features))
    budget.reserve(40 * background.size + 32 * network.weights.size, "the estimates")

    def sampler_for(entity: np.ndarray) -> Sampler:
        references = np.tile(entity, (len(background), 1))
        references[:, features] = background[:, features]
        switches = Mixture(references[:, features] == entity[features], shares)
        mover, base = BetweenRows(network, entity, references, features), shares @ network.predict(references)
        space = SampleSpace(mover, players, switches, index, float(base))
        return Sampler(space, np.ones(len(features)), effort.seed)

    return _estimate_each(entities, len(features), sampler_for, effort)


def _estimate_each(
    entities: np.ndarray, n_players: int, sampler_for: Callable[[np.ndarray], "Sampler"], effort: Effort
) -> Scores:
    budget.reserve(16 * len(entities) * n_players, "the estimates")
    values, errors = np.empty((2, len(entities), n_players))
    bases, samples, began = np.empty(len(entities)), np.empty(len(entities), dtype=np.int64), budget.clock()
    for k, entity in enumerate(entities):
        sampler = sampler_for(entity)
        with budget.part(k / len(entities), (k + 1) / len(entities)):
            if effort.seconds is None:
                sampler.draw_until(samples=effort.samples or DEFAULT_SAMPLES)
            else:
                sampler.draw_until(seconds=(began + effort.seconds - budget.clock()) / (len(entities) - k))
        values[k], bases[k], errors[k] = sampler.estimate()
        samples[k] = sampler.samples
    return Scores(values, bases, errors, samples)


class Estimate(NamedTuple):
    values: np.ndarray
    base: float
    standard_errors: np.ndarray


class Sampler:
    """One entity's estimate, which sharpens as more samples are drawn."""

    def __init__(self, space: SampleSpace, entity: np.ndarray, seed: int) -> None:
        self.space, self.e = space, entity.astype(float)
        self.samples = 0
        self._players: np.ndarray | slice = slice(None)
        """Which of the players are still in `space`."""
        self._seed = [int(seed), int.from_bytes(np.packbits(entity.astype(np.uint8)).tobytes())]
        self._output = space.output(entity)
        self._moments = np.zeros((3, len(space.players)))
        self._found, self._tried = np.zeros((2, BINS))  # by stretch of t: the squared effects, and the samples
        self._base_moments = np.zeros(3)  # the draws, and the sum of their distances from the output and of the squares
        self._largest_effect = space.step * distances(space.players, self.e[None], space.rows).max(axis=0)
        self._largest_weight = 1.0

    def draw_until(self, *, samples: float = inf, seconds: float = inf, share: float | None = None) -> None:
        for _ in self.rounds(samples=samples, seconds=seconds, share=share):
            pass

    def rounds(self, *, samples: float = inf, seconds: float = inf, share: float | None = None) -> Iterator[None]:
        """Draw until there are that many samples, the seconds are over, or the errors are that share of the scores.

        Each round doubles the count, as far as the limits let it. It yields when there is news to show, and at the end.
        """
        began, before, shown, spent = budget.clock(), self.samples, 0.0, 0.0
        fits: float = inf if seconds == inf else self.space.mover.batch + 1  # so one round is drawn in any case
        while (count := int(min(max(self.samples, FIRST_ROUND - self.samples), samples - self.samples, fits))) > 0:
            by_clock = spent / seconds if spent else 0.0
            with budget.part(max(self.samples / samples, by_clock), max((self.samples + count) / samples, by_clock)):
                self.draw(count)
            spent = budget.clock() - began
            if spent > 0.97 * seconds or (share is not None and self._is_sharp(share)):
                break
            if seconds < inf:  # half of what would fit, so that a change of pace can't carry it far past its time
                pace = (self.samples - before) / spent
                fits = min(pace * (seconds - spent) / 2, max(pace * GLANCE, threads.CORES * self.space.mover.batch))
            if spent - shown > GLANCE / 2:
                shown = spent
                yield
        yield

    def _is_sharp(self, share: float) -> bool:
        values, _, errors = self.estimate()
        error, size = float(np.linalg.norm(errors)), float(np.linalg.norm(values))
        return self.samples >= FIRST_ROUND and error <= max(share * size, NEGLIGIBLE)

    def estimate(self) -> Estimate:
        sums, squares, products = self._moments
        n, pairs = self.samples, self.samples * max(self.samples - 1, 1)
        # Without the unseen effects, one that is rare would be called exactly 0, or far too precise.
        unseen = UNSEEN * (self._largest_effect * self._largest_weight) ** 2
        means = sums / n + 0.0  # no -0.0
        variances = (np.maximum(squares - sums * means, 0) + unseen) / pairs
        base, base_variance = self.space.exact_base, 0.0
        if base is None:
            draws, total, of_squares = self._base_moments.tolist()
            base = self._output + total / draws
            base_variance = (max(of_squares - total**2 / draws, 0) + UNSEEN * self.space.step**2) / draws**2
        if self.space.index == "shap" and unseen.any():
            covariances = (products - sums * means.sum() + unseen) / pairs
            means, base, variances = _add_up(
                self._output, self.space.span, means, variances, covariances, base, base_variance, squares > 0
            )
        return Estimate(means, base, np.sqrt(variances))

    def draw(self, count: int) -> None:
        """One round. Each batch has its own random stream, so the number of cores doesn't change the result."""
        density, before = self._density(), self.samples
        if before <= WORTH_NARROWING < before + count and (narrowed := self.space.narrowed(self.e)):
            self.space, self._players = narrowed
            self.e = self.e[self._players]

        def work(start: int, stop: int) -> tuple[np.ndarray, ...]:
            rng = np.random.Generator(np.random.SFC64([before + start, *self._seed]))
            return self._batch(rng, stop - start, density)

        for moments, found, tried, base_outputs in threads.in_slices("Sampling", work, count, self.space.mover.batch):
            self._moments[:, self._players] += moments
            self._found += found
            self._tried += tried
            apart = base_outputs - self._output
            self._base_moments += len(apart), apart.sum(), apart @ apart
        self._largest_weight = max(self._largest_weight, 1 / density.min())
        self.samples += count

    def _density(self) -> np.ndarray:
        """The variance is least where t's density follows the root mean square of the effects."""
        nearby = [1, 2, 1]
        size = np.sqrt(np.convolve(self._found, nearby, "same") / (np.convolve(self._tried, nearby, "same") + 1))
        if self.space.index == "banzhaf" or self.samples < FIRST_ROUND or not size.any():
            return np.ones(BINS)
        return EVEN_SHARE + (1 - EVEN_SHARE) * size / size.mean()

    def _batch(self, rng: np.random.Generator, count: int, density: np.ndarray) -> tuple[np.ndarray, ...]:
        space = self.space
        bins = np.searchsorted(np.cumsum(density[:-1]) / BINS, rng.random(count), side="right")
        t = (bins + rng.random(count)) / BINS if space.index == "shap" else np.full(count, 0.5)
        moments, sizes = space.tally(rng, self.e, t, 1 / density[bins])
        base_outputs = np.zeros(0)
        if space.exact_base is None:
            base_outputs = space.base_outputs(rng, self.e, -(-count // BASE_EVERY))
        return moments, np.bincount(bins, sizes, BINS), np.bincount(bins, minlength=BINS), base_outputs


def _add_up(
    output: float,
    span: tuple[float, float],
    means: np.ndarray,
    variances: np.ndarray,
    covariances: np.ndarray,
    base: float,
    base_variance: float,
    seen: np.ndarray,
) -> tuple[np.ndarray, float, np.ndarray]:
    """The scores and the base value, moved so that they add up to the output, and the scores' variances then.

    Each takes a share of the gap in proportion to its covariance with the sum of the means.
    """
    gap, of_sum = output - base - means.sum(), covariances.sum()
    of_gap = of_sum + base_variance
    base = float(np.clip(base + gap * base_variance / of_gap, *span))
    # A player that has shown no effect stays at 0, unless the gap is too wide for the others' errors to explain.
    of_seen = covariances[seen].sum()
    takers = covariances * seen if of_seen > 0 and gap**2 < 9 * (of_seen + base_variance) else covariances
    shares = takers / takers.sum()
    slopes = shares * of_sum / of_gap
    left = variances - 2 * slopes * covariances + slopes**2 * of_gap
    return means + shares * (output - base - means.sum()) + 0.0, base, np.maximum(left, 0)
