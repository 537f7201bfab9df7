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
    ("step-sdd", "paper", "sdd-from-cnf", 4),
    ("step-tree", "paper", "sdd-from-tree", 3),
    ("step-twice", "paper", "chances", 6),
    ("step-smoothing", "paper", "coalitions", 7),
    ("step-score", "paper", "gamma-delta", 9),
    ("step-cuts", "pairs", "cuts", 6),
)
"""The steps that how-it-works.md shows: the picture, the example, the derivation and the step."""


def main(folder: Path) -> None:
    app = application(offscreen=True)

    from explorer.gui.document import Document
    from explorer.gui.figures.picture import Picture
    from explorer.gui.window import Window

    warm_up("cnf", "circuit-black-box")
    doc = Document(open_lesson("housing"))
    window = Window(doc, scheme="light")
    window.show_unseen()

    def take(name: str, part: Any = window) -> None:
        doc.publish()
        app.processEvents()
        (folder / f"{name}.png").write_bytes(Picture.of_widget(part, 1).encoded(".png"))

    take("overview")
    for name, example, derivation, step in STEPS:
        doc.start(open_lesson(example))
        doc.flip(2)
        doc.change(subject=2)
        doc.arrange(page=DERIVATIONS[derivation].page)
        doc.change(derivation=derivation, step=step)
        take(name, window.page().steps.board)
    doc.start_tour(open_tour("paper"))
    for number in PICTURED:
        doc.visit(number - 1)
        take(f"tour-{number}", window.page())


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "pictures")
