"""Regenerate the manual's pictures from the real window: `uv run docs/make_pictures.py [FOLDER]`."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from camera import Film, area, framed, save, shot, side_by_side, with_call_outs, with_popup
from examples import save_plots
from make_pages import PICTURED
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu

from explorer.figures.pixels import pad_cells
from explorer.figures.scene import Box, Size
from explorer.figures.switches import Part
from explorer.gui import theme
from explorer.gui.dialogs.homework import HomeworkDialog
from explorer.gui.dialogs.tour import TourEditor
from explorer.gui.dialogs.train import TrainDialog
from explorer.gui.document import Document
from explorer.gui.figures import pdf
from explorer.gui.figures.picture import Picture
from explorer.gui.start import application
from explorer.gui.window import Window
from explorer.model.distribution import Distribution
from explorer.model.editing import flip_weight
from explorer.teaching.blocks import Pages
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.teaching.homework import sheets
from explorer.teaching.homework.plan import Plan
from explorer.teaching.homework.variants import variants
from explorer.timing.warm_up import warm_up
from explorer.workspace.lesson import Selection
from explorer.workspace.lesson_file import open_lesson, open_tour

Pictures = Iterator[tuple[str, QImage]]
SIZE = (1180, 664)
"""Of the window. GitHub shows little more than 800 pixels, so a larger one would be hard to read."""
STEPS = (
    ("step-sdd", "paper", "sdd-from-cnf", 4),
    ("step-tree", "paper", "sdd-from-tree", 3),
    ("step-twice", "paper", "chances", 6),
    ("step-smoothing", "paper", "coalitions", 7),
    ("step-score", "paper", "gamma-delta", 9),
    ("step-cuts", "pairs", "cuts", 6),
)
"""The steps that how-it-works.md shows: the picture, the example, the derivation and the step."""


def show(window: Window, example: str, **layout: object) -> None:
    """The running example is shown on the entity 0, 0, 1, as throughout the manual."""
    lesson = open_lesson(example)
    window.doc.open(replace(lesson, layout=replace(lesson.layout, **layout)), is_new=True)
    if example == "paper":
        window.doc.flip(2)


def overview(window: Window) -> Pictures:
    show(window, "housing")
    image, bar, page = shot(window), window.bar, window.page()
    table = page.table.canvas

    def column(*kinds: str | None) -> QRectF:
        """The table's hotspots of these kinds. Those of the map have none."""
        boxes = [spot.box for spot in table.scene.hotspots if getattr(spot.target, "kind", None) in kinds]
        return area(table, Box.around(corner for box in boxes for corner in box.corners))

    parts = [
        area(bar.model),
        area(bar.buttons["overview"]).united(area(bar.buttons["data"])).adjusted(-8, -2, 4, 2),
        area(page.headline).adjusted(-8, -2, 4, 2),
        column("name", "switch").adjusted(-6, 0, 4, 0),
        column(None).adjusted(-12, -6, 12, 6),
        column("score").adjusted(4, 0, 6, 0),
        area(page.timing),
        area(page.stages),
    ]
    yield "overview", image.copy()
    yield "overview-parts", with_call_outs(image, parts)
    bar.model.open()
    yield "examples", with_popup(bar.model, bar.model.popover)


def stages(window: Window) -> Pictures:
    for page, selection in (
        ("network", Selection("neuron", 0)),
        ("formula", Selection("neuron", 0)),
        ("cnf", Selection("clause", 0)),
        ("sdd", None),
        ("circuit", None),
    ):
        show(window, "paper", page=page)
        window.doc.select(selection)
        yield page, shot(window)
    window.doc.arrange(page="sdd")
    window.doc.change(derivation="sdd-from-cnf", step=3)
    yield "steps", shot(window)
    show(window, "housing", page="sdd", companion="map")
    yield "map", shot(window)


def scores(window: Window) -> Pictures:
    doc = window.doc
    show(window, "housing", page="shap", chart="waterfall")
    yield "waterfall", shot(window.page().card)
    doc.arrange(chart="bars")
    doc.play(distribution=Distribution("marginals", table=doc.lesson.table))
    game = window.page().game.button
    game.open()
    yield "game", with_popup(game, game.popover)
    show(window, "housing", page="shap", shap_view="keep")
    doc.inquire(kept=doc.results.players.names, orders=400)
    yield "why", shot(window)
    doc.arrange(shap_view="reasons")
    yield "reasons", shot(window)
    show(window, "misleading", page="shap")
    yield "misleading", shot(window.page().card)


def other_pages(window: Window) -> Pictures:
    show(window, "housing", page="data", data_view="data")
    yield "data", shot(window)
    window.doc.arrange(page="speed")
    yield "speed", shot(window)
    show(window, "mnist10")
    yield "regions", shot(window)


def tasks(window: Window) -> Pictures:
    doc = window.doc
    show(window, "paper", page="network", editing=True)
    doc.edit(flip_weight(doc.model, 1, 0, 2))
    yield "editing", shot(window)
    show(window, "housing", page="sdd")
    export = window.page().export
    export.click()
    yield "export", with_popup(export, export.findChild(QMenu))


def training(window: Window) -> Pictures:
    dialog = TrainDialog(window.files)
    dialog.show()
    dialog.start.click()
    yield "training", shot(dialog)
    dialog.close()


def teaching(window: Window) -> Pictures:
    doc = window.doc
    doc.start_tour(open_tour("paper"))
    doc.visit(next(k for k, step in enumerate(doc.lesson.tour) if step.ask == "formula"))
    window.tour.answers.typed.setText("x1 & x2")
    window.tour.answers.check.click()
    yield "tour-question", shot(window)
    doc.visit(6)
    editor = TourEditor(doc, window)
    editor.show()
    yield "tour-editor", shot(editor)
    editor.close()
    show(window, "paper")
    doc.change(hidden=True)
    yield "hidden", shot(window)
    dialog = HomeworkDialog(window.files)
    dialog.folder.setText("week4")
    dialog.show()
    yield "homework", shot(dialog)
    dialog.close()
    plan = Plan(1, seed=1)
    (variant,) = variants(plan)
    yield "sheet", side_by_side([first_page(write(plan, variant)) for write in (sheets.sheet, sheets.key)])


def first_page(document: Pages) -> QImage:
    """As it is printed, on A4."""
    draw = partial(pdf.paint_page, document=pdf.typeset(document), number=0)
    return framed(Picture(794, 1123, draw, sharpness=0.8).image())


def derivations(window: Window) -> Pictures:
    doc = window.doc
    window.resize(1280, 720)
    for name, example, derivation, step in STEPS:
        show(window, example, page=DERIVATIONS[derivation].page)
        doc.change(subject=2, derivation=derivation, step=step)
        yield name, shot(window.page().steps.board)
    doc.start_tour(open_tour("paper"))
    for number in PICTURED:
        doc.visit(number - 1)
        yield f"tour-{number}", shot(window.page())
    window.resize(*SIZE)


def film(window: Window) -> Film:
    """A switch is flipped, the stages follow, and a 3 is drawn into an 8."""
    show(window, "housing")
    recording, table = Film(window), window.page().table.canvas
    recording.hold(1000)
    theme.motion = True
    recording.click(table, table.position_of(Part("median_income > 3.87", "switch")) + QPointF(18, 4))
    theme.motion = False
    recording.hold(1200)
    for page in ("network", "sdd", "shap"):
        recording.click(window.bar.buttons[page], frames=3)
        recording.hold(1000)
    show(window, "mnist")
    recording.look()
    recording.hold(700)
    pad = window.page().drawing.pad
    cells = pad_cells((28, 28), Size(pad.width(), pad.height()), theme.style())
    stroke = ((9, 8), (8, 10), (10, 12), (12, 13), (10, 16), (8, 18), (7, 20))
    corner = QPointF(cells.box.left, cells.box.top)
    recording.drag(pad, [corner + QPointF(x + 0.25, y + 0.25) * cells.side for x, y in stroke])
    assert window.page().headline.answer.text() == "8", "the stroke no longer turns the answer"
    recording.hold(1500)
    return recording


def main(folder: Path) -> None:
    application(offscreen=True)
    warm_up("cnf", "circuit-black-box")
    window = Window(Document(open_lesson("paper")), scheme="light")
    window.resize(*SIZE)
    window.show_unseen()
    for pictures in (overview, stages, scores, other_pages, tasks, training, teaching, derivations):
        for name, image in pictures(window):
            save(framed(image), folder / f"{name}.png")
    film(window).save(folder / "window.gif")
    save_plots(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "pictures")
