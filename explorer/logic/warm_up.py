"""Load the direct compiler's kernels before it is timed."""

from functools import cache

from explorer import budget
from explorer.model.network import NARROW_REACH, Network


def warm_up_compiler(network: Network) -> None:
    """Large weights have kernels of their own."""
    largest = max(int(layer.reach.max()) for layer in network.layers)
    _compile_samples(2**20 if largest >= NARROW_REACH else 1)


@cache
def _compile_samples(weight: int) -> None:
    from explorer.logic import direct

    with budget.within(budget.Budget()):
        for n in (2, 40):  # one is tabulated and one is swept
            direct.compile_network(Network.from_real([([[weight] + [1] * (n - 1)], [0])]), range(n))
