"""Network → SDD on a right-linear vtree, with no formula or CNF between.

Going down, a level has a state for each way that the inputs so far can leave the network. Going up, states with
the same two children become one node. Networks that are narrow, or whose neurons each see few inputs, have few
states, and are swept. In wide ones the states hardly ever coincide, and it is quicker to tabulate every label.
"""

from collections.abc import Sequence
from contextlib import suppress

from explorer import budget
from explorer.errors import LimitError
from explorer.logic.compilers import levels, sweep, truth_table
from explorer.logic.compilers.pruning import Pruned, prune
from explorer.logic.sdd import Sdd
from explorer.model.network import Network

_BYTES_PER_STATE = 100
"""A state's edges, and its share of the SDD and of the room to score it."""
_STEPS_PER_STATE = 2000
"""For each neuron, a state costs about a tenth of this many steps of the truth table."""
_WORTH_A_SWEEP = 2**22
"""A table of fewer steps is done before a sweep has been laid out."""


def compile_network(network: Network, order: Sequence[int]) -> Sdd:
    """The SDD of a network with one output, deciding the features in `order`."""
    pruned = prune(network)
    if isinstance(pruned, bool):
        return levels.constant(pruned, order)
    used = pruned.used.tolist()
    features = [i for i in order if used[i]]

    runs = None
    if not truth_table.is_affordable(pruned):
        runs = sweep.sweep(pruned, features, _max_states())
        if runs is None:
            raise _refusal(pruned)
    elif (steps := truth_table.steps(pruned)) > _WORTH_A_SWEEP:
        # Try the sweep for a fraction of what the table would cost.
        with suppress(LimitError):
            runs = sweep.sweep(pruned, features, min(_max_states(), steps // (_STEPS_PER_STATE * (len(pruned) + 8))))
    return levels.reduce(runs or truth_table.tabulate(pruned, features), features, order)


def may_sweep(network: Network) -> bool:
    """Whether the network is large enough for the sweep to be tried."""
    if 2**network.n_features > _WORTH_A_SWEEP:
        return True
    pruned = prune(network)
    return not isinstance(pruned, bool) and truth_table.steps(pruned) > _WORTH_A_SWEEP


def _refusal(network: Pruned) -> LimitError:
    limits = budget.current()
    if truth_table.fits_memory(network):
        return LimitError(f"tabulating the network would pass the time limit of {limits.seconds:g} s")
    return LimitError(
        f"the SDD is too large to compile within the memory budget of {limits.memory / budget.GB:.3g} GB, "
        "because the neurons' partial sums take too many values"
    )


def _max_states() -> int:
    return budget.current().memory // _BYTES_PER_STATE
