"""The strip on top is the pipeline. It picks the page, and shows each stage's size, time, progress or failure."""

from collections.abc import Callable
from typing import Any, get_args

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from explorer import pipeline
from explorer.errors import Cancelled, LimitError, counted
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.pens import CENTRE, pen, write
from explorer.gui.views.base import View
from explorer.gui.widgets import label, row, sentence, tooltip
from explorer.questions import checks
from explorer.runtime.jobs import Job
from explorer.words import duration
from explorer.workspace import answers
from explorer.workspace.lesson import Page

PAGES: tuple[Page, ...] = get_args(Page)
TITLES = {page: page.upper() if page in ("cnf", "sdd") else page.capitalize() for page in PAGES}


class StageButton(QAbstractButton):
    def __init__(self, title: str) -> None:
        super().__init__(text=title, checkable=True, autoExclusive=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.detail, self.progress = "", 0.0

    def display(self, detail: str, tip: str = "", progress: float = 0.0) -> None:
        if (detail, progress) != (self.detail, self.progress):
            self.detail, self.progress = detail, progress
            self.update()
        self.setToolTip(tooltip(tip))

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(theme.font())
        return QSize(metrics.horizontalAdvance("8,888 clauses · 88 ms") + 10, round(2.85 * metrics.height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(QFontMetrics(theme.font(bold=True)).horizontalAdvance(self.text()) + 16, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        c, area = theme.colours, QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            outline = c.dim if self.underMouse() else c.line
            painter.setPen(pen(c.text if self.hasFocus() else outline, theme.scale))
            painter.setBrush(QColor(c.text if self.isChecked() else c.paper))
            painter.drawRoundedRect(area, 6 * theme.scale, 6 * theme.scale)
            painter.fillRect(
                QRectF(area.left() + 5, area.bottom() - 3, (area.width() - 10) * self.progress, 2),
                QColor(c.yes),
            )
            half = QRectF(area.left() + 3, area.top() + 0.08 * area.height(), area.width() - 6, 0.42 * area.height())
            painter.setFont(theme.font(bold=True))
            write(painter, half, self.text(), c.paper if self.isChecked() else c.text, CENTRE)
            painter.setFont(theme.font(0.9))
            fits = painter.fontMetrics().horizontalAdvance(self.detail) <= half.width()
            detail = self.detail if fits else self.detail.partition(" · ")[0]
            write(
                painter,
                half.translated(0, half.height()),
                detail,
                c.line if self.isChecked() else c.dim,
                CENTRE,
            )


class Strip(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.buttons = {page: StageButton(TITLES[page]) for page in PAGES}
        self.check = label(wrap=False)
        self.check.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        strip = row(spacing=3)
        for page, stage in self.buttons.items():
            stage.toggled.connect(lambda on, page=page: document.arrange(page=page) if on else None)
            if page in ("network", "analysis"):
                strip.addSpacing(10)
            elif page != "overview":
                strip.addWidget(label("▸", dim=True, wrap=False))
            strip.addWidget(stage)
        strip.addWidget(self.check, 1)
        self.setLayout(strip)
        self.buttons["overview"].display("all together")
        self.buttons["analysis"].display("more questions")
        document.progressed.connect(self._show_progress)
        self._jobs: dict[Page, Job[Any]] = {}

    def refresh(self) -> None:
        results, network = self.doc.results, self.doc.model.network
        current = self.buttons[self.doc.lesson.layout.page]
        current.setChecked(True)
        if self.window().focusWidget() in self.buttons.values():
            current.setFocus()
        self._jobs = {"sdd": results.ask(pipeline.sdd)}
        if self.doc.model.classifier.enters_at in ("network", "formula"):
            self._jobs["formula"] = results.ask(pipeline.formula)
        else:
            self.buttons["formula"].display("none")
        self._jobs |= {"cnf": results.ask(pipeline.cnf), "circuit": results.ask(pipeline.circuit)}
        self.buttons["network"].display("-".join(map(str, network.unit_shape)) if network else "none")
        self._show_outcomes()
        self._show_progress()
        self._show_check(results.ask(checks.check))

    def _show_progress(self) -> None:
        for page, job in self._jobs.items():
            if job.working:
                self.buttons[page].display("working…", job.doing, job.progress or 0)

    def _show_outcomes(self) -> None:
        clauses, sdd_size = (self.doc.results.peek(node) for node in (answers.clause_count, answers.sdd_size))
        sizes: dict[Page, Callable[[Any], str]] = {
            "formula": lambda formula: counted(len(formula), "gate"),
            "cnf": lambda _: "? clauses" if clauses is None else counted(clauses, "clause"),
            "sdd": lambda _: "size ?" if sdd_size is None else f"size {sdd_size:,}",
            "circuit": lambda circuit: counted(len(circuit), "gate"),
        }
        for page, job in self._jobs.items():
            if job.done:
                size, seconds = (
                    sizes[page](job.result),
                    self._sdd_seconds() if page == "sdd" else job.seconds,
                )
                if seconds:
                    roughly = duration(float(f"{seconds:.1g}"))
                    self.buttons[page].display(f"{size} · {roughly}", f"{size}, built in {duration(seconds)}")
                else:  # the model is this stage
                    self.buttons[page].display(size)
            elif job.error:
                self.buttons[page].display(_in_a_word(job.error), sentence(job.error))

    def _sdd_seconds(self) -> float:
        """Of the stages that led to the SDD, after the CNF."""
        seconds = self.doc.results.value(pipeline.seconds)
        by_cnf = self.doc.results.value(pipeline.route_taken) == "cnf"
        stages = ("sdd_from_cnf", "sdd") if by_cnf else ("right_linear", "sdd_from_network", "sdd")
        return sum(seconds.get(name, 0) for name in stages)

    def _show_check(self, job: Job[Any]) -> None:
        verdict = job.value
        if not verdict:
            text = "checking…" if job.working else "not checked"
        elif not verdict.holds:
            text = "✗ not equivalent:\nsome labels differ"
        elif verdict.exhaustive:
            text = "✓ equivalent: every stage\ngives the same labels"
        else:
            text = "✓ equivalent on a sample:\nthe same labels throughout"
        self.check.setText(text)
        self.check.setFont(theme.font(0.9))
        self.check.setToolTip(tooltip(str(verdict or job.error or "")))


def _in_a_word(error: Exception) -> str:
    if isinstance(error, LimitError):
        return "too large"
    return "cancelled" if isinstance(error, Cancelled) else "failed"
