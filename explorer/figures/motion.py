"""Movement from one scene to the next. Marks with the same key slide, and the others fade in or out.

Only places move. The new texts and colours are there at once, so no frame shows an old value.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.figures.scene import Box, Dots, Group, Lines, Mark, Rect, Scene, Stroke, Text

MOST_MOVING = 400
"""A group of more marks than this just appears, since its frames would be slow."""


def between(old: Scene, new: Scene, t: float) -> Scene:
    """The picture at time t, from 0 to 1."""
    return new if t >= 1 else replace(new, marks=_marks((new.start or old).marks, new.marks, t))


def _by_key(marks: Sequence[Mark]) -> dict[str | int, Mark]:
    """A group without a key is known by its place among such groups."""
    groups = [mark for mark in marks if isinstance(mark, Group) and not mark.key]
    found: dict[str | int, Mark] = dict(enumerate(groups))
    found.update((mark.key, mark) for mark in marks if mark.key)
    return found


def _marks(old: Sequence[Mark], new: Sequence[Mark], t: float) -> Sequence[Mark]:
    if old is new or len(old) > MOST_MOVING or len(new) > MOST_MOVING:
        return new
    before, after = _by_key(old), _by_key(new)
    partners = {mark: before[key] for key, mark in after.items() if key in before}
    leaving = [mark for key, mark in before.items() if key not in after and not isinstance(mark, Text | Group)]
    marks: list[Mark] = [Group(leaving, opacity=1 - t)] if leaving else []
    for mark in old:
        if mark.key in after and before[mark.key] is not mark:  # it merges with another of its key
            marks.append(_moved(mark, after[mark.key], t))
        elif mark.key not in after and isinstance(mark, Group) and mark.grows:
            marks.append(_grown(mark, 1 - t))
    for mark in new:
        if mark in partners:
            marks.append(_moved(partners[mark], mark, t))
        elif isinstance(mark, Group) and mark.grows:
            marks.append(_grown(mark, t))
        elif mark.key and isinstance(mark, Stroke | Lines | Dots):  # a box stays, as its text may be pale
            marks.append(Group([mark], opacity=t))
        else:
            marks.append(mark)
    return marks


def _grown(group: Group, share: float) -> Group:
    return replace(group, scale=max(share, 0.01) * group.scale)


def _moved(old: Mark, new: Mark, t: float) -> Mark:
    def mixed(a: float, b: float) -> float:
        return a + t * (b - a)

    match old, new:
        case Rect(box=a), Rect(box=b) as rect if a != b:
            box = Box(mixed(a.left, b.left), mixed(a.top, b.top), mixed(a.width, b.width), mixed(a.height, b.height))
            return replace(rect, box=box)
        case Text() as was, Text() as text if was.anchor == text.anchor and (was.x, was.y) != (text.x, text.y):
            return replace(text, x=mixed(was.x, text.x), y=mixed(was.y, text.y))
        case Stroke() as was, Stroke() as stroke if was.curved == stroke.curved and was.points != stroke.points:
            return replace(stroke, points=_rows(np.array(was.points), np.array(stroke.points), t).tolist())
        case Lines() as was, Lines() as lines if not np.array_equal(was.ends, lines.ends):
            return replace(lines, ends=_rows(was.ends, lines.ends, t))
        case Dots() as was, Dots() as dots:
            return replace(dots, circles=_rows(was.circles, dots.circles, t))
        case Group() as was, Group() as group:
            dx, dy, scale = mixed(was.dx, group.dx), mixed(was.dy, group.dy), mixed(was.scale, group.scale)
            return replace(group, marks=_marks(was.marks, group.marks, t), dx=dx, dy=dy, scale=scale)
    return new


def _rows(old: np.ndarray, new: np.ndarray, t: float) -> np.ndarray:
    """The shorter one repeats its last row."""
    if not len(old) or not len(new):
        return new
    rows = np.arange(max(len(old), len(new)))
    return (1 - t) * old[np.minimum(rows, len(old) - 1)] + t * new[np.minimum(rows, len(new) - 1)]
