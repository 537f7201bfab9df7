"""What holds over all entities: each feature's influence, how many flips are needed, and counts."""

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QLineEdit, QSpinBox

from explorer.export.views import overall, texts
from explorer.formats.formula_text import written
from explorer.gui.document import Document
from explorer.gui.prose import Prose
from explorer.gui.views.base import Cover, FigureView, ProseView, View
from explorer.gui.widgets import Tick, above, column, label, row
from explorer.questions.diagram import player_order
from explorer.questions.influence import Influences
from explorer.questions.robustness import Protected
from explorer.teaching import findings
from explorer.workspace.stages import question_pages


class InfluenceView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.chart = FigureView(document, "Influence", overall.influence)
        self.chart.canvas.chosen.connect(document.select_feature)
        self.detail = Prose("The decisions that turn on one feature")
        self.detail.anchorClicked.connect(self._jump)
        self.detail_cover = Cover(document, self.detail)
        self._shown: tuple[Influences, Protected] | None = None
        self.setLayout(column(above((self.chart, 74), (self.detail, 26))))

    def refresh(self) -> None:
        results, players = self.doc.results, self.doc.results.players
        (player,) = player_order(players, [results.subject])
        turning, self._shown = results.ask(question_pages.protected.of(player)), None
        if self.detail_cover.lifted_by(turning):
            self._shown = results.ask(question_pages.influences).result, turning.result
            is_group = len(players.members[player]) > 1
            self.detail.display(findings.turning(*self._shown, is_group, texts.labels(results)))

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
        super().__init__(document, "Flips needed to change the label", overall.robustness)


class CountView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The counts", texts.count)
        self.where = QLineEdit(clearButtonEnabled=True)
        self.where.setAccessibleName("The condition")
        self.where.textChanged.connect(lambda text: document.inquire(where=text))
        self.near, self.radius = Tick("within"), QSpinBox(value=1)
        self.radius.setAccessibleName("The radius")
        self.near.clicked.connect(self._read_radius)
        self.radius.valueChanged.connect(self._read_radius)
        self.setLayout(
            column(
                label("Count the entities that meet a condition, exactly. Write it with ~ & | ^ -> <->."),
                row(label("Where", wrap=False), self.where, grow=self.where),
                row(self.near, self.radius, label("flips of this entity", wrap=False), None),
                self.prose,
                grow=self.prose,
                margin=4,
            )
        )

    def _read_radius(self) -> None:
        self.doc.inquire(radius=self.radius.value() if self.near.isChecked() else None)

    def refresh(self) -> None:
        lesson, asked, names = self.doc.lesson, self.doc.lesson.inquiry, self.doc.results.names
        self.where.setPlaceholderText(f"such as {written(names[0])} & ~{written(names[-1])}")
        if self.where.text() != asked.where:
            self.where.setText(asked.where)
        self.near.setChecked(asked.radius is not None)
        self.radius.setEnabled(asked.radius is not None)
        self.radius.blockSignals(True)
        self.radius.setMaximum(lesson.model.n_features)
        if asked.radius is not None:
            self.radius.setValue(min(asked.radius, lesson.model.n_features))
        self.radius.blockSignals(False)
        super().refresh()
