"""The other questions that the circuit answers."""

from html import escape

import numpy as np
from PySide6.QtWidgets import QTabWidget

from explorer.errors import counted
from explorer.gui.document import Document
from explorer.gui.figures.grids import Matrix
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.scores import Beeswarm
from explorer.gui.views.base import Cover, View
from explorer.gui.views.rows import RowsView
from explorer.gui.views.shap import marked_players
from explorer.gui.views.timing import TimingLab
from explorer.gui.widgets import Choice, Prose, button, column, label, row, scrolled
from explorer.teaching import markup, meanings, scores
from explorer.workspace import estimates, questions
from explorer.workspace.lesson import Analysis


class DataView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure, self.caption, self.title = Beeswarm(), label(), ""
        self.figure.chosen.connect(self._choose)
        area = scrolled(self.figure)
        self.setLayout(column(self.caption, area, grow=area, margin=4))
        self.cover = Cover(document, area)

    def refresh(self) -> None:
        lesson, job = self.doc.lesson, self.unless_hidden() or self.doc.results.ask(estimates.table_scores)
        text = "Each dot is an entity's score, round and blue where the feature is 1. Click one to select that entity."
        text += " A group has a colour per category, which a dot's tooltip names." * bool(
            self.doc.results.players.groups
        )
        if self.cover.lifted_by(job) and lesson.table:
            if self.differs("dots", job):
                self.figure.display(
                    job.result.explanation, self.doc.results.players, lesson.table.counts, lesson.table.firsts
                )
            self.title = f"{job.result.explanation.title} · {counted(int(lesson.table.counts.sum()), 'row')}"
            drawn = f"{len(self.figure.rows):,} of " * (len(self.figure.rows) < self.figure.distinct)
            text += f" {self.title}; {drawn}{self.figure.distinct:,} distinct ones are drawn."
            here = np.array_equal(lesson.table.bits[lesson.row], lesson.bits)
            if self.differs("marks", marks := (marked_players(self.doc), lesson.row if here else None), job):
                self.figure.marked, self.figure.row = marks
                self.figure.update()
        self.caption.setText(text)

    def _choose(self, target: int | str | None) -> None:
        if isinstance(target, int):
            self.doc.pick(target)
        elif target:
            self.doc.select_feature(target)

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture(self.title)


class InteractionsView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.figure, self.caption = Matrix(), label()
        self.figure.chosen.connect(document.select_feature)
        self.setLayout(column(self.caption, self.figure, grow=self.figure, margin=4))
        self.cover = Cover(document, self.figure)

    @property
    def title(self) -> str:
        lesson, class_name = self.doc.lesson, self.doc.lesson.class_name
        parts = [
            "Shap interactions",
            lesson.distribution.name,
            "in focus" * bool(lesson.focus),
            class_name and f"for {class_name}",
        ]
        return " · ".join(filter(None, parts))

    def refresh(self) -> None:
        job = self.unless_hidden() or self.doc.results.ask(questions.interactions)
        self.caption.setText(
            "What each pair adds beyond its two parts, split between its two cells. A row sums to "
            f"that player's score. {self.title}."
        )
        if self.cover.lifted_by(job) and self.differs("figure", job, marked := marked_players(self.doc)):
            self.figure.display(self.doc.results.players.names, job.result, marked)

    def picture(self) -> Picture:
        self.cover.require()
        return self.figure.picture(self.title)


class _ProseView(View):
    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document)
        self.prose = Prose(name)
        self.cover = Cover(document, self.prose)

    def picture(self) -> Picture:
        self.cover.require()
        return Picture.of_html(self.prose.html)


class ReasonsView(_ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The reasons")
        self.flips: list[int] = []
        self.apply = button("Apply the flips", lambda: document.flip(*self.flips))
        caption = label("Logical answers from the same circuit, which need no distribution.")
        self.setLayout(column(row(caption, self.apply, grow=caption), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        results, job = self.doc.results, self.unless_hidden() or self.doc.results.ask(questions.reasons)
        self.flips = []
        if self.cover.lifted_by(job):
            found, used = job.result
            self.flips = self.doc.model.indices([results.names[i] for i in found.flips or ()])
            self.prose.display(
                meanings.reasons_html(found, used, results.names, results.entity, results.label, self.doc.marked())
            )
        self.apply.setEnabled(bool(self.flips))


class CoalitionsView(_ProseView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "The coalitions")
        self.player = Choice("The player", document.select_feature, width=14)
        caption = label("One score from its definition, in exact fractions.")
        self.setLayout(column(row(caption, self.player, grow=caption), self.prose, grow=self.prose, margin=4))

    def refresh(self) -> None:
        lesson, players = self.doc.lesson, self.doc.results.players
        subject, names = lesson.model.feature_names[lesson.subject], players.feature_names
        player = next(
            (
                k
                for k, members in enumerate(players.members)
                if subject in (names[i] for i in members if i < len(names))
            ),
            0,
        )
        self.player.offer((name, name) for name in players.names)
        self.player.display(players.names[player])
        job = self.unless_hidden() or self.doc.results.ask(questions.coalitions.of(player))
        if self.cover.lifted_by(job):
            named = markup.span("dim", f"Distribution: {escape(lesson.distribution.name)}")
            self.prose.display(
                scores.coalitions_html(job.result, players.names, player, lesson.index) + markup.paragraphs(named)
            )


class AnalysisView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.timing, self.data, self.rows = TimingLab(document), DataView(document), RowsView(document)
        self.interactions, self.reasons, self.coalitions = (
            InteractionsView(document),
            ReasonsView(document),
            CoalitionsView(document),
        )
        titles: dict[Analysis, str] = {
            "timing": "Timing lab",
            "coalitions": "Coalitions",
            "reasons": "Reasons",
            "interactions": "Interactions",
            "data": "Data set",
            "rows": "Table",
        }
        self.tabs = QTabWidget(documentMode=True)
        for key, title in titles.items():
            self.tabs.addTab(getattr(self, key), title)
        self.tabs.setCurrentWidget(getattr(self, document.lesson.layout.analysis))
        self.tabs.currentChanged.connect(lambda index: document.arrange(analysis=list(titles)[index]))
        self.setLayout(column(self.tabs))

    def refresh(self) -> None:
        self.tabs.setCurrentWidget(getattr(self, self.doc.lesson.layout.analysis))
