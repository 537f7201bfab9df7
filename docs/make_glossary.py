"""Copy the window's glossary into the manual: `uv run docs/make_glossary.py`."""

from pathlib import Path

DOCS = Path(__file__).parent
SOURCE = DOCS.parent / "resources" / "bnn_explorer" / "help" / "glossary.md"


def page() -> str:
    note = "<!-- Made by make_glossary.py. Edit resources/bnn_explorer/help/glossary.md instead. -->"
    return f"# Glossary\n\n{note}\n\n{SOURCE.read_text(encoding='utf-8')}"


if __name__ == "__main__":
    (DOCS / "glossary.md").write_text(page(), encoding="utf-8")
