"""The menus and their keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from explorer.export.data import FORMATS
from explorer.gui import theme
from explorer.gui.cards import Popover
from explorer.gui.dialogs import editing, reading
from explorer.gui.dialogs.tour import TourEditor
from explorer.gui.views.game import GamePanel
from explorer.gui.views.own_formula import start_from_formula
from explorer.gui.widgets import tooltip
from explorer.workspace.lesson import PAGES
from explorer.workspace.tour import TOURS

Key = QKeySequence.StandardKey


def shortcuts(keys: Any) -> list[QKeySequence]:
    """One key or several. A standard key is the platform's own, and on some platforms there is none."""
    found: list[QKeySequence] = []
    for key in keys if isinstance(keys, tuple) else (keys,):
        bindings = QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)]
        found += [binding for binding in bindings if binding not in found]
    return found


class Menus:
    def __init__(self, window: Any) -> None:
        self.window, self.doc = window, window.doc
        self.actions: dict[str, QAction] = {}
        """By their text, without & and …."""
        self._states: list[tuple[Callable[[bool], object], Callable[[], object]]] = []
        bar = window.menuBar()
        for title, fill in (
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&View", self._view),
            ("&Teach", self._teach),
            ("&Help", self._help),
        ):
            fill(bar.addMenu(title))
        window.addActions(list(self.actions.values()))  # so that the keys work while a presentation hides the menus
        self.doc.export_wanted.connect(window.exports.choose_picture)
        self.doc.copy_wanted.connect(window.exports.copy)
        self.doc.changed.connect(self.refresh)
        self.doc.focus_wanted.connect(lambda: editing.FocusDialog(self.doc, window).open())
        self.refresh()

    def refresh(self) -> None:
        for apply, state in self._states:
            apply(bool(state()))

    def _page_by(self, by: int) -> None:
        """A presenter's clicker has only the page keys. They go through steps, then a tour or else the stages."""
        if self.doc.turn_step(by):
            return
        if self.doc.lesson.tour:
            self.window.files.turn_tour(by)
        elif self.doc.lesson.layout.presenting:
            self.doc.turn_page(by)

    def _can_page(self) -> bool:
        lesson = self.doc.lesson
        return bool(lesson.tour or lesson.open_derivation or lesson.layout.presenting)

    def _add(
        self,
        menu: QMenu,
        text: str,
        action: Callable[[], object],
        key: Any = None,
        enabled: Callable[[], object] | None = None,
        checked: Callable[[], object] | None = None,
    ) -> QAction:
        item = self.actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        item.triggered.connect(lambda: action())
        item.setCheckable(checked is not None)
        if key is not None:
            item.setShortcuts(shortcuts(key))
        self._states += [
            (apply, state) for apply, state in ((item.setEnabled, enabled), (item.setChecked, checked)) if state
        ]
        return item

    def _file(self, menu: QMenu) -> None:
        window, files, exports = self.window, self.window.files, self.window.exports
        self._add(menu, "&New network…", lambda: editing.NewNetworkDialog(files, window).open(), Key.New)
        self._add(menu, "Start from a &formula or a truth table…", lambda: start_from_formula(window), "Ctrl+L")
        self._add(menu, "&Open…", files.choose_model, Key.Open)
        self._add(menu, "Open an e&xample…", window.bar.model.open, "Ctrl+Shift+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._states.append((self.recent.setEnabled, lambda: files.recent))
        self._add(menu, "Open a table of &entities…", files.choose_table, "Ctrl+E")
        self._add(menu, "&Compare with another model…", partial(window.changes.choose_file, files))
        self._add(menu, "&Train from a table…", self._train, "Ctrl+T")
        menu.addSeparator()
        self._add(menu, "&Save the lesson", files.save, Key.Save)
        self._add(menu, "Save the lesson &as…", files.save_as, (Key.SaveAs, "Ctrl+Shift+S"))
        self._add(menu, "Save &with the rows…", files.save_with_rows)
        menu.addSeparator()
        self._add(menu, "Export this &picture…", lambda: exports.choose_picture(self._picture()), "Ctrl+Shift+E")
        self._add(menu, "Export the w&hole window…", partial(exports.choose_picture, "window"))
        others = menu.addMenu("Export &data")
        entries: list[tuple[str, str, str | None]] = [
            (FORMATS[suffix], suffix, None) for suffix in (".json", ".cnf", ".sdd", ".nnf")
        ]
        entries += [
            ("A CNF with auxiliary variables", ".cnf", "network"),
            ("This entity's scores as CSV", ".csv", "shap"),
            ("The table's scores as CSV", ".csv", "data"),
        ]
        for title, suffix, source in [*entries, ("The timings as CSV", ".csv", "timing")]:
            self._add(others, f"{title}…", partial(exports.choose, source, suffix, f"{title} (*{suffix})"))
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, (Key.Quit, "Ctrl+Q"))

    def _list_recent(self) -> None:
        self.recent.clear()
        self.recent.setToolTipsVisible(True)
        for path in map(Path, self.window.files.recent):
            item = self.recent.addAction(path.name.replace("&", "&&"))
            item.setToolTip(tooltip(str(path)))
            item.triggered.connect(lambda _=False, path=path: self.window.files.open(path))

    def _edit(self, menu: QMenu) -> None:
        doc, window = self.doc, self.window
        self._add(menu, "&Undo", doc.undo, Key.Undo, lambda: doc.history.undos)
        self._add(menu, "&Redo", doc.redo, Key.Redo, lambda: doc.history.redos)
        self._add(menu, "&Copy this picture", lambda: window.exports.copy(self._picture()), "Ctrl+Shift+C")
        self._add(menu, "Copy the &whole window", partial(window.exports.copy, "window"))
        menu.addSeparator()
        self._add(menu, "Ne&xt entity", lambda: doc.pick(doc.whole.row + 1), "Ctrl+.", lambda: doc.whole.table)
        self._add(menu, "&Previous entity", lambda: doc.pick(doc.whole.row - 1), "Ctrl+,", lambda: doc.whole.table)
        self._add(menu, "R&andom entity", doc.randomise, "Ctrl+R")
        menu.addSeparator()
        self._add(menu, "Re&name the features…", lambda: editing.RenameDialog(window.files, window).open())
        self._add(menu, "How the &scores are defined…", self._choose_game, "Ctrl+G")
        self._add(menu, "&Focus on a few features…", doc.focus_wanted.emit, enabled=lambda: doc.lesson.keeps_features)
        self._add(menu, "Cancel, or clear the selection", self._escape, "Esc")

    def _picture(self) -> str:
        return self.window.page().pictures()[0]

    def _choose_game(self) -> None:
        popover = Popover(self.window, GamePanel(self.doc))
        popover.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        popover.open_under(self.window.bar.buttons["sdd"])

    def _escape(self) -> None:
        if self.doc.results.working or self.doc.file_job:
            self.window.status.cancel_all()
        elif self.doc.lesson.selection:
            self.doc.select(None)
        elif self.window.between.is_open:
            self.window.between.open_or_close()
        else:
            self.doc.arrange(presenting=False)

    def _view(self, menu: QMenu) -> None:
        doc, window = self.doc, self.window

        def switch(text: str, field: str, key: str | None = None) -> None:
            def is_on() -> bool:
                return getattr(doc.lesson.layout, field)

            self._add(menu, text, lambda: doc.arrange(**{field: not is_on()}), key, checked=is_on)

        for number, (page, title) in enumerate(PAGES.items(), start=1):
            self._add(menu, title, partial(doc.arrange, page=page), f"Ctrl+{number}")
        self._add(menu, "Next stage", partial(doc.turn_page, 1), "Ctrl+]")
        self._add(menu, "Previous stage", partial(doc.turn_page, -1), "Ctrl+[")
        menu.addSeparator()
        switch("Split one-hot &groups", "split_groups")
        menu.addSeparator()
        switch("&Presentation", "presenting", "F5")
        self._add(
            menu,
            "&Full screen",
            lambda: window.showNormal() if window.isFullScreen() else window.showFullScreen(),
            (Key.FullScreen, "F11"),
        )
        self._add(menu, "&Larger", partial(window.magnifier.step, 1), ("Ctrl++", "Ctrl+="))
        self._add(menu, "S&maller", partial(window.magnifier.step, -1), "Ctrl+-")
        self._add(menu, "&Usual size", window.magnifier.reset, "Ctrl+0")
        schemes = menu.addMenu("&Colours")
        for scheme in ("system", "light", "dark"):
            self._add(
                schemes,
                f"&{scheme.capitalize()}",
                partial(window.set_scheme, scheme),
                checked=partial(lambda s: window.scheme == s, scheme),
            )
        self._add(menu, "Mo&vement", self._toggle_motion, checked=lambda: theme.motion)

    def _toggle_motion(self) -> None:
        theme.motion = not theme.motion
        if self.window.settings:
            self.window.settings.setValue("motion", "on" if theme.motion else "off")
        self.window.doc.publish()

    def _teach(self, menu: QMenu) -> None:
        doc = self.doc
        for name, title in TOURS.items():
            self._add(menu, title, partial(self.window.files.start_tour, name))
        menu.addSeparator()
        self._add(menu, "&Next step", partial(self._page_by, 1), "PgDown", self._can_page)
        self._add(menu, "&Previous step", partial(self._page_by, -1), "PgUp", self._can_page)
        self._add(menu, "&Record a tour, or edit this one…", self._record, enabled=lambda: not doc.recording)
        menu.addSeparator()
        self._add(menu, "&Make homework…", self._make_homework)
        self._add(menu, "Mar&k homework…", self._mark_homework)
        self._add(menu, "Export a han&dout…", partial(self.window.exports.choose_picture, "handout"))
        self._add(menu, "Export as a &web page…", partial(self.window.exports.choose_picture, "page"))
        self._add(
            menu,
            "&Hide the answers",
            lambda: doc.change(hidden=not doc.lesson.hidden),
            "F4",
            checked=lambda: doc.lesson.hidden,
        )

    def _record(self) -> None:
        editor = TourEditor(self.doc, self.window)
        editor.finished.connect(self.refresh)
        editor.show()
        self.refresh()

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "&Glossary", lambda: reading.Glossary(self.window).show(), (Key.HelpContents, "F1"))
        self._add(menu, "&Keys", partial(reading.show_page, self.window, "keys"))
        self._add(menu, "&About", partial(reading.show_page, self.window, "about"))

    # These dialogs import much that the window's start need not wait for.

    def _train(self) -> None:
        from explorer.gui.dialogs.train import TrainDialog

        TrainDialog(self.window.files).open()

    def _make_homework(self) -> None:
        from explorer.gui.dialogs.homework import make_homework

        make_homework(self.window.files)

    def _mark_homework(self) -> None:
        from explorer.gui.dialogs.marking import mark_homework

        mark_homework(self.window.files)
