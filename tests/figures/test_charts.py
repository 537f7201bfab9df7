import itertools
import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from explorer import Explainer, from_arrays, load
from explorer.figures.colours import LIGHT, channels
from explorer.figures.headings import headed
from explorer.figures.interactions import matrix
from explorer.figures.network.figure import layers
from explorer.figures.network.state import Node, Weight
from explorer.figures.pixels import crossed, pad_cells
from explorer.figures.scene import Box, Dots, Figure, Layer, Lines, Raster, Size, texts_in
from explorer.figures.scores import Bars, Score, bars, score_column, scores_of
from explorer.figures.shares import Row, shares
from explorer.figures.style import PRINT
from explorer.model.network import Network
from tests.figures.charts import CHARTS, HOUSING_ROWS, WIDE_CHARTS, housing, housing_bars, ring, state_of
from tests.model import shapes


def keyed(marks):
    return {mark.key: mark for mark in marks if mark.key}


def read(text):
    return float(Fraction(text.replace("−", "-")))


def assert_legible(scene, size):
    texts = [text for text in texts_in(scene.marks) if text.text]
    assert [text.text for text in texts if not all(map(scene.box.contains, text.box.corners))] == [], size
    assert min((text.size for text in texts), default=99) >= 11.5
    texts.sort(key=lambda text: text.y)
    boxes = [text.box.grown(-0.3) for text in texts]
    for k, box in enumerate(boxes):
        for other in itertools.takewhile(lambda j, box=box: boxes[j].top < box.bottom, range(k + 1, len(boxes))):
            assert not box.overlaps(boxes[other]), (texts[k].text, texts[other].text, size)
    keys = [mark.key for mark in scene.marks if mark.key]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize("name", CHARTS)
def test_at_any_size_no_text_overlaps_or_leaves_the_frame(name):
    figure, rng = CHARTS[name](), random.Random(name)
    sizes = [Size(400, 150), Size(1920, 1080), *(Size(rng.randint(300, 1400), rng.randint(150, 800)) for _ in range(6))]
    for size in sizes:
        scene = figure(size)
        assert_legible(scene, size)
        assert scene.width == size.width
        assert scene.height == pytest.approx(size.height) or name in ("influence", "flips", "truth table")
    assert_legible(whole := figure(), None)
    assert not any("…" in text for text in whole.texts)
    assert whole.description
    assert all(spot.tip for spot in whole.hotspots if name != "flips")


@pytest.mark.parametrize("name", WIDE_CHARTS)
def test_a_chart_under_a_headline_is_legible_on_any_page(name):
    figure, rng = headed(WIDE_CHARTS[name](), "41.1%", "is the chance " * 4, note="A note. " * 20), random.Random(name)
    for size in [None, *(Size(rng.randint(640, 1900), rng.randint(330, 900)) for _ in range(12))]:
        assert_legible(figure(size), size)


@pytest.mark.parametrize("seed", range(10))
def test_networks_of_every_kind_are_legible_and_point_at_what_exists(seed):
    rng = np.random.default_rng(seed)
    sparse = Network((shapes.sparse(rng, 30, 400), shapes.sparse(rng, 400, 2)))
    network = sparse if seed == 0 else shapes.mixed(seed, outputs=1 + seed % 3)
    k = seed % len(network.layers)
    figure = Figure(layers, state_of(network, chosen=Node(k, len(network.layers[k]) - 1), hidden=seed % 4 == 1))
    for size in (None, Size(400, 150), Size(640, 360)):
        assert_legible(scene := figure(size), size)
    points = [
        (mark.box.left + (j + 0.5) * mark.box.width / columns, mark.box.top + (i + 0.5) * mark.box.height / rows)
        for mark in scene.marks
        if isinstance(mark, Raster)
        for rows, columns in [mark.pixels.shape[:2]]
        for i, j in np.ndindex(min(rows, 12), min(columns, 30))
    ]
    targets = {spot.target for spot in [*map(scene.probe, points), *scene.hotspots] if spot}
    assert {Node(-1, i) for i in range(network.n_features)} <= targets
    for weight in (target for target in targets if isinstance(target, Weight)):
        assert weight.source in network.layers[weight.layer].inputs_of(weight.unit)[0]


def test_a_file_has_long_names_whole():
    names = [f"{'a rather long name, ' * 6}{k} > 2.5" for k in range(3)]
    rows = tuple(Score(name, "1", 0.25) for name in names)
    for figure in (
        Figure(layers, state_of(load("paper").renamed(names))),
        Figure(bars, Bars(rows, waterfall=True)),
        Figure(matrix, names, np.eye(3), ()),
        Figure(shares, [Row(name, (0.5,), name, "both") for name in names], ()),
    ):
        assert set(names) <= set(figure().texts)
        assert_legible(card := figure(size := Size(400, 150)), size)
        assert sum(text.endswith(" > 2.5") for text in card.texts) == 3


def test_each_edge_of_the_papers_network_has_its_weight():
    network = load("paper").network
    scene = Figure(layers, state_of(network))(Size(640, 360))
    numbers = [mark for mark in scene.marks if mark.key.startswith("weight")]
    assert len(numbers) == 12
    for text in numbers:
        weight = scene.hotspot_at((text.x, text.y)).target
        assert read(text.text) == network.layers[weight.layer].weights[weight.unit, weight.source]


@pytest.mark.parametrize("example", ["paper", "housing", "xor"])
def test_no_edge_crosses_a_word(example):
    scene = Figure(layers, state_of(load(example)))()
    (edges,) = (mark for mark in scene.marks if isinstance(mark, Layer))
    ends = np.vstack([lines.ends for lines in edges.marks])
    assert len(ends) == sum(np.count_nonzero(layer.weights) for layer in load(example).network.layers)
    points = np.linspace(ends[:, :2], ends[:, 2:], 200)
    for text in texts_in(scene.marks):
        low, high = text.box.grown(-1).corners
        crossing = ((points > low) & (points < high)).all(axis=2).any(axis=0).sum()
        assert crossing == text.key.startswith("weight"), text.text  # a weight stands in a gap of its own edge


def test_real_weights_are_shown_in_units_of_the_largest():
    model = from_arrays([np.array([[0.4, -0.8, 0.123457]])], [np.array([0.2])])
    scene = Figure(layers, state_of(model, entity=(1, 0, 0)))()
    assert np.abs(model.network.layers[0].weights).max() > 1000
    assert [keyed(scene.marks)[f"weight 0 0 {i}"].text for i in range(3)] == ["+0.5", "−1", "+0.15"]
    assert read(keyed(scene.marks)["sum 0 0"].text) == round((0.4 + 0.8 - 0.123457 + 0.2) / 0.8, 2)


def test_a_unit_with_several_levels_is_one_node_with_its_level():
    state = state_of(network := shapes.with_levels(0))
    scene = Figure(layers, state)()
    assert f"{network.trace(state.bits)[0][1][:3].sum()} of 3" in scene.texts
    first, second, third = (scene.hotspot_of(Node(0, j)).box for j in range(3))
    assert (first.right, second.right) == pytest.approx((second.left, third.left))
    assert sum(len(lines.ends) for lines in scene.marks[0].marks) == 4 * 3 + 3


def test_hidden_neurons_look_alike_for_every_entity():
    def neurons(entity):
        scene = Figure(layers, state_of(load("paper"), entity=entity, hidden=True))()
        marks = [mark for mark in scene.marks if mark.key.startswith(("neuron", "sum"))]
        return [vars(mark) for mark in marks], [spot.tip for spot in scene.hotspots if spot.target.layer >= 0]

    assert all(neurons(entity) == neurons((0, 0, 0)) for entity in itertools.product((0, 1), repeat=3))


def test_bars_are_as_long_as_the_scores_and_zero_stays_where_it_is():
    found, zeros = housing()[1], set()
    for row in range(0, 120, 7):
        marks = keyed(Figure(bars, housing_bars(row))(Size(520, 300)).marks)
        zeros.add(zero := marks["zero"].points[0][0])
        boxes = [marks[f"bar {name}"].box for name in found.feature_names]
        lengths = np.array([box.left + box.right - 2 * zero for box in boxes])
        assert lengths / abs(lengths).max() == pytest.approx(found.values[row] / abs(found.values[row]).max())
        numbers = [read(marks[f"score {name}"].text) for name in found.feature_names]
        assert numbers == pytest.approx(found.values[row], abs=5e-4)
    assert len(zeros) == 1


@pytest.mark.parametrize("height", [150, 400])
def test_a_waterfall_runs_from_the_average_label_to_the_label(height):
    for row in range(5):
        marks = keyed(Figure(bars, housing_bars(row, waterfall=True))(Size(520, height)).marks)
        label = load("housing").network.predict(HOUSING_ROWS[row : row + 1])[0]
        assert marks["sum"].box.centre[0] == pytest.approx(marks[f"label {label}"].points[0][0])
        assert any(key.endswith("others") for key in marks) == (height == 150)


def test_the_papers_scores_as_fractions():
    explainer = Explainer(load("paper"))
    found = explainer([[0, 0, 1]])
    scene = Figure(bars, Bars(scores_of(found, explainer.players), fractions=True))()
    marks = keyed(scene.marks)
    assert [marks[f"name x{i}"].text for i in (1, 2, 3)] == ["x₁", "x₂", "x₃"]
    assert [read(marks[f"score x{i}"].text) for i in (1, 2, 3)] == pytest.approx(found.values[0], abs=1e-14)


def test_the_column_of_scores_follows_another_tables_rows():
    rows, cells = housing_bars().scores[:2], [Box(700, 40, 200, 30), Box(700, 100, 200, 30)]
    marks = keyed(score_column(rows, cells, PRINT))
    for row, cell in zip(rows, cells, strict=True):
        assert marks[f"bar {row.name}"].box.centre[1] == marks[f"score {row.name}"].y == cell.centre[1]
        assert all(map(cell.contains, marks[f"bar {row.name}"].box.corners))


def test_a_dot_of_the_beeswarm_stands_at_its_rows_score():
    scene, found = CHARTS["beeswarm"]()(), housing()[1]
    means = np.average(abs(found.values), axis=0, weights=np.arange(1, 121))
    assert [read(keyed(scene.marks)[f"number {name}"].text) for name in found.feature_names] == list(means.round(3))
    band = scene.hotspot_of(found.feature_names[means.argmax()]).box
    dots = next(mark for mark in scene.marks if isinstance(mark, Layer)).marks
    places = [(x, y) for mark in dots for x, y, _ in mark.circles.tolist() if band.contains((x, y))]
    scores = [found.values[scene.hotspot_at(place).target, means.argmax()] for place in places]
    assert np.corrcoef([x for x, _ in places], scores)[0, 1] > 0.9999


def test_the_heat_map_and_the_matrix_have_their_values_in_their_cells():
    scene, (_, scores) = CHARTS["heat map"]()(), ring(14)
    pixels, values = keyed(scene.marks)["heat"].pixels.reshape(-1, 4), [row.score for row in scores]
    assert tuple(pixels[np.argmax(np.abs(values)), :3]) == channels(LIGHT.truth(max(values, key=abs) > 0))
    strokes = np.vstack([mark.ends for mark in scene.marks if isinstance(mark, Lines) and mark.opacity < 1])
    signs = Counter(scene.hotspot_at(((x1 + x2) / 2, (y1 + y2) / 2)).target for x1, y1, x2, y2 in strokes)
    assert len(signs) > 100
    assert all(count == (2 if values[int(pixel[1:])] > 0 else 1) for pixel, count in signs.items())  # + has two strokes

    scene, values = (figure := CHARTS["interactions"]())(), figure.data[1]
    box = next(mark.box for mark in scene.marks if isinstance(mark, Raster))
    numbers = [text for text in texts_in(scene.marks) if box.contains((text.x, text.y))]
    assert len(numbers) == np.count_nonzero(values.round(3))
    for text in numbers:
        i, j = int(9 * (text.y - box.top) / box.height), int(9 * (text.x - box.left) / box.width)
        assert read(text.text) == round(values[i, j], 3)


def test_a_fast_stroke_leaves_no_gap():
    cells, rng = pad_cells((20, 28), Size(400, 300), PRINT), random.Random(0)
    for _ in range(200):
        first, last = (divmod(rng.randrange(20 * 28), 28) for _ in range(2))
        way = [divmod(i, 28) for i in crossed(cells, cells.cell(*first).centre, cells.cell(*last).centre)]
        assert (way[0], way[-1]) == (first, last)
        assert np.abs(np.diff(way, axis=0)).max(initial=0) <= 1
    assert crossed(cells, (-50, cells.cell(2, 0).centre[1]), (900, cells.cell(2, 0).centre[1])) == list(range(56, 84))


def test_shares_the_truth_table_and_the_curve_show_their_numbers():
    marks = keyed(CHARTS["flips"]()().marks)
    assert marks["bar 1 1 flip"].box.width / marks["bar 0 1 flip"].box.width == pytest.approx(5 / 6)
    assert [marks[f"share {key}"].text for key in ("0 1 flip", "1 2 flips")] == ["60%", "under 0.1%"]

    scene = CHARTS["truth table"]()(Size(400, 200))
    for number in range(16):
        cell = scene.hotspot_of(number).box
        line = [
            text for text in texts_in(scene.marks) if text.y == pytest.approx(cell.centre[1]) and text.x < cell.right
        ]
        assert "".join(text.text for text in line[-5:]) == f"{number:04b}{(number ^ number >> 1) & 1}"

    figure = CHARTS["curve"]()
    spike = [5] * 5000
    spike[1234] = 90
    scene = Figure(figure.draw, "Size", spike, 4999, "clauses")()
    plot, marks = scene.hotspots[0].box, keyed(scene.marks)
    assert min(y for _, y in marks["curve"].points) == pytest.approx(plot.top)
    assert isinstance(marks["reached"], Dots)
    assert marks["reached"].circles[0, :2] == pytest.approx((plot.right, plot.bottom - plot.height * 5 / 90))
