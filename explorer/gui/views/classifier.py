"""What holds over all entities: each feature's influence, how many flips are needed, and counts."""

from itertools import zip_longest

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QLineEdit, QSpinBox

from explorer.errors import counted
from explorer.formats.formula_text import written
from explorer.gui.document import Document
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.shares import Row, Shares
from explorer.gui.views.base import Cover, View
from explorer.gui.views.decision import ProseView
from explorer.gui.views.shap import marked_players
from explorer.gui.widgets import Prose, Tick, above, column, label, row, scrolled
from explorer.questions import words
from explorer.questions.diagram import player_order
from explorer.questions.robustness import Influences, Protected
from explorer.words import amount
from explorer.workspace.stages import question_pages

_DIRECTIONS = {"up": "↑ up", "down": "↓ down", "both": "↕ both", "none": "none"}


class _SharesView(View):
    def __init__(self, document: Document, title: str) -> None:
        super().__init__(document)
        self.figure, self.caption, self._title = Shares(title), label(), title
        self.area = scrolled(self.figure)
        self.cover = Cover(document, self.area)

    def _explain(self, text: str) -> None:
        self.caption.setText(f"{text} {words.IN_FOCUS}" if self.doc.lesson.game.focus else text)

    def picture(self) -> Picture:
        self.cover.require()
        lesson = self.doc.lesson
        parts = [self._title, f"for {lesson.class_name}" if lesson.class_name else ""]
        parts.append("in focus, with the other features held" if lesson.game.focus else "")
        return self.figure.picture(" · ".join(filter(None, parts)))


class InfluenceView(_SharesView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Influence")
        self.figure.chosen.connect(document.select_feature)
        self.detail = Prose("The decisions that turn on one feature")
        self.detail.anchorClicked.connect(self._jump)
        self.detail_cover = Cover(document, self.detail)
        self._shown: tuple[Influences, Protected] | None = None
        body = above((self.area, 74), (self.detail, 26))
        self.setLayout(column(self.caption, body, grow=body, margin=4))

    def refresh(self) -> None:
        results, players = self.doc.results, self.doc.results.players
        self._explain(
            "How often a flip of one feature changes the label, and whether turning it on raises or lowers it. "
            "Click a feature, such as a protected one, for the decisions that turn on it alone."
        )
        job, marked = self.unless_hidden() or results.ask(question_pages.influences), marked_players(self.doc)
        if self.cover.lifted_by(job) and self.differs("bars", job, marked, self.doc.lesson.game.distribution.name):
            found, rows = job.result, []
            for name, direction in found.direction.items():
                tip = f"{name}\n{found.influence[name]:.6f}\n{amount(found.decisions[name])} entities"
                rows.append(Row(name, [found.influence[name]], tip, _DIRECTIONS[direction]))
            self.figure.display(rows, [self.doc.lesson.game.distribution.name], marked)

        (player,) = player_order(players, [results.subject])
        turning, self._shown = self.unless_hidden() or results.ask(question_pages.protected.of(player)), None
        if self.detail_cover.lifted_by(turning):
            self._shown = job.result, turning.result
            self.detail.display(words.turning_html(*self._shown, is_group=len(players.members[player]) > 1))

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


class RobustnessView(_SharesView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Flips needed to change the label")
        self.setLayout(column(self.caption, self.area, grow=self.area, margin=4))

    def refresh(self) -> None:
        lesson, job = self.doc.lesson, self.unless_hidden() or self.doc.results.ask(question_pages.robustness)
        text = "How many flips an entity needs before its label changes."
        if self.doc.results.players.groups:
            text += " A change of category counts once."
        if self.cover.lifted_by(job):
            found, in_table = job.result
            series = [f"all entities · {lesson.game.distribution.name}"]
            if in_table and lesson.table:
                series.append(f"the table · {counted(sum(in_table), 'row')}")
            if not found.complete:
                text += " The search passed its limit: the entities that are left need more flips."
                series[0] += " · not complete"
            elif not found.counts:
                text += " No flips change any label."
            rows = []
            for k, (count, share, n_rows) in enumerate(zip_longest(found.counts, found.shares, in_table)):
                n_rows = n_rows or 0
                tip = "not worked out" if count is None else f"{amount(count)} possible entities"
                shares = [share, n_rows / sum(in_table)] if in_table else [share]
                rows.append(Row(counted(k + 1, "flip"), shares, f"{tip}\n{n_rows:,} rows" if in_table else tip))
            self.figure.display(rows, series)
        self._explain(text)


class CountView(ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The counts")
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

        job = self.unless_hidden() or self.doc.results.ask(question_pages.count)
        if self.cover.lifted_by(job):
            conditions = [f"satisfy {asked.where.strip()}"] if asked.where.strip() else []
            if asked.radius is not None:
                conditions.append(f"lie within {counted(asked.radius, 'flip')} of this one")
            self.prose.display(
                words.count_html(job.result, conditions, lesson.game.distribution.name, bool(lesson.game.focus))
            )
