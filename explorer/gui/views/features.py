"""The entity's features as a list of switches, with a menu for each one-hot group."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QStyledItemDelegate, QTableView

from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.figures.pens import ACTIVATE, CENTRE, RIGHT, draw_mark, pen, shortened, write
from explorer.gui.widgets import Choice, plain_table, tooltip
from explorer.model.features import Group
from explorer.workspace.lesson import Lesson, Selection
from explorer.workspace.row_listing import raw_text

NAME, SWITCH = 0, 1
_NO_CATEGORY = -1


class _Features(QAbstractTableModel):
    """A row per feature. A group takes two rows: its column's name, then its menu."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self.lesson = lesson
        self.rows: list[int | Group | None] = []
        self.marked: Collection[str] = ()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return 2

    def raw(self, feature: int) -> str:
        """The table's value behind a bit, while the bit is the table's."""
        lesson = self.lesson
        table, column = lesson.table, lesson.model.features[feature].column or ""
        if not table or column not in table.raw or table.bits[lesson.row, feature] != lesson.entity[feature]:
            return ""
        return raw_text(table.raw[column][lesson.row]) if lesson.model.features[feature].above is not None else ""

    def short_names(self, room: float) -> list[str]:
        return shortened(self.lesson.model.feature_names, room)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        entry = self.rows[index.row()]
        text = entry.column if isinstance(entry, Group) else ""
        if isinstance(entry, int):
            text = f"{self.lesson.model.feature_names[entry]}\nis {self.lesson.entity[entry]}"
            text += f", from the value {raw}" if (raw := self.raw(entry)) else ""
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _FeatureDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        model, c, area = index.model(), theme.colours, QRectF(option.rect)
        entry, lesson = model.rows[index.row()], model.lesson
        if entry is None:
            return
        names = lesson.model.feature_names
        members = entry.members if isinstance(entry, Group) else (entry,)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.column() == NAME:
            if any(names[i] in model.marked for i in members):
                draw_mark(painter, area.adjusted(2, 1.5, -2, -1.5))
            raw = "" if isinstance(entry, Group) else model.raw(entry)
            room = min(painter.fontMetrics().horizontalAdvance("8" * len(raw)) + 6, area.width() / 3) if raw else 0
            held = bool(lesson.game.focus) and members[0] not in lesson.game.focus
            name = (
                entry.column
                if isinstance(entry, Group)
                else model.short_names(area.width() - room - 3 - 7 * theme.scale)[entry]
            )
            write(painter, area.adjusted(7 * theme.scale, 0, -room - 3, 0), name, c.dim if held else c.text)
            write(painter, QRectF(area.right() - room - 3, area.top(), room, area.height()), raw, c.dim, RIGHT)
        elif isinstance(entry, int):
            _draw_switch(painter, area, bool(lesson.entity[entry]))
        painter.restore()


def _draw_switch(painter: QPainter, area: QRectF, on: bool) -> None:
    c, height = theme.colours, painter.fontMetrics().height() + 2
    track = QRectF(0, 0, 2.1 * height, height)
    track.moveCenter(area.center())
    painter.setPen(pen(c.truth(on), 1.3 * theme.scale))
    painter.setBrush(QColor(c.yes if on else c.paper))
    painter.drawRoundedRect(track, height / 2, height / 2)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(c.paper if on else c.no))
    shift = QPointF(0.55 * height * (1 if on else -1), 0)
    painter.drawEllipse(track.center() + shift, 0.32 * height, 0.32 * height)
    write(painter, track.translated(shift * -0.8), str(int(on)), c.paper if on else c.no, CENTRE)


class FeatureList(QTableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.doc, self.features = document, _Features(document.lesson)
        self.menus: dict[Group, Choice] = {}
        self._built: Any = None
        plain_table(self, "The features. Space flips one.")
        self.setModel(self.features)
        self.setItemDelegate(_FeatureDelegate(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.pressed.connect(self._press)
        self.doubleClicked.connect(self._press)

    def display(self, lesson: Lesson, marked: Collection[str]) -> None:
        self.features.lesson, self.features.marked = lesson, marked
        if self._built != (built := (lesson.model.features, lesson.layout.split_groups, theme.scale)):
            self._built = built
            self._build(lesson)
        for group, menu in self.menus.items():
            ones = [i for i in group.members if lesson.entity[i]]
            menu.setPlaceholderText("several: impossible" if ones else "none: impossible")
            if len(ones) > 1:
                menu.display(None)
            else:
                menu.display(ones[0] if ones else _NO_CATEGORY)
        self.viewport().update()

    def _build(self, lesson: Lesson) -> None:
        groups = () if lesson.layout.split_groups else lesson.model.groups
        group_of = {i: group for group in groups for i in group.members}
        rows: list[int | Group | None] = []
        for i in range(lesson.model.n_features):
            if i not in group_of:
                rows.append(i)
            elif i == group_of[i].members[0]:
                rows += [group_of[i], None]
        self.features.beginResetModel()
        self.features.rows = rows
        self.features.endResetModel()
        self.clearSpans()
        self.menus = {}
        for group in groups:
            items = [(lesson.model.feature_names[i], i) for i in group.members]
            if group.or_none:
                items.append(("none of these", _NO_CATEGORY))
            self.menus[group] = Choice(group.column, partial(self._set_category, group), items, width=4)
            place = rows.index(group) + 1
            self.setSpan(place, NAME, 1, 2)
            self.setIndexWidget(self.features.index(place, NAME), self.menus[group])
        self._fit()

    def _set_category(self, group: Group, member: int) -> None:
        self.doc.set_features({i: int(i == member) for i in group.members})

    def _fit(self) -> None:
        line = self.fontMetrics().height()
        self.setColumnWidth(SWITCH, round(2.1 * (line + 2) + 10 * theme.scale))
        pitch = np.clip(self.viewport().height() // max(len(self.features.rows), 1), 1.6 * line, 2.2 * line)
        self.verticalHeader().setDefaultSectionSize(int(pitch))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _press(self, index: QModelIndex, flip: bool = False) -> None:
        entry = self.features.rows[index.row()]
        if isinstance(entry, Group):
            self.doc.select(Selection("feature", max(entry.members, key=self.doc.lesson.entity.__getitem__)))
            if flip:
                self.menus[entry].showPopup()
        elif entry is not None and (flip or index.column() == SWITCH):
            self.doc.flip(entry)
        elif entry is not None:
            self.doc.select(Selection("feature", entry))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key())
        if event.key() in ACTIVATE and self.currentIndex().isValid():
            self._press(self.currentIndex(), flip=True)
        elif step:
            rows, place = self.features.rows, self.currentIndex().row() + step
            if 0 <= place < len(rows) and rows[place] is None:  # a group's menu
                place += step
            self.setCurrentIndex(
                self.features.index(place if 0 <= place < len(rows) else max(self.currentIndex().row(), 0), NAME)
            )
            self._press(self.currentIndex())
        else:
            super().keyPressEvent(event)
