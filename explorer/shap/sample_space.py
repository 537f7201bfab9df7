"""Drawing samples for `sampling.py`. numba is imported only once there is one to draw."""

from typing import TYPE_CHECKING

import numpy as np

from explorer.model.classifier import Classifier
from explorer.model.distribution import Mixture
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.model.switches import Switches

if TYPE_CHECKING:
    from explorer.shap.moves import Mover


class SampleSpace:
    """Where samples are drawn from, and what labels them. The samplers of many entities can share one."""

    def __init__(
        self,
        mover: "Mover",
        players: Players,
        mixture: Mixture,
        index: str,
        exact_base: float | None,
        classifier: Classifier | ClassScore | None = None,
    ) -> None:
        self.mover, self.players, self.index = mover, players, index
        self.exact_base, self.classifier = exact_base, classifier
        self.rows, self.shares = np.ascontiguousarray(mixture.rows, dtype=float), mixture.shares
        self._cumulative_shares = np.cumsum(mixture.shares)[:-1]
        self._group_starts = np.cumsum([0, *map(len, players.categories)])
        self._members = np.array([v for variables in players.categories for v in variables], dtype=np.int64)
        self.span, self.step = (0.0, 1.0), 1.0
        """The least and the most that the output can be, and what it moves by when a last neuron turns."""
        if isinstance(classifier, ClassScore):
            self.span, self.step = (-np.inf, np.inf), float(np.abs(classifier.weights).max())
        # Loading the kernels is no part of anyone's seconds.
        self.tally(np.random.default_rng(0), self.rows[0].round(), np.zeros(1), np.ones(1))

    @classmethod
    def of(
        cls, classifier: Classifier | ClassScore, players: Players, mixture: Mixture, index: str = "shap"
    ) -> "SampleSpace":
        from explorer.shap.moves import mover_for

        base = None
        if np.isin(mixture.rows, (0, 1)).all():  # a background's rows are entities, whose labels give v(∅)
            base = float(mixture.shares @ classifier.predict(mixture.rows[:, : classifier.n_features].astype(np.uint8)))
        return cls(mover_for(classifier, players), players, mixture, index, base, classifier)

    def output(self, entity: np.ndarray) -> float:
        x = entity[None].astype(np.uint8)
        return float(self.mover(x, np.zeros_like(x), np.zeros(1, dtype=np.int64))[0])

    def narrowed(self, e: np.ndarray) -> tuple["SampleSpace", np.ndarray] | None:
        """Without the features that are the same in every sample, and those that are left; if that is far fewer."""
        free = np.flatnonzero((self.rows != e).any(axis=0))
        if (
            not isinstance(self.classifier, Network | ClassScore)
            or self.players.groups
            or not 0 < len(free) <= 0.6 * len(e)
        ):
            return None
        smaller = self.classifier.switched(Switches.of_focus(free.tolist(), e.astype(np.uint8)))
        players = self.players.restricted(free.tolist())
        return SampleSpace.of(smaller, players, Mixture(self.rows[:, free], self.shares), self.index), free

    def tally(
        self, rng: np.random.Generator, e: np.ndarray, t: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw a sample at each t. Gives the players' `moments`, and each sample's sum of squared effects."""
        from explorer.shap.kernels.sampling import tally
        from explorer.shap.moves import OfScore

        x, moves, chosen = self._entities(rng, e, t)
        if isinstance(self.mover, OfScore):
            labels, moves = np.zeros(len(x), dtype=np.uint8), self.mover.changes(x, moves)
        else:
            labels = self.mover(x, moves, chosen)
        return tally(x, labels, moves, weights, e, self.rows, chosen, self.players.player_of, self.players.grouped)

    def base_outputs(self, rng: np.random.Generator, e: np.ndarray, count: int) -> np.ndarray:
        """The outputs for that many entities drawn from p."""
        x, moves, chosen = self._entities(rng, e, np.zeros(count))
        return self.mover(x, np.zeros_like(moves), chosen)

    def _entities(self, rng: np.random.Generator, e: np.ndarray, t: np.ndarray) -> tuple[np.ndarray, ...]:
        """An entity for each t, its moves, and the mixture's row that it was drawn with."""
        from explorer.shap.kernels.sampling import draw

        chosen = np.searchsorted(self._cumulative_shares, rng.random(len(t)), side="right")
        noise = rng.bit_generator.random_raw((len(t), (len(e) + 3) // 4)).view(np.uint16)
        return *draw(noise, rng.random(len(t)), t, e, self.rows, chosen, self._group_starts, self._members), chosen
