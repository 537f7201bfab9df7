"""A vtree, upright as in the literature: the root on top, and the features from left to right."""

from collections.abc import Collection, Sequence

from explorer.figures.compose import MARGIN, around, fitted
from explorer.figures.scene import Anchor, Box, Hotspot, Mark, Point, Rect, Scene, Size, Stroke, Text
from explorer.figures.style import Style
from explorer.logic.vtree import Vtree
from explorer.words import shortened, subscripted

_LEAST_SHRINK = 0.7
"""A tree that would have to shrink further than this scrolls."""


def vtree_figure(
    vtree: Vtree, names: Sequence[str], marked: Collection[str], chosen: int | None, size: Size | None, style: Style
) -> Scene:
    """Its targets are the features' names and the inner nodes' numbers. Long names stand each on its own line."""
    c, line = style.colours, style.line
    leaves = [names[feature] for feature in vtree.order]
    is_flat = style.widest(leaves) <= 2.2 * line and len(leaves) <= 12
    across = (
        2.6 * line if is_flat else min(1.5 * line, 24 * line / len(leaves)) if vtree.is_right_linear else 1.5 * line
    )
    places = _places(vtree, across, (2.6 if is_flat else 1.6) * line)
    if vtree.is_right_linear and not is_flat:  # names keep clear of the circles, however steep the tree
        clearance = max(1.2 * line - across / 2, 0)
        places |= {leaf: (places[leaf][0] - clearance, places[leaf][1]) for leaf in range(0, 2 * len(leaves), 2)}
    anchor: Anchor = "middle" if is_flat else "end" if vtree.is_right_linear else "start"
    ends = places if is_flat else _staggered(places, len(leaves), anchor == "end", 1.2 * line)
    texts = [subscripted(name) for name in leaves]
    if size and not is_flat:
        room = max(size.width / _LEAST_SHRINK - across * len(leaves) - 4 * MARGIN, 8 * line)
        texts = shortened(texts, room, style.width)

    marks: list[Mark] = []
    for node, children in vtree.children.items():
        for child in children:
            points = places[node], places[child], ends.get(child, places[child])
            marks.append(Stroke(points, c.thinned(c.dim, 0.65), style.unit))
    hotspots = []
    for k, (name, text) in enumerate(zip(leaves, texts, strict=True)):
        label = Text(*ends[2 * k], text, c.text, style.size, anchor, key=f"name {name}")
        box = label.box.grown(2 * style.unit)
        fill, outline = (c.thinned(c.mark, 0.22), c.mark) if name in marked else (c.paper, None)
        marks += [Rect(box, fill, outline, 1.4 * style.unit, 4, key=f"leaf {name}"), label]
        hotspots.append(Hotspot(box, name, name))
    for node in vtree.children:
        box = Box.about(places[node], max(1.15 * line, style.width(str(node), style.small) + 6), 1.15 * line)
        if node == chosen:
            marks.append(Rect(box.grown(3), c.thinned(c.mark, 0.45), c.mark, 1.4 * style.unit, box.height / 2 + 3))
        marks.append(Rect(box, c.paper, c.dim, style.unit, box.height / 2))
        marks.append(Text(*places[node], str(node), c.text, style.small, "middle"))
        hotspots.append(Hotspot(box.grown(3), f"Vtree node {node}. Select it to rotate it or swap its sides.", node))

    scene = around(marks, hotspots, "The vtree, with its features from left to right.")
    if size and min(size.width / scene.width, size.height / scene.height) < 0.9 * _LEAST_SHRINK:
        return scene
    return fitted(scene, size, Style(c), 2)


def _places(vtree: Vtree, across: float, down: float) -> dict[int, Point]:
    """The leaves evenly from left to right, and each inner node between the two leaves that it parts."""
    depths = {vtree.root: 0}
    for parent, children in reversed(vtree.children.items()):
        depths |= dict.fromkeys(children, depths[parent] + 1)
    xs = {node: across * node / 2 for node in depths}  # nodes are numbered from left to right
    for node, (left, right) in vtree.children.items():
        if not vtree.is_right_linear:
            xs[node] = (xs[left] + xs[right]) / 2 if left % 2 == right % 2 else xs[node]
    return {node: (xs[node], down * depth) for node, depth in depths.items()}


def _staggered(places: dict[int, Point], count: int, leftwards: bool, pitch: float) -> dict[int, Point]:
    """Each leaf hangs lower than those that its name has to pass."""
    ends, lowest = {}, -pitch
    for k in range(count) if leftwards else reversed(range(count)):
        x, y = places[2 * k]
        lowest = max(y, lowest + pitch)
        ends[2 * k] = x, lowest
    return ends
