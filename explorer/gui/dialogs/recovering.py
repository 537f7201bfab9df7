"""At the start, offer the unsaved edits that a killed window left behind."""

from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError
from explorer.gui.files import Button, Files
from explorer.gui.recovery import Folder, Origin, Recovery, read_draft
from explorer.gui.widgets import ask
from explorer.runtime.jobs import Job
from explorer.workspace.lesson import Lesson


def offer_recovery(files: Files) -> None:
    if files.recovery:
        _offer(files, files.recovery, files.recovery.left_behind())


def _offer(files: Files, recovery: Recovery, folders: list[Folder]) -> None:
    """One draft after another, for as long as they are discarded. The rest are offered at the next start."""
    if not folders:
        return
    folder, *others = folders

    def discard_if_told(choice: Any) -> None:
        if choice == Button.Discard:
            folder.remove()
            _offer(files, recovery, others)

    def recover(lesson: Lesson, origin: Origin) -> None:
        path = Path(origin.path) if origin.path else None
        if path:
            files.stamps[path] = origin.stamp
        files.doc.open(lesson, path, unsaved=True, chosen=origin.chosen_rows(lesson))
        recovery.adopt(folder)

    def found(draft: tuple[Lesson, Origin]) -> None:
        lesson, origin = draft

        def answered(choice: Any) -> None:
            if choice == Button.Open:
                files.after_saving(lambda: recover(lesson, origin))
            else:
                discard_if_told(choice)

        name = Path(origin.path).name if origin.path else lesson.model.name
        text = f"BNN Explorer ended before the changes to {name} were saved. Open them now?"
        ask(files.window, text, Button.Open | Button.Discard | Button.Cancel, answered)

    def damaged(error: ExplorerError) -> None:
        text = f"Unsaved changes from an earlier run can't be read.\n\n{error}"
        ask(files.window, text, Button.Discard | Button.Cancel, discard_if_told)

    files.read(Job(read_draft, (folder.path,)), "Reading unsaved changes", found, damaged)
