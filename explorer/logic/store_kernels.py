"""Bryant's apply on arrays, for `Store`. Importing this loads numba."""

from typing import NamedTuple

import numpy as np

from explorer.runtime.jit import helper, in_place_kernel, kernel

UNKNOWN = -1
# What `used` counts.
NODES, EDGES = 0, 1
# What `progress` holds.
PAIR, DEPTH = 0, 1
# The columns of a frame on apply's stack, and of a row in its cache.
F, G, NEXT_VALUE = 0, 1, 2
RULE, RESULT = 2, 3


class Arrays(NamedTuple):
    """A store's nodes. Children are older than their parents."""

    values: np.ndarray
    """By level: how many values its variable has."""
    levels: np.ndarray
    starts: np.ndarray
    """Where each node's children stand among the edges."""
    edges: np.ndarray
    unique: np.ndarray
    """A hash table of the nodes, at most half full."""
    used: np.ndarray


@helper
def _mixed(seed: int, number: int) -> int:
    """A hash below 2³¹ of two numbers below 2³¹."""
    product = seed * 1_640_531_527 + number * 2_246_822_519
    return (product ^ (product >> 29)) & 0x7FFFFFFF


@helper
def _slot(unique: np.ndarray, level: int, children: np.ndarray, start: int, m: int) -> int:
    """Where the search for a node starts."""
    code = level
    for v in range(m):
        code = _mixed(code, children[start + v])
    return _mixed(code, m) & (len(unique) - 1)


@helper
def _node(store: Arrays, level: int, children: np.ndarray, start: int) -> int:
    """The node with the children from children[start] on. There must be room for a new one."""
    values, levels, starts, edges, unique, used = store
    m = values[level]
    is_idle = True
    for v in range(1, m):
        is_idle &= children[start + v] == children[start]
    if is_idle:
        return children[start]

    slot = _slot(unique, level, children, start, m)
    while unique[slot]:
        node = unique[slot]
        is_same = levels[node] == level
        for v in range(m):
            is_same = is_same and edges[starts[node] + v] == children[start + v]
        if is_same:
            return node
        slot = (slot + 1) & (len(unique) - 1)

    node = used[NODES]
    unique[slot], levels[node], starts[node] = node, level, used[EDGES]
    for v in range(m):
        edges[used[EDGES] + v] = children[start + v]
    used[NODES] += 1
    used[EDGES] += m
    return node


@kernel
def make_nodes(store: Arrays, level: int, children: np.ndarray) -> np.ndarray:
    """`children` has those of each node in turn."""
    m = store.values[level]
    result = np.empty(len(children) // m, dtype=np.int32)
    for k in range(len(result)):
        result[k] = _node(store, level, children, k * m)
    return result


@in_place_kernel
def fill_unique(store: Arrays) -> None:
    """Enter every node in a new, empty table."""
    values, levels, starts, edges, unique, used = store
    for node in range(2, used[NODES]):
        slot = _slot(unique, levels[node], edges, starts[node], values[levels[node]])
        while unique[slot]:
            slot = (slot + 1) & (len(unique) - 1)
        unique[slot] = node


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


@in_place_kernel
def apply_some(
    store: Arrays,
    cache: np.ndarray,
    rule: int,
    fs: np.ndarray,
    gs: np.ndarray,
    results: np.ndarray,
    stack: np.ndarray,
    found: np.ndarray,
    progress: np.ndarray,
    steps: int,
) -> None:
    """Go on with results[k] = rule(fs[k], gs[k]) for so many steps, each of which makes at most one node.

    The recursion is on `stack`, so that it can pause. `found` has the children that each frame has got so far.
    """
    values, levels, starts, edges = store.values, store.levels, store.starts, store.edges
    k, depth, width = progress[PAIR], progress[DEPTH], len(found) // len(stack)
    is_symmetric = _outcome(rule, 0, 1) == _outcome(rule, 1, 0)
    for _ in range(steps):
        if depth < 0:
            if k == len(results):
                break
            depth = 0
            stack[0, F], stack[0, G], stack[0, NEXT_VALUE] = fs[k], gs[k], 0
        f, g, v = stack[depth, F], stack[depth, G], stack[depth, NEXT_VALUE]
        if is_symmetric and f > g:
            f, g = g, f
        row = _mixed(_mixed(rule, f), g) & (len(cache) - 1)
        result = UNKNOWN
        if v == 0:
            result = _settled(rule, f, g)
            if result == UNKNOWN and cache[row, F] == f and cache[row, G] == g and cache[row, RULE] == rule:
                result = cache[row, RESULT]

        if result == UNKNOWN:
            level = min(levels[f], levels[g])
            if v < values[level]:
                depth += 1
                stack[depth, F] = edges[starts[f] + v] if levels[f] == level else f
                stack[depth, G] = edges[starts[g] + v] if levels[g] == level else g
                stack[depth, NEXT_VALUE] = 0
                continue
            result = _node(store, level, found, depth * width)
            cache[row, F], cache[row, G], cache[row, RULE], cache[row, RESULT] = f, g, rule, result

        depth -= 1
        if depth < 0:
            results[k] = result
            k += 1
        else:
            found[depth * width + stack[depth, NEXT_VALUE]] = result
            stack[depth, NEXT_VALUE] += 1
    progress[PAIR], progress[DEPTH] = k, depth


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
def nodes_below(store: Arrays, roots: np.ndarray) -> np.ndarray:
    """The decision nodes that the roots reach, breadth first."""
    seen = np.zeros(store.used[NODES], dtype=np.bool_)
    queue, count = np.empty(len(seen), dtype=np.int32), 0
    seen[0] = seen[1] = True
    for root in roots:
        if not seen[root]:
            seen[root], queue[count] = True, root
            count += 1
    done = 0
    while done < count:
        node = queue[done]
        for v in range(store.values[store.levels[node]]):
            child = store.edges[store.starts[node] + v]
            if not seen[child]:
                seen[child], queue[count] = True, child
                count += 1
        done += 1
    return queue[:count]
