"""Load the direct compiler's kernels before it is timed."""

from functools import cache

from explorer import budget
from explorer.model.network import NARROW_REACH, Network


def warm_up_compiler(network: Network) -> None:
    """Just those that this network can need: small ones are never swept, and large weights have their own table."""
    from explorer.logic.compilers import direct

    _compile_sample(1, 1)
    if network.layers[0].reach.max() >= NARROW_REACH:
        _compile_sample(2**20, 1)
    if direct.may_sweep(network):
        _compile_sample(*[300, 301] * 20)  # so heavy a vote is rounded, which has a kernel too


@cache
def _compile_sample(*weights: int) -> None:
    from explorer.logic.compilers import direct

    with budget.within(budget.Budget()):
        direct.compile_network(Network.from_real([([weights], [0])]), range(len(weights)))
