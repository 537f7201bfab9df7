"""A model that is a formula: type it or click its truth table, and the pipeline follows."""

from dataclasses import replace
from string import ascii_lowercase
from typing import Any

from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox, QTextEdit

from explorer.errors import ExplorerError
from explorer.export.views.network import truth_table
from explorer.figures.truth_table import MAX_FEATURES
from explorer.formats import formula_text
from explorer.formats.formula_text import FormulaError
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.controls import ButtonScene
from explorer.gui.views.base import FigureView, View
from explorer.gui.widgets import button, column, label, row, sentence
from explorer.logic.given import Formula
from explorer.model.editing import with_inputs
from explorer.questions.conversion import as_network
from explorer.workspace import answers
from explorer.workspace.lesson import Lesson

_FIRST_FORMULA = "(a & b) | (c & d)"
_OPERATORS = {"~": "not", "&": "and", "|": "or", "^": "xor", "->": "implies", "<->": "iff"}
_HINT = "   ".join(f"{sign}\N{NO-BREAK SPACE}{word}" for sign, word in _OPERATORS.items())


class FormulaEditor(View):
    def __init__(self, document: Document, type_size: float = 1.0) -> None:
        super().__init__(document)
        self.type_size = type_size
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName("The formula")
        self.text.textChanged.connect(self._typed)
        self.text.setToolTip("A name with spaces goes in double quotes")
        self.message = label(_HINT, dim=True)
        self.table = FigureView(document, ButtonScene("The truth table"), truth_table)
        self.table.canvas.activated.connect(self._change_label)
        self.size_box = QSpinBox(minimum=1, maximum=MAX_FEATURES, suffix=" features")
        self.size_box.setAccessibleName("The number of features")
        self.size_box.valueChanged.connect(self._resize)
        self.convert = button("Make it a network", self._convert, "The same labels, from a neuron for each ∧ and ∨")
        tools = row(self.size_box, None, self.convert)
        self.setLayout(column(self.text, self.message, self.table, tools, grow=self.table, spacing=3))
        self._showing = False

    @property
    def _formula(self) -> Formula | None:
        classifier = self.doc.model.classifier
        return classifier if isinstance(classifier, Formula) else None

    def refresh(self) -> None:
        self.setEnabled(not self.doc.lesson.is_between)  # a small model is worked out, and can't be edited
        formula, lesson = self._formula, self.doc.lesson
        self.text.setFont(theme.font(self.type_size))
        self.text.setMaximumHeight(
            round(3.2 * self.type_size * theme.style().line) if lesson.model.n_features <= MAX_FEATURES else 10**6
        )
        if formula is None:
            return
        names = lesson.model.feature_names
        self._showing = True
        self.once(self._show_text, self.once(formula_text.renamed, formula, names))
        is_small = len(names) <= MAX_FEATURES
        self.size_box.setVisible(is_small)
        self.table.setVisible(is_small)
        if is_small:
            self.size_box.setValue(len(names))
        self._showing = False

    def _show_text(self, text: str) -> None:
        if self.text.toPlainText() != text:
            self.text.setPlainText(text)
            self._say(None)

    def _typed(self) -> None:
        if self._showing:
            return
        try:
            formula = formula_text.parse(self.text.toPlainText())
        except ExplorerError as error:
            self._say(error)
        else:
            self._say(None)
            self._become(formula)

    def _say(self, error: ExplorerError | None) -> None:
        """An error is underlined, and the window goes on showing the last formula that made sense."""
        marks = []
        if isinstance(error, FormulaError) and (text := self.text.toPlainText()):
            start = min(error.start, len(text) - 1, max(error.stop - 1, 0))
            mark = QTextEdit.ExtraSelection()
            cursor, look = self.text.textCursor(), QTextCharFormat()
            cursor.setPosition(_utf16_length(text[:start]))
            cursor.setPosition(_utf16_length(text[: max(error.stop, start + 1)]), QTextCursor.MoveMode.KeepAnchor)
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setBackground(QColor(theme.colours.thinned(theme.colours.no, 0.35)))
            mark.cursor, mark.format = cursor, look
            marks.append(mark)
        self.text.setExtraSelections(marks)
        cause = error.cause if isinstance(error, FormulaError) else error
        self.message.setText(_HINT if error is None else f"{sentence(cause)} The last formula that made sense stays.")

    def _become(self, formula: Formula) -> None:
        self.doc.edit(with_inputs(self.doc.model, formula, formula.names))

    def _labels(self) -> list[int]:
        return self.doc.results.value(answers.revealed(answers.truth_table)).copy()

    def _take_table(self, labels: list[int], names: list[str]) -> None:
        self._become(formula_text.parse(formula_text.of_truth_table(labels, names), names))

    def _change_label(self, number: int) -> None:
        labels = self._labels()
        labels[number] = 1 - labels[number]
        self._take_table(labels, list(self.doc.model.feature_names))

    def _resize(self, n: int) -> None:
        """A new feature changes no label yet. One that goes is taken as 0."""
        if self._showing:
            return
        labels, names = self._labels(), list(self.doc.model.feature_names)
        while len(names) > n:
            labels, names = labels[0::2], names[:-1]
        while len(names) < n:
            labels = [label for label in labels for _ in range(2)]
            names.append(next(letter for letter in ascii_lowercase if letter not in names))
        self._take_table(labels, names)

    def _convert(self) -> None:
        try:
            network = as_network(self.doc.model)
        except ExplorerError as error:
            self.message.setText(sentence(error))
        else:
            self.doc.edit(network)
            self.doc.arrange(page="network")


def start_from_formula(window: Any) -> None:
    """Go to the formula that is open, or else start one."""
    doc = window.doc

    def edit() -> None:
        if doc.model.classifier.enters_at != "formula":
            doc.start(Lesson.of(formula_text.model_of(_FIRST_FORMULA)))
        doc.change(derivation=None, layout=replace(doc.lesson.layout, page="formula"))
        text = window.page().editor.text
        text.setFocus()
        text.selectAll()

    if doc.model.classifier.enters_at == "formula" or doc.recording:
        edit()
    else:
        window.files.abandon_read()
        window.files.after_saving(edit)


def _utf16_length(text: str) -> int:
    """Qt counts places in UTF-16."""
    return len(text.encode("utf-16-le", errors="replace")) // 2
