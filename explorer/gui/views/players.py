"""The heart of the first screen: the answer, and the values that give it beside their scores."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QWidget

from explorer.export.views import overview
from explorer.export.views.network import entity_pixels, reference_picture
from explorer.figures.switches import Part
from explorer.figures.table import Link
from explorer.gui import theme
from explorer.gui.cards import GAP, Popover, Segmented
from explorer.gui.document import Document
from explorer.gui.figures.scene_view import SceneView
from explorer.gui.views.base import FigureView, View
from explorer.gui.views.entity import RowPicker, Switches, entity_pad
from explorer.gui.views.game import GameButton, GamePanel
from explorer.gui.views.why import show_why
from explorer.gui.widgets import ShortLabel, boxed, button, column, label, row, tooltip
from explorer.words import elided

_LONGEST_ANSWER = 26
"""Characters."""


class Headline(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.answer, self.gloss, self.picker = label(wrap=False), ShortLabel(), RowPicker(document)
        self.setLayout(row(self.answer, self.gloss, self.picker, grow=self.gloss, spacing=GAP))

    def refresh(self) -> None:
        self.once(self._show, overview.answer(self.doc.results))
        self.gloss.setToolTip(tooltip(self.doc.whole.model.description))

    def _show(self, said: overview.Answer) -> None:
        palette, style = QPalette(), theme.style()
        palette.setColor(QPalette.ColorRole.WindowText, QColor(theme.colours.truth(said.is_explained)))
        self.answer.setPalette(palette)
        self.answer.setFont(theme.font(style.headline / style.size, bold=True))
        self.answer.setText(elided(said.headline, _LONGEST_ANSWER))
        self.gloss.setText(said.gloss)


class PlayersTable(FigureView):
    def __init__(self, document: Document) -> None:
        self.switches = Switches(document, "The values and their scores")
        super().__init__(document, self.switches, overview.players_table)
        self.game: Popover | None = None
        self.canvas.chosen.connect(lambda target: None if target else document.select(None))
        self.canvas.activated.connect(self._follow_link)

    def _follow_link(self, target: Part | Link) -> None:
        match target.kind:
            case "game":
                self.game = self.game or Popover(self, GamePanel(self.doc))
                beside_the_scores = QPoint(round(0.74 * self.width()) - self.game.sizeHint().width(), 0)
                self.game.open_at(self.mapToGlobal(beside_the_scores))  # whose changes should be seen
            case "focus":
                self.doc.focus_wanted.emit()
            case "whole game":
                self.doc.play(focus=())
            case "why":
                show_why(self.doc)
            case "score":
                show_why(self.doc, "coalitions")


class PictureAndScores(View):
    """For a model of pictures: a pad to draw on, and the heat map beside it."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.pad, self.heat = (
            entity_pad(document),
            FigureView(document, "The pixels' scores", overview.heat, offer_focus=True),
        )
        self.heat.canvas.chosen.connect(document.select_feature)
        self.tool = Segmented("The tool", self.pad.take, [("Brush", 1), ("Eraser", 0)])
        self.tool.display(1)
        self.clear = button("Clear", self._clear, "Start from an empty picture")
        self.reset = button("Reset", lambda: document.pick(document.whole.row), "Back to the table's picture")
        self.why = button("Show me why ▸", lambda: show_why(document), look="link")
        self.titles = ShortLabel("Draw here, and everything follows"), ShortLabel()
        self.reference, caption = SceneView("The reference"), ShortLabel("The reference")
        self.reference.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._beside = boxed(column(caption, self.reference, spacing=0))
        for title in (*self.titles, caption):
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._under_pad = QWidget()
        left = column(self.titles[0], self.pad, self._under_pad, grow=self.pad, spacing=0)
        self.pictures = row(left, column(self.titles[1], self.heat, grow=self.heat, spacing=0), spacing=0)
        self.pictures.setStretch(0, 1)
        self.pictures.setStretch(1, 1)
        tools = column(
            self.tool,
            self.clear,
            self.reset,
            None,
            self._beside,
            GameButton(document),
            self.why,
            margin=(10, 2),
            spacing=8,
        )
        self.setLayout(row(tools, self.pictures, grow=self.pictures))

    def _clear(self) -> None:
        self.doc.paint(dict.fromkeys(range(self.doc.whole.model.n_features), 0))

    def refresh(self) -> None:
        if not self.doc.lesson.grid:  # Qt shows the parts of a page before the page can choose among them
            return
        self.pad.show_pixels(entity_pixels(self.doc.results))
        self.titles[1].setText(overview.heat_title(self.doc.results))
        self._under_pad.setFixedHeight(
            round(1.5 * theme.style().line)
        )  # as the heat map's scale, so that both are one size
        self._beside.setVisible((reference := reference_picture(self.doc.results)) is not None)
        if reference:
            self.reference.setFixedHeight(round(96 * theme.scale))
            self.reference.display(reference)
        self.reset.setVisible(self.doc.whole.table is not None)
