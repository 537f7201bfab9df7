"""Load kernels and libraries, so that the times measured afterwards leave that out."""

import gc
from functools import cache

import numpy as np

from explorer import budget, pipeline
from explorer.logic.compilers.warm_up import warm_up_compiler
from explorer.logic.leaves import FALSE, leaf_count, literal
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree
from explorer.model.distribution import Distribution
from explorer.model.network import Network
from explorer.pipeline import Pipeline

_TINY = Network.random((2, 2, 1))


@cache
def warm_up(*methods: str) -> None:
    """These methods, and the direct compiler."""
    warm_up_methods(*methods)
    warm_up_compiler(_TINY)
    gc.freeze()  # or a full collection of numba's many objects could land in a measurement


def warm_up_methods(*methods: str) -> None:
    """Their kernels and no others. "cnf" stands for the paper's route."""
    with budget.within(budget.Budget()):
        root, both = leaf_count(2), [(literal(0), literal(1)), (literal(0, False), FALSE)]
        sdd = Sdd.assemble(Vtree.of_kind("right-linear", range(2)), {root: (1, both)}, root)  # with no compiler to load
        tiny = Pipeline(_TINY, given={pipeline.sdd: sdd})
        for method in methods:
            if method == "cnf":
                Pipeline(tiny.cnf).prepare()
            else:
                tiny.score(np.zeros((1, 2), np.uint8), Distribution().mixture(tiny.players), method)


def warm_up_for(timed: Pipeline) -> None:
    """What compiles this classifier."""
    if timed.value(pipeline.route_taken) == "cnf":
        warm_up("cnf")
    elif timed.classifier.enters_at == "network":
        warm_up_compiler(timed.network)
        warm_up()
