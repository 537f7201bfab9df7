"""What pages share: the entity above, one picture in a card, and an inspector beside it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu, QWidget

from explorer.export.catalogue import PICTURES, VIEWS
from explorer.gui import theme
from explorer.gui.cards import GAP, Card, menu_button
from explorer.gui.document import Document
from explorer.gui.views.base import View
from explorer.gui.views.entity import EntityStrip
from explorer.gui.widgets import Part, Stack, boxed, column, row, tool_button
from explorer.workspace.lesson import Place

_INSPECTOR_WIDTH = 360


class PageView(View):
    """All that the window knows of a page."""

    def pictures(self) -> Sequence[str]:
        """What is on show, by its names in the export catalogue. The main picture comes first."""
        return ["window"]

    def place(self, place: Place) -> QWidget | None:
        """The part that a tour points at."""
        return self

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        offer_exports(self.doc, self.pictures, menu)
        menu.popup(event.globalPos())


def offer_exports(document: Document, pictures: Callable[[], Sequence[str]], menu: QMenu) -> None:
    for k, view in enumerate(pictures()):
        title = VIEWS[view].title
        menu.addAction(f"Export: {title}…" if k else "Export this picture…", partial(document.export_wanted.emit, view))
        if view in PICTURES:
            menu.addAction(f"Copy: {title}" if k else "Copy this picture", partial(document.copy_wanted.emit, view))
        menu.addSeparator()


class Inspector(Card):
    """The details of what is selected. Closing it clears the selection."""

    def __init__(self, document: Document) -> None:
        self.doc, self.stack = document, Stack()
        self.dismiss = tool_button("✕", lambda: document.select(None), "Close the details (Esc)", look="quiet")
        super().__init__("", self.stack, self.dismiss)
        self.hide()

    def display(self, title: str, details: QWidget | None, width: int = _INSPECTOR_WIDTH) -> None:
        """None closes it. So does a tour's question that brings its own working."""
        step = self.doc.current_step
        if step and step.ask != "nothing" and step.working and self.doc.is_guided:
            details = None
        if details is not None:
            self.title.setText(title)
            self.stack.display(details)
            room = self.window().width() * (2 if step is None else 1.6) / 5  # a tour's column takes some
            self.setFixedWidth(round(min(width * theme.scale, room)))
        self.setVisible(details is not None)


class PageFrame(PageView):
    """A subclass's `refresh` calls this one's, and then `canvas.display` and `inspector.display`."""

    def __init__(self, document: Document, title: str, *tools: Part, entity: bool = True) -> None:
        """`tools` stand in the card's top line. Without `entity`, there is no strip."""
        super().__init__(document)
        self.strip, self.canvas, self.inspector = EntityStrip(document), Stack(), Inspector(document)
        self.export = menu_button(
            "Export", "Save or copy this picture", partial(offer_exports, document, self.pictures)
        )
        self._tools = boxed(row(*tools))
        self.card = Card(title, self.canvas, self._tools, self.export)
        body = row(self.card, self.inspector, grow=self.card, spacing=GAP)
        self.setLayout(column(self.strip, body, grow=body, spacing=GAP))
        self._has_strip = entity
        self.strip.setVisible(entity)

    def refresh(self) -> None:
        self.export.setVisible(not self.doc.lesson.layout.presenting)
        self._tools.setVisible(not self.doc.is_slide)
        # On a slide, a derivation takes the strip's room, unless the step points at the entity.
        step = self.doc.current_step
        needs_room = self.doc.is_slide and step and step.scene.open_derivation and step.look_at != "entity"
        self.strip.setVisible(self._has_strip and not needs_room)

    def place(self, place: Place) -> QWidget | None:
        return self.strip if place == "entity" else self.card
