"""One step of a derivation: its sentence, its diagrams, and beneath them its text and its curve."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPalette, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from explorer.figures import curve as curves
from explorer.figures.diagram import diagram
from explorer.figures.layout import Drawing
from explorer.figures.map.picture import Notes, map_figure
from explorer.figures.map.places import SddMap
from explorer.figures.scene import Figure
from explorer.gui import theme
from explorer.gui.figures.picture import Picture
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.widgets import label
from explorer.teaching import markup
from explorer.teaching.derivations.step import Curve, Drawn, Mapped, Step, Text

_CAPTION_SIZES = (1.3, 1.15, 1.0)
_TEXT_SIZES: Sequence[float] = (1.65, 1.5, 1.3, 1.15, 1.0)
_SIZES_IF_UNWRAPPED = (2.6, 2.3, 2.0)
"""For a text that has the board to itself."""
_LEAST_SHRINK = 0.7
_TEXT_LINES, _CURVE_LINES, _MOST_FOR_FOOT = 6.5, 8, 0.36
"""Under a diagram, text and curve get so many lines, or more for a long text, up to that share of the height."""


def _style() -> str:
    gap = round(9 * theme.scale)
    own = f"td, th {{padding: 1px {gap}px}} p.title {{margin-top: {gap}px; margin-bottom: 2px; font-size: small}}"
    return f"{theme.colours.css()} {own}"


class _Text(QTextBrowser):
    """HTML in the largest of some sizes that fits."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName(name)
        self.document().setDocumentMargin(8)
        self.html = ""
        self._extents: dict[tuple[float, float], QSizeF] = {}

    def display(self, html: str) -> None:
        self.html, self._extents = html, {}
        self.document().setDefaultStyleSheet(_style())
        self.setHtml(html)

    def extent(self, width: float, size: float) -> QSizeF:
        if (width, size) not in self._extents:
            trial = QTextDocument(documentMargin=8, defaultStyleSheet=self.document().defaultStyleSheet())
            trial.setDefaultFont(theme.font(size))
            trial.setHtml(self.html)
            trial.setTextWidth(width)
            self._extents[width, size] = trial.size()
        return self._extents[width, size]

    def fits_unwrapped(self, width: float, size: float) -> bool:
        return self.extent(-1, size).width() <= width

    def place(self, area: QRectF, sizes: Sequence[float]) -> None:
        def fits(size: float) -> bool:
            extent = self.extent(area.width(), size)
            return extent.height() <= area.height() - 1 and extent.width() <= area.width()

        size = sizes[-1]
        if fits(size):
            size = next(filter(fits, sizes))
        else:  # it may scroll down, but a table is never cut off at the side
            room = area.width() - self.verticalScrollBar().sizeHint().width()
            widest = self.extent(area.width(), size).width()
            if widest > area.width():
                size *= max(0.97 * room / widest, _LEAST_SHRINK)
        self.setGeometry(area.toRect())
        if self.document().defaultFont() != theme.font(size):
            self.document().setDefaultFont(theme.font(size))


class Board(QWidget):
    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.caption, self.text = _Text("What this step does"), _Text("The step's text")
        self.canvases = [SceneView("The step's first diagram"), SceneView("Its second")]
        self.titles = [label(dim=True, wrap=False) for _ in self.canvases]
        self.map, self.curve = SceneView("The map of the SDD"), SceneView("The size at each step")
        self._rule = QWidget(autoFillBackground=True)
        self._rule.setBackgroundRole(QPalette.ColorRole.Window)
        for part in (self.caption, self.text, *self.canvases, self.map, self.curve, *self.titles, self._rule):
            part.setParent(self)
            part.hide()
        self.caption.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for title in self.titles:
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.step: Step | None = None
        self._figures: list[SceneView] = []

    def display(self, step: Step, drawings: Sequence[Drawing], places: SddMap | None) -> None:
        """`drawings` are the layouts of the step's diagrams, and `places` is its map if it has one."""
        self.step = step
        self.caption.display(step.caption)
        self.text.display(markup.paragraphs(*(_titled(panel) for panel in step.panels if isinstance(panel, Text))))
        drawn = [panel for panel in step.panels if isinstance(panel, Drawn)]
        self._figures = list(self.canvases[: len(drawn)])
        for canvas, panel, drawing in zip(self.canvases, drawn, drawings, strict=False):
            canvas.display(diagram(drawing, panel.styles))
        if places is not None:
            self._figures.append(self.map)
            self.map.display(Figure(map_figure, places, Notes(), False))
        titles = [panel.title for panel in step.panels if isinstance(panel, Drawn | Mapped)]
        for title, text in zip(self.titles, [*titles, "", ""], strict=False):
            title.setText(text)
            title.setVisible(bool(text))
        for figure in (*self.canvases, self.map):
            figure.setVisible(figure in self._figures)
        curve = next((panel for panel in step.panels if isinstance(panel, Curve)), None)
        if curve:
            self.curve.display(Figure(curves.curve, curve.title, curve.values, curve.reached, curve.x_label))
        self.curve.setVisible(curve is not None)
        self.text.setVisible(bool(self.text.html))
        self.caption.show()
        self._rule.show()
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.step:
            self._arrange()

    def _arrange(self) -> None:
        """The sentence keeps its room from step to step, so that the pictures below it stay where they are."""
        width, line = self.width(), self.fontMetrics().height()
        lines = 3 if width < 70 * line else 2.3
        top = max(lines * _CAPTION_SIZES[1] * line + 22, self.caption.extent(width, _CAPTION_SIZES[-1]).height() + 1)
        top = min(top, self.height() / 2)
        self.caption.place(QRectF(0, 0, width, top), _CAPTION_SIZES)
        self._rule.setGeometry(0, round(top), width, 3)
        rest = QRectF(0, top + 3, width, self.height() - top - 3)

        has_text, has_curve = not self.text.isHidden(), not self.curve.isHidden()
        text_width = width * 0.55 if has_curve else width
        if not self._figures:
            larger = [size for size in _SIZES_IF_UNWRAPPED if self.text.fits_unwrapped(0.95 * text_width, size)]
            foot, sizes = rest.height(), [*larger, *_TEXT_SIZES]
        else:
            foot, sizes = 0, [*_TEXT_SIZES[-3:]]
            if has_text or has_curve:
                needed = self.text.extent(text_width, sizes[-1]).height() + 2
                most = _MOST_FOR_FOOT * rest.height()
                if self._figures == self.canvases[:1]:  # a low diagram leaves more
                    most = max(most, rest.height() - 1.2 * theme.scale * _extent(self.canvases[0]).height())
                foot = min(max((_CURVE_LINES if has_curve else _TEXT_LINES) * line, needed), most)
                if not has_curve and most > rest.height() / 2:
                    foot = max(foot, rest.height() / 2)
        area = QRectF(0, rest.bottom() - foot, text_width if has_text else 0, foot)
        if has_text:
            self.text.place(area, sizes)
        self.curve.setGeometry(QRectF(area.right(), area.top(), width - area.right(), min(foot, 16 * line)).toRect())
        self._arrange_figures(rest.adjusted(0, 0, 0, -foot), line)

    def _arrange_figures(self, area: QRectF, line: float) -> None:
        """Two diagrams get one zoom, side by side or one above the other: whichever lets them be larger."""
        heading = line + 4 if any(title.text() for title in self.titles) else 0
        canvases = [figure for figure in self._figures if figure is not self.map]
        boxes, zoom = [area], None
        if len(canvases) == 2:
            a, b = (_extent(canvas) for canvas in canvases)
            across = min(
                area.width() / (a.width() + b.width()), (area.height() - heading) / max(a.height(), b.height())
            )
            down = min(
                area.width() / max(a.width(), b.width()), (area.height() - 2 * heading) / (a.height() + b.height())
            )
            zoom = max(across, down)
            if 1.15 * across >= down or across >= 1.2 * theme.scale:
                zoom = across
                cut = _half_if_possible(area.width(), zoom * a.width(), zoom * b.width())
                boxes = [area.adjusted(0, 0, cut - area.width(), 0), area.adjusted(cut, 0, 0, 0)]
            else:
                cut = _half_if_possible(area.height(), zoom * a.height() + heading, zoom * b.height() + heading)
                boxes = [area.adjusted(0, 0, 0, cut - area.height()), area.adjusted(0, cut, 0, 0)]
        for figure, title, box in zip(self._figures, self.titles, boxes, strict=False):
            title.setGeometry(QRectF(box.left() + 8, box.top() + 4, box.width() - 8, line).toRect())
            figure.setGeometry(box.adjusted(0, heading, 0, 0).toRect())

    def picture(self) -> Picture:
        """All of the step at its natural size, one part below the other."""
        assert self.step
        parts = [Picture.of_html(self.step.caption)]
        for figure, title in zip(self._figures, self.titles, strict=False):
            if title.text():
                parts.append(Picture.of_html(markup.span("dim", escape(title.text()))))
            assert figure.figure
            parts.append(Picture.of_scene(figure.figure(None, theme.style())))
        if self.text.html:
            parts.append(Picture.of_html(self.text.html))
        if self.curve.figure and not self.curve.isHidden():
            parts.append(Picture.of_scene(self.curve.figure(None, theme.style())))

        def draw(painter: QPainter) -> None:
            for part in parts:
                painter.save()
                part.draw(painter)
                painter.restore()
                painter.translate(0, part.height)

        return Picture(max(part.width for part in parts), sum(part.height for part in parts), draw)


def _extent(canvas: SceneView) -> QSizeF:
    assert canvas.figure
    whole = canvas.figure(None, theme.style())
    return QSizeF(whole.width, whole.height)


def _titled(panel: Text) -> str:
    title = f'<p class="title">{markup.span("dim", escape(panel.title))}</p>' if panel.title else ""
    return title + markup.paragraphs(panel.html)


def _half_if_possible(whole: float, first: float, second: float) -> float:
    """Where to cut a length in two, so that each part has what it needs."""
    return min(max(whole / 2, first), whole - second)
