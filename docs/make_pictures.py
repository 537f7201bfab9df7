"""Regenerate the manual's pictures: `uv run docs/make_pictures.py [FOLDER]`."""

import sys
from pathlib import Path
from typing import Any

from make_pages import PICTURED

from explorer.gui.start import application
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.timing.warm_up import warm_up
from explorer.workspace.lesson_file import open_lesson, open_tour

STEPS = (
    ("step-sdd", "sdd-from-cnf", 4),
    ("step-tree", "sdd-from-tree", 3),
    ("step-smoothing", "circuit", 7),
    ("step-score", "gamma-delta", 11),
)
"""The running example's steps that how-it-works.md shows: the picture, the derivation and the step."""


def main(folder: Path) -> None:
    application(offscreen=True)

    from explorer.gui.document import Document
    from explorer.gui.figures.picture import Picture
    from explorer.gui.window import Window

    warm_up("cnf", "circuit-black-box")
    doc = Document(open_lesson("housing"))
    window = Window(doc, scheme="light")
    window.show_unseen()

    def take(name: str, part: Any = window) -> None:
        doc.publish()
        (folder / f"{name}.png").write_bytes(Picture.of_widget(part, 1).encoded(".png"))

    take("overview")
    doc.start(open_lesson("paper"))
    doc.flip(2)
    doc.change(subject=2)
    for name, derivation, step in STEPS:
        doc.arrange(page=DERIVATIONS[derivation].page)
        doc.change(derivation=derivation, step=step)
        take(name, window.middle.steps.board)
    doc.start_tour(open_tour("paper"))
    for number in PICTURED:
        doc.visit(number - 1)
        take(f"tour-{number}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "pictures")
