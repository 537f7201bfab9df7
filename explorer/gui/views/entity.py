"""The entity panel: pick a row, set any feature, and see the label."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QAbstractSpinBox, QSlider, QSpinBox, QWidget

from explorer.errors import counted
from explorer.export.views.network import entity_pixels
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.controls import Pad
from explorer.gui.tabs import TabbedPages
from explorer.gui.views.base import View
from explorer.gui.views.contrast import MEANING, ContrastPanel, shown_contrast
from explorer.gui.views.features import FeatureList
from explorer.gui.widgets import (
    Choice,
    Part,
    ShortLabel,
    boxed,
    button,
    column,
    label,
    row,
    scrolled,
    tool_button,
    tooltip,
)
from explorer.words import elided
from explorer.workspace import answers, selection
from explorer.workspace.lesson import Lesson, Selection


class Sliders(View):
    """Each feature's probability of being 1."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.area = scrolled(QWidget())
        self.sliders: list[QSlider] = []
        self.setLayout(column(self.area))

    def refresh(self) -> None:
        names, probabilities = self.doc.model.feature_names, self.doc.lesson.game.distribution.probabilities
        if not probabilities:
            return
        self.once(self._make_sliders, names)
        for slider, readout, p in zip(self.sliders, self._readouts, probabilities, strict=True):
            with QSignalBlocker(slider):
                slider.setValue(round(100 * p))
            readout.setText(f"{p:.2f}")

    def _make_sliders(self, names: tuple[str, ...]) -> None:
        self.sliders, self._readouts = [], [label(wrap=False) for _ in names]
        parts: list[Part] = []
        for i, (name, readout) in enumerate(zip(names, self._readouts, strict=True)):
            slider, title = (
                QSlider(Qt.Orientation.Horizontal),
                label(elided(name, 26), wrap=False),
            )
            slider.setMaximum(100)
            slider.setAccessibleName(name)
            slider.valueChanged.connect(lambda value, i=i: self._move(i, value / 100))
            title.setToolTip(tooltip(name))
            self.sliders.append(slider)
            parts += [row(title, None, readout), slider]
        self.area.setWidget(boxed(column(*parts, None, margin=5, spacing=1)))

    def _move(self, feature: int, probability: float) -> None:
        values = np.array(self.doc.lesson.game.distribution.probabilities)
        values[feature] = probability
        self.doc.set_probabilities(values, self.doc.lesson.game.groups, feature)


def _whose(table_name: str) -> str:
    """A model's table that has no name of its own is called "entities"."""
    return "of the model's own entities" if table_name == "entities" else f"of {table_name}"


class EntityPanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.row_box = QSpinBox()
        self.row_box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.row_box.setKeyboardTracking(False)
        self.row_box.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.row_box.setAccessibleName("Row")
        self.row_box.valueChanged.connect(lambda number: document.pick(number - 1))
        self.previous = tool_button("◂", lambda: document.pick(document.lesson.row - 1), "The row before")
        self.next = tool_button("▸", lambda: document.pick(document.lesson.row + 1), "The next row")
        self.picker = boxed(row(self.previous, self.row_box, self.next, grow=self.row_box, spacing=2))
        self.random = button("Random", document.randomise, "A random entity")
        self.features, self.pad, self.sliders = FeatureList(document), Pad(), Sliders(document)
        self.pad.painted.connect(document.set_features)
        self.pad.chosen.connect(lambda i: document.select(Selection("feature", i)))
        self.pad.activated.connect(document.flip)
        self.contrast, self.meaning = ContrastPanel(document), label(MEANING, dim=True)
        self.tabs = TabbedPages("How the entity is set")
        self.tabs.setTabBarAutoHide(True)
        self.tabs.currentChanged.connect(lambda index: document.arrange(entity_tab=self.tabs.tabText(index).lower()))
        self.origin, self.verdict = label(dim=True), label(bold=True)
        self.class_choice = Choice("The class to explain", lambda k: document.play(class_index=k), width=6)
        self.class_row = boxed(row(label("Explain", wrap=False), self.class_choice, grow=self.class_choice))
        gloss = ShortLabel("the input")
        header = row(label("Entity", bold=True, wrap=False), gloss, self.random, grow=gloss)
        self.setLayout(
            column(
                header, self.picker, self.origin, self.meaning, self.tabs, self.verdict, self.class_row, grow=self.tabs
            )
        )

    def refresh(self) -> None:
        self._refresh_tabs()
        self.once(self._show_entity, self.doc.lesson, selection.marked(self.doc.results))

    def _show_entity(self, lesson: Lesson, marked: frozenset[str]) -> None:
        model = lesson.model
        self.features.display(lesson, marked)
        if model.grid:
            self.pad.show_pixels(entity_pixels(self.doc.results))
        self._refresh_origin()
        self._refresh_verdict()
        has_choice = bool(model.network and (model.network.n_outputs > 1 or lesson.game.class_index != 1))
        self.class_row.setVisible(has_choice and lesson.shown_class is not None)
        self.class_choice.offer((model.class_name(k), k) for k in range(model.n_classes))
        self.class_choice.display(lesson.shown_class)

    def _refresh_verdict(self) -> None:
        lesson, model = self.doc.lesson, self.doc.model
        is_one, text = None, "label\u00a0?"
        if (predicted := self.doc.results.ask(answers.predicted_class).value) is not None:
            is_one = predicted == lesson.game.class_index
            text = f"label\u00a0{int(is_one)}"
            if model.classes or model.n_classes > 2:
                is_plain = is_one or (model.n_classes, lesson.game.class_index) == (2, 1)
                rival = "" if is_plain else f", not {model.class_name(lesson.game.class_index)}"
                text = f"{model.class_name(predicted)}{rival} ({text})"
        self.verdict.setText(f"→ {text}")
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(theme.colours.truth(is_one)))
        self.verdict.setPalette(palette)
        self.verdict.setFont(theme.font(1.08, bold=True))

    def _refresh_tabs(self) -> None:
        lesson = self.doc.lesson
        pages: list[tuple[QWidget, str]] = [(self.features, "Values")]
        if lesson.model.grid:
            pages.insert(0, (self.pad, "Draw"))
        if lesson.game.distribution.kind == "probabilities":
            pages.append((self.sliders, "Sliders"))
        if shown_contrast(self.doc):
            pages.insert(0, (self.contrast, "Numbers"))
        self.meaning.setVisible(shown_contrast(self.doc) is not None)
        tabs = {title.lower(): page for page, title in pages}
        with QSignalBlocker(self.tabs):
            self.once(self._show_tabs, pages)
            self.tabs.setCurrentWidget(tabs.get(lesson.layout.entity_tab) or tabs.get("sliders") or pages[0][0])

    def _show_tabs(self, pages: list[tuple[QWidget, str]]) -> None:
        self.tabs.clear()
        for page, title in pages:
            self.tabs.addTab(page, title)

    def _refresh_origin(self) -> None:
        lesson, table = self.doc.lesson, self.doc.lesson.table
        self.picker.setVisible(table is not None)
        self.origin.setVisible(table is not None)
        if table is None:
            return
        with QSignalBlocker(self.row_box):
            self.row_box.setRange(1, len(table))
            self.row_box.setSuffix(f" of {len(table):,}")
            self.row_box.setValue(lesson.row + 1)
        changes = int((table.bits[lesson.row] != lesson.bits).sum())
        facts = []
        if (count := int(table.counts[lesson.row])) > 1:
            facts.append(f"{count:,} data rows are like this")
        if (true_class := self.doc.results.ask(answers.true_class).value) is not None:
            source = f"table's {table.classes_from}" if table.classes_from else "true class"
            facts.append(f"{source}: {lesson.model.class_name(true_class)}")
        self.origin.setText(
            f"with {counted(changes, 'feature')} changed" if changes else ", ".join(facts) or _whose(table.name)
        )
