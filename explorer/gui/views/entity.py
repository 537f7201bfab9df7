"""The entity panel: pick a row, set any feature, and see the label."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractSpinBox, QSpinBox

from explorer.errors import counted
from explorer.gui.cards import Panel, Segmented
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.widgets import (
    button,
    heading,
    row,
    tool_button,
    tooltip,
)
from explorer.workspace import answers
from explorer.workspace.results import Results


def _whose(table_name: str) -> str:
    """A model's table that has no name of its own is called "entities"."""
    return "of the model's own entities" if table_name == "entities" else f"of {table_name}"


class RowPicker(View):
    """Steps through the table's rows, or takes a random entity."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.number = QSpinBox()
        self.number.setKeyboardTracking(False)
        self.number.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.number.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.number.setAccessibleName("Row")
        self.number.valueChanged.connect(lambda number: document.pick(number - 1))
        self.previous = tool_button("◂", lambda: document.pick(document.lesson.row - 1), "The row before")
        self.next = tool_button("▸", lambda: document.pick(document.lesson.row + 1), "The next row")
        self.rows = Segmented("The table's rows", document.pick)
        for part in (self.previous, self.number, self.next):
            self.rows.layout().addWidget(part)  # type: ignore[union-attr]
        self.random = button("Random", document.randomise, "A random entity")
        self.setLayout(row(self.rows, self.random, spacing=8))

    def refresh(self) -> None:
        lesson, table = self.doc.lesson, self.doc.lesson.table
        self.rows.setVisible(table is not None)
        if table is not None:
            with QSignalBlocker(self.number):
                self.number.setRange(1, len(table))
                self.number.setSuffix(f" of {len(table):,}")
                self.number.setValue(lesson.row + 1)
            self.number.setToolTip(tooltip(origin(self.doc.results)))


def origin(results: Results) -> str:
    """What the table says of the entity."""
    lesson, table = results.lesson, results.lesson.table
    if table is None:
        return ""
    if changes := int((table.bits[lesson.row] != lesson.bits).sum()):
        return f"Row {lesson.row + 1:,} with {counted(changes, 'feature')} changed"
    facts = [f"Row {lesson.row + 1:,} {_whose(table.name)}"]
    if (count := int(table.counts[lesson.row])) > 1:
        facts.append(f"{count:,} data rows are like this")
    if (true_class := results.ask(answers.true_class).value) is not None:
        source = f"table's {table.classes_from}" if table.classes_from else "true class"
        facts.append(f"{source}: {lesson.model.class_name(true_class)}")
    return " · ".join(facts)


def answer(results: Results) -> tuple[str, bool | None]:
    """The model's answer by its name, and whether that is the class that is explained. None while it is hidden."""
    model, explained = results.lesson.model, results.lesson.game.class_index
    if (predicted := results.ask(answers.predicted_class).value) is None:
        return "label ?", None
    is_one = predicted == explained
    if not model.classes and model.n_classes == 2:
        return f"label {int(is_one)}", is_one
    is_plain = is_one or (model.n_classes, explained) == (2, 1)
    return model.class_name(predicted) + ("" if is_plain else f", not {model.class_name(explained)}"), is_one


class EntityStrip(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.verdict = heading()
        self.setLayout(row(Panel(row(RowPicker(document), self.verdict, None, margin=(16, 7)))))

    def refresh(self) -> None:
        self.verdict.setText(f"→ {answer(self.doc.results)[0]}")
