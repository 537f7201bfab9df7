"""Scenes, how they are composed, and how they move."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.figures.colours import DARK
from explorer.figures.compose import Swatch, around, beside, captioned, fitted, stacked
from explorer.figures.motion import between
from explorer.figures.scene import Box, Figure, Group, Hotspot, Lines, Rect, Scene, Sight, Size, Text, bounds, texts_in
from explorer.figures.style import PRINT, Style

lengths = st.floats(20, 2000)
places = st.lists(st.tuples(st.integers(-30, 30), st.integers(-30, 30)), min_size=1, max_size=8, unique=True)


def labels(points, prefix=""):
    """A text and a hotspot at each point."""
    marks = [Text(60 * x, 20 * y, f"{prefix}{k}", "#000000", 13, "middle") for k, (x, y) in enumerate(points)]
    return around(marks, [Hotspot(mark.box, mark.text, mark.text) for mark in marks])


def fitted_labels(points, size, style):
    return fitted(labels(points), size, style)


def check_hotspots(scene):
    texts = [text for text in texts_in(scene.marks) if scene.hotspot_of(text.text)]
    assert len(texts) == len(scene.hotspots)
    assert all(scene.hotspot_at((text.x, text.y)).target == text.text for text in texts)


@given(places, places, places)
def test_composed_scenes_keep_each_hotspot_on_its_mark(a, b, c):
    scene = stacked([beside([labels(a, "a"), labels(b, "b")], gap=7), labels(c, "c")], gap=3, centred=True)
    check_hotspots(scene)
    assert all(map(scene.box.contains, bounds(scene.marks).corners))


@given(places, lengths, lengths)
def test_a_fitted_scene_is_whole_and_its_caption_takes_room_from_it(points, width, height):
    figure = captioned(Figure(fitted_labels, points), "Title", [Swatch("true", "yes")], "a note")
    scene = figure(Size(width + 200, height + 100), Style(DARK))
    assert (scene.width, scene.height) == pytest.approx((width + 200, height + 100))
    assert scene.paper == DARK.paper
    assert all(scene.zooms.contains(corner) for spot in scene.hotspots for corner in spot.box.corners)
    assert [text for text in scene.texts if not text.isdigit()] == ["Title", "true", "a note"]
    check_hotspots(scene)


def test_zoom_keeps_the_point_under_the_pointer():
    scene = labels([(-10, -30), (10, 30), (3, 4)])
    x, y = fitted(scene, Size(400, 400), PRINT).hotspot_of("2").box.centre
    near = fitted(scene, Size(400, 400, Sight().zoomed(5, x / 400, y / 400)), PRINT)
    assert near.hotspot_of("2").box.centre == pytest.approx((x, y))


def test_figures_are_equal_if_their_data_is():
    assert Figure(fitted_labels, np.array([[1, 2]])) == Figure(fitted_labels, np.array([[1, 2]]))
    assert Figure(fitted_labels, np.array([[1, 2]])) != Figure(fitted_labels, np.array([[1, 3]]))
    assert captioned(Figure(fitted_labels, [(1, 2)]), "a") != captioned(Figure(fitted_labels, [(1, 3)]), "a")


@given(st.floats(0, 0.999))
def test_keyed_marks_slide_and_the_new_texts_are_there_at_once(t):
    def bar(length, ends, extra):
        marks = [
            Rect(Box(0, 0, length, 10), "#000000", key="bar"),
            Text(length, 5, f"+{length}", "#000000", 13, key="number"),
            Lines(np.array(ends), "#000000", key="path"),
        ]
        return Scene(200, 50, [Group(marks, dy=length), Text(0, 0, extra, "#000000", 13, key=extra)])

    old, new = bar(10, [[0, 0, 2, 2]], "leaves"), bar(110, [[0, 0, 4, 4], [4, 4, 8, 8]], "arrives")
    frame = between(old, new, t)
    rect, number, path = frame.marks[0].marks
    assert [rect.box.width, number.x, frame.marks[0].dy] == pytest.approx([10 + 100 * t] * 3)
    assert path.ends[:, 3] == pytest.approx([2 + 2 * t, 2 + 6 * t])
    assert frame.texts == ["+110", "arrives"]
    assert between(old, new, 1) is new
