"""Bryant's apply on arrays, for `Store`. Importing this loads numba."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from explorer.runtime.jit import helper, in_place_kernel, kernel, prefetch

UNKNOWN = -1
# What `used` counts.
NODES, EDGES = 0, 1
# The columns of a request. NEXT links those that wait at one level, and later those that have been split.
F, G, NEXT, ANSWER = 0, 1, 2, 3
# A row of apply's cache has the rule in the place of NEXT.
RULE = NEXT
# What `progress` holds: how many requests there are, the level that has its turn, and the last request that was split.
REQUESTS, LEVEL, SPLIT = 0, 1, 2
NO_REQUEST = -1
# A row of the cache is fetched so many requests before it is needed.
_AHEAD = 16
# The columns of `links`, after the two branches.
PARENTS = 2


class Arrays(NamedTuple):
    """A store's nodes. Children are older than their parents."""

    values: np.ndarray
    """By level: how many values its variable has."""
    levels: np.ndarray
    starts: np.ndarray
    """Where each node's children stand among the edges."""
    edges: np.ndarray
    links: np.ndarray
    """The unique table. Nodes with the same youngest child form a search tree, which branches on their hashes' bits.

    A node's row has its two branches, and the root of its own parents' tree. 0 is no node. Apply has mostly just made
    that child, so a search reads memory that is at hand. And unlike a hash table, the trees grow with no rebuilding.
    """
    used: np.ndarray


@helper
def _mixed(seed: int, number: int) -> int:
    """A hash below 2³¹ of two numbers below 2³¹."""
    product = seed * 1_640_531_527 + number * 2_246_822_519
    return (product ^ (product >> 29)) & 0x7FFFFFFF


@helper
def _node(store: Arrays, level: int, children: np.ndarray, start: int) -> int:
    """The node with the children from children[start] on. There must be room for a new one."""
    values, levels, starts, edges, links, used = store
    m = values[level]
    oldest = youngest = children[start]
    code = _mixed(level, youngest)
    for v in range(1, m):
        child = children[start + v]
        oldest, youngest, code = min(oldest, child), max(youngest, child), _mixed(code, child)
    if oldest == youngest:  # the test would be idle
        return oldest

    above, branch = youngest, PARENTS
    while links[above, branch]:
        node = links[above, branch]
        is_same = levels[node] == level
        for v in range(m):
            is_same = is_same and edges[starts[node] + v] == children[start + v]
        if is_same:
            return node
        above, branch, code = node, code & 1, code >> 1

    new = used[NODES]
    links[above, branch], levels[new], starts[new] = new, level, used[EDGES]
    links[new, 0] = links[new, 1] = links[new, PARENTS] = 0
    for v in range(m):
        edges[used[EDGES] + v] = children[start + v]
    used[NODES] += 1
    used[EDGES] += m
    return new


@kernel
def make_nodes(store: Arrays, level: int, children: np.ndarray) -> np.ndarray:
    """`children` has those of each node in turn."""
    m = store.values[level]
    result = np.empty(len(children) // m, dtype=np.int32)
    for k in range(len(result)):
        result[k] = _node(store, level, children, k * m)
    return result


@helper
def _outcome(rule: int, a: int, b: int) -> int:
    """A rule is its truth table, with the value for the labels a and b in bit 2a + b."""
    return rule >> (2 * a + b) & 1


@helper
def _settled(rule: int, f: int, g: int) -> int:
    """The result, where it is a label or one of the operands."""
    if f <= 1 and g <= 1:
        return _outcome(rule, f, g)
    if f <= 1:
        other, if_false, if_true = g, _outcome(rule, f, 0), _outcome(rule, f, 1)
    elif g <= 1:
        other, if_false, if_true = f, _outcome(rule, 0, g), _outcome(rule, 1, g)
    elif f == g:
        other, if_false, if_true = f, _outcome(rule, 0, 0), _outcome(rule, 1, 1)
    else:
        return UNKNOWN
    if if_false == if_true:
        return if_true
    return other if if_true else UNKNOWN


@helper
def _row(cache: np.ndarray, rule: int, f: int, g: int) -> np.uint32:
    """Neighbouring nodes tend to be met together, so they get neighbouring rows."""
    return np.uint32((_mixed(rule, f) + g) & (len(cache) - 1))


@helper
def _fetch_row(cache: np.ndarray, rule: int, requests: np.ndarray, request: int) -> None:
    prefetch(cache, cache.shape[1] * _row(cache, rule, requests[request, F], requests[request, G]))


@helper
def _child(store: Arrays, node: int, level: int, value: int) -> int:
    """A node below the level stays where it is."""
    return store.edges[np.uint32(store.starts[node] + value)] if store.levels[node] == level else node


@helper
def _ask(store: Arrays, rule: int, f: int, g: int, requests: np.ndarray, waiting: np.ndarray, request: int) -> None:
    """Fill in a new request. Unless it is settled at once, it waits at its operands' top level."""
    if f > g and _outcome(rule, 0, 1) == _outcome(rule, 1, 0):
        f, g = g, f
    answer = _settled(rule, f, g)
    requests[request, F], requests[request, G], requests[request, ANSWER] = f, g, answer
    if answer == UNKNOWN:
        level = min(store.levels[f], store.levels[g])
        requests[request, NEXT], waiting[level] = waiting[level], request


@helper
def _operands(requests: np.ndarray, request: int) -> tuple[Any, Any]:
    """With unsigned indices, numba doesn't test for negative ones."""
    return np.uint32(requests[request, F]), np.uint32(requests[request, G])


@helper
def _answer(requests: np.ndarray, request: int) -> int:
    """Its own, or that of the equal request which it points to."""
    answer = requests[request, ANSWER]
    return requests[~answer if answer < 0 else request, ANSWER]


@in_place_kernel
def apply_some(
    store: Arrays,
    cache: np.ndarray,
    rule: int,
    fs: np.ndarray,
    gs: np.ndarray,
    requests: np.ndarray,
    waiting: np.ndarray,
    work: np.ndarray,
    progress: np.ndarray,
    steps: int,
) -> bool:
    """Go on with rule(fs[k], gs[k]) for so many steps. Once it is done, `fs` has the results and this returns True.

    It goes breadth first (Ochi, Yasuoka and Yajima, 1993), so it knows which memory it will need next. A *request* is a
    pair of nodes. On the way down, a step splits one into a request for each value. On the way up, a step makes a node
    of their answers. An answer of ~r, in a request or in the cache, stands for whatever request r will get.
    """
    count, level, split = progress[REQUESTS], progress[LEVEL], progress[SPLIT]
    if count == 0:
        count, split = len(fs), NO_REQUEST
        for top in range(len(waiting)):
            waiting[top] = NO_REQUEST
        for k in range(count):
            _ask(store, rule, fs[k], gs[k], requests, waiting, k)

    # Down: the levels take turns, so equal requests meet in the cache.
    while steps and level < len(waiting):
        request = waiting[level]
        if request == NO_REQUEST:
            level += 1
            continue
        steps -= 1
        waiting[level] = requests[request, NEXT]
        _fetch_row(cache, rule, requests, max(request - _AHEAD, 0))
        f, g = _operands(requests, request)
        row = _row(cache, rule, f, g)
        if cache[row, F] == f and cache[row, G] == g and cache[row, RULE] == rule:
            requests[request, ANSWER] = cache[row, ANSWER]
            continue
        cache[row, F], cache[row, G], cache[row, RULE], cache[row, ANSWER] = f, g, rule, ~request
        requests[request, ANSWER] = count  # until it has one, where its parts start
        requests[request, NEXT], split = split, request
        for v in range(store.values[level]):
            _ask(store, rule, _child(store, f, level, v), _child(store, g, level, v), requests, waiting, count)
            count += 1

    # Up: the last to be split comes first, so its parts have their answers.
    while steps and split != NO_REQUEST:
        steps -= 1
        _fetch_row(cache, rule, requests, min(split + _AHEAD, count - 1))
        f, g = _operands(requests, split)
        top = min(store.levels[f], store.levels[g])
        for v in range(store.values[top]):
            work[v] = _answer(requests, requests[split, ANSWER] + v)
        node, row = _node(store, top, work, 0), _row(cache, rule, f, g)
        cache[row, F], cache[row, G], cache[row, RULE], cache[row, ANSWER] = f, g, rule, node
        requests[split, ANSWER], split = node, requests[split, NEXT]

    progress[REQUESTS], progress[LEVEL], progress[SPLIT] = count, level, split
    if not steps:
        return False
    for k in range(len(fs)):
        fs[k] = _answer(requests, k)
    return True


@in_place_kernel
def cofactor(store: Arrays, nodes: np.ndarray, level: int, value: int, work: np.ndarray, made: np.ndarray) -> int:
    """The function of the last of `nodes` where one variable has this value. They are all below it, in order.

    `work` has room for one node's children, and `made` for a result by each node's number.
    """
    made[0], made[1] = 0, 1
    for node in nodes:
        own, start = store.levels[node], store.starts[node]
        if own > level:
            made[node] = node
        elif own == level:
            made[node] = store.edges[start + value]
        else:
            for v in range(store.values[own]):
                work[v] = made[store.edges[start + v]]
            made[node] = _node(store, own, work, 0)
    return made[nodes[-1]]


@kernel
def children_of(store: Arrays, level: int, nodes: np.ndarray) -> np.ndarray:
    children = np.empty((store.values[level], len(nodes)), dtype=np.int32)
    for v in range(len(children)):
        for k in range(len(nodes)):
            children[v, k] = store.edges[store.starts[nodes[k]] + v]
    return children


@helper
def _mark(marks: np.ndarray, node: int) -> None:
    marks[node >> 6] |= 1 << (node & 63)


@kernel
def nodes_below(store: Arrays, roots: np.ndarray) -> np.ndarray:
    """The decision nodes that the roots reach, oldest first. It looks for them from the youngest back."""
    reached = np.zeros(store.used[NODES] // 64 + 1, dtype=np.int64)  # a bit for each node
    nodes, first = np.empty(store.used[NODES], dtype=np.int32), store.used[NODES]
    for root in roots:
        _mark(reached, root)
    for word in range(len(reached) - 1, -1, -1):
        while reached[word]:
            bit = 63 - leading_zeros(reached[word])
            reached[word] ^= 1 << bit
            node = 64 * word + bit
            if node > 1:
                first -= 1
                nodes[first] = node
                for v in range(store.values[store.levels[node]]):
                    _mark(reached, store.edges[store.starts[node] + v])
    return nodes[first:].copy()
