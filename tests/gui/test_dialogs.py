"""No dialog or message cuts its words off."""

import pytest
from PySide6.QtWidgets import QLabel, QMessageBox

from explorer.errors import InputError
from explorer.gui.dialogs.editing import FocusDialog, NewNetworkDialog, RenameDialog
from explorer.gui.dialogs.homework import HomeworkDialog
from explorer.gui.widgets import ask
from tests.gui.driver import settle

LONG = "a complaint that takes several lines " * 5


def cut_off(dialog):
    def is_cut(each):
        return (
            each.heightForWidth(each.width()) > each.height()
            if each.wordWrap()
            else each.sizeHint().width() > each.width()
        )

    return [each.text() for each in dialog.findChildren(QLabel) if each.isVisible() and each.text() and is_cut(each)]


@pytest.mark.parametrize(
    "make",
    [
        lambda window: NewNetworkDialog(window.files, window),
        lambda window: RenameDialog(window.files, window),
        lambda window: FocusDialog(window.doc, window),
        lambda window: HomeworkDialog(window.files),
    ],
)
def test_a_form_grows_for_its_complaint(open_window, make):
    dialog = make(window := open_window())
    dialog.open()
    settle(window)
    dialog.complain(InputError(LONG))
    settle(window)
    assert cut_off(dialog) == []
    dialog.reject()


def test_a_message_wraps_and_enter_takes_its_first_verb(open_window):
    window, button, pressed = open_window(), QMessageBox.StandardButton, []
    ask(window, LONG, button.Yes | button.No, pressed.append, {button.No: "Leave them out", button.Yes: "Save them"})
    settle(window)
    box = window.findChild(QMessageBox)
    assert (cut_off(box), box.defaultButton().text()) == ([], "Leave them out")
    box.defaultButton().click()
    assert pressed == [button.No]
