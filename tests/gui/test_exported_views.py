"""For every view, the files have the texts and numbers that the window shows."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from functools import partial
from operator import attrgetter
from xml.etree import ElementTree

import pygraphviz
import pytest
from PySide6.QtWidgets import QLabel

from explorer.export import catalogue
from explorer.gui.figures.plots import Plot
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.prose import Prose
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.timing import growth
from tests.export.reading import compiled, likeness_by_word, pdf_text
from tests.gui.driver import settle

WHERE = {
    "overview": ({}, "table"),
    "network": ({"page": "network"}, "layers"),
    "formula": ({"page": "formula"}, "formulas"),
    "cnf": ({"page": "cnf"}, "clauses"),
    "sdd": ({"page": "sdd"}, "diagram"),
    "map": ({"page": "sdd", "companion": "map"}, "map"),
    "vtree": ({"page": "sdd", "companion": "vtree"}, "vtree"),
    "circuit": ({"page": "circuit"}, "diagram"),
    "step": ({"page": "circuit"}, "steps"),
    "timing": ({"page": "speed", "experiment": "timing"}, "race.plot"),
    "growth": ({"page": "speed", "experiment": "growth"}, "growth.plot"),
    "sampling": ({"page": "speed", "experiment": "sampling"}, "sampling.plot"),
    "orders": ({"page": "shap", "shap_view": "keep"}, "chart"),
    "keep": ({"page": "shap", "shap_view": "keep"}, "chart"),
    "coalitions": ({"page": "shap", "shap_view": "coalitions"}, "sum"),
    **{view: ({"page": "shap", "shap_view": view}, "canvas") for view in ("shap", "reasons", "interactions")},
    **{view: ({"page": "data", "data_view": view}, "canvas") for view in ("influence", "robustness", "count", "data")},
}
"""Each view's layout, and its widget on that page."""
ONLY_ON_SCREEN = {
    "overview": r"Flip a switch.*|.* [▸▾]",
    "orders": r"is the chance of .*",
}
"""Hints, links, and the part of Show me why that is the view `keep`."""
NOT_IN_LATEX = {"cnf": r"[✗✓]|An entity gets .*"}
"""LaTeX has the clauses as formulas."""
NOT_IN_DOT = {
    "network": r". → .1|.\d\.\d+|\w+ weight|A neuron gives .*",
    "sdd": r"the entity's path|At each circle.*",
    "circuit": r"1 for this entity|0|a wire that carries 1|added by smoothing",
}
"""DOT has the diagram alone, with no entity and no legend."""
ONLY_IN_DOT = {"network": ["b=+0.5", "b=-0.25", "b=-0.75"]}
RELEASED = {
    ".tex": "network formula cnf sdd map vtree circuit shap coalitions interactions data",
    ".dot": "network sdd circuit",
    ".svg": "window step timing growth sampling orders reasons keep influence robustness count",
}


def plain(text):
    """PDF and LaTeX keep neither the spaces nor the kind of dash or quote, and may set a subscript as a small digit."""
    return "".join(unicodedata.normalize("NFKC", text).split()).replace("−", "-").replace("’", "'")


def numbers(texts):
    return {plain(number) for text in texts for number in re.findall(r"[−+]?\d+[./]\d+", text)}


def parts(widget, kind):
    return [part for part in (widget, *widget.findChildren(kind)) if isinstance(part, kind) and part.isVisible()]


def on_screen(widget):
    texts = [text for canvas in parts(widget, SceneView) for text in canvas.scene.texts]
    texts += [word for prose in parts(widget, Prose) for word in prose.toPlainText().split()]
    for plot in parts(widget, Plot):
        texts += [plot.chart.x_title, plot.chart.y_title, *(each.name for each in plot.chart.series if each.dots)]
    return texts


def in_dot(path, view):
    """The texts as Graphviz draws them. A network's weights of ±1 are only told by their edges' style."""
    graph = pygraphviz.AGraph(str(path))
    svg = ElementTree.fromstring(graph.draw(format="svg", prog="dot"))
    texts = [text.text for text in svg.iterfind(".//{*}text")]
    if view == "network":
        texts += ["−1" if edge.attr["style"] == "dashed" else "+1" for edge in graph.edges() if not edge.attr["label"]]
    return texts


def test_every_view_is_checked_and_none_that_was_released_is_lost():
    assert set(WHERE) == set(catalogue.PICTURES) - {"window"}
    assert all(set(views.split()) <= set(catalogue.views_with(suffix)) for suffix, views in RELEASED.items())


@pytest.mark.parametrize("view", WHERE)
def test_the_files_have_what_the_window_shows(open_window, tmp_path, view, monkeypatch):
    if view == "growth":
        monkeypatch.setattr(growth, "growth", partial(growth.growth, {"narrow": (6, 8), "square": (6, 8)}))
    layers = [([[1, -1, 2], [-1, 1, 1]], [0.5, -0.25]), ([[1, 1]], [-0.75])]
    window = open_window(Model.of(Network.from_real(layers)).renamed(["fee > £5", "R&D", "x3"]))
    window.resize(1900, 1200)
    layout, path = WHERE[view]
    window.doc.change(entity=(1, 0, 1), layout=replace(window.doc.lesson.layout, **layout))
    if view == "step":
        window.doc.change(derivation="circuit", step=3)
    if view == "orders":
        window.doc.inquire(orders=10**6, kept=tuple(window.doc.model.feature_names))
    settle(window)
    page = window.page()
    widget = attrgetter(path)(page.canvas.currentWidget() if path in ("chart", "sum") else page)
    assert view in page.pictures()
    shown = [piece for text in on_screen(widget) for piece in text.split("✓")]  # LaTeX has it in a font of signs
    assert shown

    read = {}
    for suffix in {".svg", ".pdf", ".tex"} & set(catalogue.suffixes_of(view)):
        window.exports.export(file := tmp_path / f"{suffix[1:]}{suffix}", view)
        if suffix == ".svg":
            in_svg = [text.text or "" for text in ElementTree.parse(file).iterfind(".//{*}text")]
            read[suffix] = "".join(in_svg)
        else:
            read[suffix] = pdf_text(compiled(file) if suffix == ".tex" else file, in_drawing_order=True)
    for suffix, text in read.items():
        excused = (ONLY_ON_SCREEN | (NOT_IN_LATEX if suffix == ".tex" else {})).get(view, "")
        missing = [each for each in shown if plain(each) not in plain(text) and not re.fullmatch(excused, each)]
        assert not missing, f"{suffix} lacks {missing}"
    window.exports.export(tmp_path / "png.png", view)
    likeness = list(likeness_by_word(tmp_path / "pdf.pdf", tmp_path / "png.png"))
    assert likeness and not [word for word, correlation in likeness if not correlation > 0.5]
    if ".dot" in catalogue.suffixes_of(view):
        window.exports.export(tmp_path / "dot.dot", view)
        in_scene = Counter(map(plain, shown))
        in_scene -= Counter(plain(text) for text in shown if re.fullmatch(NOT_IN_DOT[view], text))
        assert Counter(map(plain, in_dot(tmp_path / "dot.dot", view))) == in_scene + Counter(ONLY_IN_DOT.get(view))
    if not parts(widget, Plot):  # whose ticks depend on its size
        labels = [label.text() for label in parts(widget, QLabel)]
        chances = [f"{float(share) / 100:.3f}" for text in shown for share in re.findall(r"([\d.]+)%", text)]
        assert numbers(text for text in in_svg if "+ scores" not in text) <= numbers(shown + labels + chances)
