"""What holds over many entities: their scores, each feature's influence, how many flips are needed, and counts."""

from PySide6.QtCore import QSignalBlocker, QUrl
from PySide6.QtWidgets import QLineEdit, QSpinBox

from explorer.export.views import overall, scores, texts
from explorer.formats.formula_text import written
from explorer.gui.document import Document
from explorer.gui.prose import Prose
from explorer.gui.views.base import Cover, FigureView, View
from explorer.gui.widgets import Tick, column, label, row, show_text
from explorer.questions.influence import Influences
from explorer.questions.robustness import Protected
from explorer.teaching import findings
from explorer.workspace.stages import question_pages


class DotsView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The whole data set", scores.data_set)
        self.canvas.chosen.connect(self._choose)

    def _choose(self, target: int | str | None) -> None:
        """A dot's row of the table, or a player's name."""
        if isinstance(target, int):
            self.doc.pick(target)
        else:
            self.doc.select_feature(target)


class InfluenceView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Influence", overall.influence, offer_focus=True)
        self.canvas.chosen.connect(document.select_feature)


class TurningView(View):
    """The decisions that turn on the selected player alone."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.prose = Prose("The decisions that turn on one feature")
        self.prose.anchorClicked.connect(self._jump)
        self.cover = Cover(document, self.prose)
        self._shown: tuple[Influences, Protected] | None = None
        self.setLayout(column(self.prose))

    def refresh(self) -> None:
        results, player = self.doc.results, texts.subject_player(self.doc.results)
        turning, self._shown = results.ask(question_pages.protected.of(player)), None
        if self.cover.lifted_by(turning):
            self._shown = results.ask(question_pages.influences).result, turning.result
            is_group = len(results.players.members[player]) > 1
            self.prose.display(findings.turning(*self._shown, is_group, texts.labels(results)))

    def _jump(self, link: QUrl) -> None:
        if self._shown is None:
            return
        (found, turning), lesson = self._shown, self.doc.lesson
        entity = turning.example or []
        if link.scheme() == "witness":
            pair, side = map(int, link.path().split("."))
            entity = found.witnesses[turning.name][pair][side]
        self.doc.set_features(dict(zip(lesson.game.focus or range(len(entity)), entity, strict=True)))
        self.doc.change(row=self.doc.lesson.on_row_of_entity().row)


class RobustnessView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Flips needed to change the label", overall.robustness, offer_focus=True)


class CountView(FigureView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The counts", overall.count, offer_focus=True)
        self.where = QLineEdit(clearButtonEnabled=True)
        self.where.setAccessibleName("The condition")
        self.where.textChanged.connect(lambda text: document.inquire(where=text))
        self.near, self.radius = Tick("within"), QSpinBox(value=1)
        self.radius.setAccessibleName("The radius")
        self.near.clicked.connect(self._read_radius)
        self.radius.valueChanged.connect(self._read_radius)
        self.where.setToolTip("A formula, written with ~ & | ^ -> <->")
        before, after = label("Count those with", wrap=False), label("flips of this entity", wrap=False)
        self.parts.insertLayout(0, row(before, self.where, self.near, self.radius, after, grow=self.where, margin=8))

    def _read_radius(self) -> None:
        self.doc.inquire(radius=self.radius.value() if self.near.isChecked() else None)

    def refresh(self) -> None:
        lesson, asked, names = self.doc.lesson, self.doc.lesson.inquiry, self.doc.results.names
        self.where.setPlaceholderText(f"such as {written(names[0])} & ~{written(names[-1])}")
        show_text(self.where, asked.where)
        self.near.setChecked(asked.radius is not None)
        self.radius.setEnabled(asked.radius is not None)
        with QSignalBlocker(self.radius):
            self.radius.setMaximum(lesson.model.n_features)
            if asked.radius is not None:
                self.radius.setValue(min(asked.radius, lesson.model.n_features))
        super().refresh()
