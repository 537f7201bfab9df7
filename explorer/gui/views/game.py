"""The one place that says how the scores are defined: the index, the distribution, the players and the class."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFormLayout, QSlider, QWidget

from explorer.gui import theme
from explorer.gui.cards import PopoverButton, Segmented
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.widgets import (
    Choice,
    Part,
    Tick,
    boxed,
    button,
    column,
    heading,
    label,
    row,
    scrolled,
    tooltip,
)
from explorer.model.distribution import Distribution, Kind
from explorer.model.score import has_scores
from explorer.teaching import wording
from explorer.words import elided
from explorer.workspace.lesson import Lesson

_DISTRIBUTIONS: dict[Kind, tuple[str, str]] = {
    "uniform": ("Uniform", "A fair coin for each feature, or an equal chance for each category."),
    "probabilities": ("Sliders", "Each feature is 1 with the probability that you set."),
    "marginals": ("Marginals", "Each feature is 1 as often as in the table, whatever the others are."),
    "background": ("Background", "The values of each row of the table in turn."),
}
_SWITCHES: dict[Kind, tuple[str, str]] = {
    "background": ("Reference", "Each unknown feature has the reference's number."),
    "probabilities": ("Sliders", "Each has the entity's number with the probability that you set, or the reference's."),
}
"""For real inputs, between two rows."""
_OUTPUTS = (
    "The label is 1 if the class wins, and else 0. The class's score is the last layer's w·h + b, before any sigmoid "
    "or softmax. The charts of scores follow this choice. The circuit, the map and the reasons are always the label's."
)
_PAPERS_SETTING = (
    "The paper scores each category of a column as a 0/1 feature of its own, so it also averages over impossible "
    "entities, which are in several categories or in none. Without this, the column gets one score."
)


def apart_tick(document: Document) -> Tick:
    tick = Tick("Score categories apart, as the paper does")
    tick.setToolTip(tooltip(_PAPERS_SETTING))
    tick.clicked.connect(lambda apart: document.set_groups(not apart))
    return tick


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
        lines: list[Part] = []
        for i, (name, readout) in enumerate(zip(names, self._readouts, strict=True)):
            slider, title = QSlider(Qt.Orientation.Horizontal), label(elided(name, 28), wrap=False)
            slider.setMaximum(100)
            slider.setAccessibleName(name)
            slider.setFixedWidth(round(90 * theme.scale))
            slider.valueChanged.connect(lambda value, i=i: self._move(i, value / 100))
            title.setToolTip(tooltip(name))
            self.sliders.append(slider)
            lines.append(row(title, None, slider, readout, spacing=8))
        self.area.setWidget(boxed(column(*lines, None, margin=(4, 0), spacing=8)))

    def _move(self, feature: int, probability: float) -> None:
        values = np.array(self.doc.lesson.game.distribution.probabilities)
        values[feature] = probability
        self.doc.set_probabilities(values, self.doc.lesson.game.groups, feature)


class GamePanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        indices = [("Shap", "shap"), ("Banzhaf", "banzhaf")]
        self.index = Segmented("Index", lambda index: document.change(index=index), indices)
        outputs = [("Label", "label"), ("Class's score", "score")]
        self.output = Segmented("What is explained", lambda output: document.play(model_output=output), outputs)
        self.output.setToolTip(tooltip(_OUTPUTS))
        self._output_row = row(self.output, None)
        self.distribution, self.meaning = Segmented("Distribution", self._set_distribution), label(dim=True)
        self.sliders = Sliders(document)
        self.explained = Choice("The class to explain", lambda k: document.play(class_index=k), width=12)
        self.apart = apart_tick(document)
        self.fractions = Tick("Show fractions, where they are short")
        self.fractions.clicked.connect(lambda on: document.arrange(fractions=on))
        self.focus = button("Focus on a few…", self._choose_focus, "Hold the others at the entity's values")
        self.unfocus = button("End the focus", lambda: document.play(focus=()))
        self.form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        self.form.addRow("Index", row(self.index, None))
        self.form.addRow("Explain", self._output_row)
        self.form.addRow("Unknown values", self.distribution)
        self.form.addRow("", self.meaning)
        self.form.addRow("", self.sliders)
        self.form.addRow("Class", self.explained)
        self.form.addRow("Categories", self.apart)
        self._focus_row = row(self.focus, self.unfocus, None)
        self.form.addRow("Features", self._focus_row)
        self.form.addRow("Numbers", self.fractions)
        self.setLayout(column(heading("How the scores are defined"), self.form, spacing=12))

    def refresh(self) -> None:
        lesson, model, kind = self.doc.lesson, self.doc.model, self.doc.lesson.game.distribution.kind
        self.index.display(lesson.index)
        self.output.display(lesson.game.model_output)
        self.form.setRowVisible(self._output_row, has_scores(model.classifier))
        offered = _SWITCHES if lesson.is_between else _DISTRIBUTIONS
        self.distribution.offer((title, each) for each, (title, _) in offered.items())
        self.distribution.display(kind)
        self.meaning.setText(offered[kind][1])
        self.meaning.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sliders.setFixedHeight(round(min(26 * model.n_features + 4, 190) * theme.scale))
        self.explained.offer((model.class_name(k), k) for k in range(model.n_classes))
        self.explained.display(lesson.shown_class)
        has_classes = bool(model.network and (model.network.n_outputs > 1 or lesson.game.class_index != 1))
        self.apart.setChecked(not lesson.game.groups)
        self.fractions.setChecked(lesson.layout.fractions)
        self.form.setRowVisible(self.sliders, kind == "probabilities")
        self.form.setRowVisible(self.explained, has_classes and lesson.shown_class is not None)
        for part in (self.distribution, self.meaning):
            self.form.setRowVisible(part, lesson.keeps_features)
        self.form.setRowVisible(self._focus_row, lesson.keeps_features)
        self.unfocus.setVisible(bool(lesson.game.focus))  # after its row, which shows all that it holds
        self.form.setRowVisible(self.apart, bool(model.groups))

    def _choose_focus(self) -> None:
        self.window().close()
        self.doc.focus_wanted.emit()

    def _set_distribution(self, kind: Kind) -> None:
        doc, lesson = self.doc, self.doc.lesson
        if kind == lesson.game.distribution.kind == "probabilities":
            return
        if kind == "probabilities":
            doc.set_probabilities(np.full(doc.model.n_features, 0.5), lesson.game.groups)
        elif kind == "uniform" or lesson.is_between:  # there, to have none is to take the reference
            doc.play(distribution=Distribution())
        elif lesson.table:
            doc.play(distribution=Distribution(kind, table=lesson.table))
        else:
            self.window().close()
            doc.table_wanted.emit(kind)


def _plays_the_score(lesson: Lesson) -> bool:
    """Whether what is on show can explain a class's score. The rest is always about the label."""
    layout = lesson.layout
    if layout.page == "shap":
        return layout.shap_view in ("shap", "interactions") and not lesson.open_derivation
    return layout.page != "data" or layout.data_view == "data"


class GameButton(View):
    """Names the game, and opens its choices."""

    def __init__(self, document: Document, *, brief: bool = False) -> None:
        """A brief one names only the index, while the distribution is the uniform one."""
        super().__init__(document)
        self.brief, self.button = brief, PopoverButton("", "How the scores are defined", lambda: GamePanel(document))
        self.button.setProperty("look", "quiet")
        self.setLayout(row(self.button))

    def refresh(self) -> None:
        lesson, kind = self.doc.lesson, self.doc.lesson.game.distribution.kind
        words = [wording.index_name(lesson.index, lesson.game.model_output)]
        if lesson.game.model_output == "score" and not _plays_the_score(lesson):
            words = [f"{lesson.index.capitalize()} of the label here"]
        if kind == "probabilities" or ((kind != "uniform" or not self.brief) and not lesson.is_between):
            words.append(_DISTRIBUTIONS[kind][0].lower())
        self.button.set_words(", ".join([*words, "in focus"] if lesson.game.focus else words))
