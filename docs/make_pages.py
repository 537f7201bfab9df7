"""Write the pages whose text comes from the program itself: `uv run docs/make_pages.py`."""

from pathlib import Path

from api_page import api

from explorer.runtime.paths import RESOURCES
from explorer.workspace.lesson_file import open_tour

PICTURED = {
    5: "Each feature's steps in all six orders, and their means",
    8: "The network and its weights",
    13: "The same pass on the formula and on the circuit",
    19: "The coalitions, summed by size",
}
"""The steps of the first tour that the lesson has a picture of."""


def _note(source: str) -> str:
    return f"<!-- Made by make_pages.py. Edit resources/bnn_explorer/{source} instead. -->"


def glossary() -> str:
    text = (RESOURCES / "help" / "glossary.md").read_text(encoding="utf-8")
    return f"# Glossary\n\n{_note('help/glossary.md')}\n\n{text}"


def lesson() -> str:
    parts = [
        "# The paper in ten minutes",
        _note("tours/paper.lesson"),
        "Start the program and press **Take the tour**. The window sets up each step, and checks your answers.\n"
        "For a projector, press **F5**. [Teaching](teaching.md) lists the tours that follow.",
    ]
    for number, step in enumerate(open_tour("paper").tour, start=1):
        if step.chapter:
            parts.append(f"## {step.chapter}")
        parts.append(step.caption if step.ask == "nothing" else f"**Question.** {step.caption}")
        if step.choices:
            parts.append("\n".join(f"- {choice}" for choice in step.choices))
        if number in PICTURED:
            parts.append(f"![{PICTURED[number]}](pictures/tour-{number}.png)")
    return "\n\n".join(parts) + "\n"


PAGES = {"api.md": api, "glossary.md": glossary, "lesson.md": lesson}

if __name__ == "__main__":
    for name, write in PAGES.items():
        Path(__file__).with_name(name).write_text(write(), encoding="utf-8")
