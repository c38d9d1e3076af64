"""The question before unsaved work is closed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from gui.widgets import described

if TYPE_CHECKING:
    from gui.workspace import Workspace

Button = QMessageBox.StandardButton


def ask_before_closing(window: QWidget, workspace: "Workspace", close: Callable[[], object]) -> None:
    buttons = Button.Save | Button.Discard | Button.Cancel
    box = QMessageBox(QMessageBox.Icon.Question, "Shrinklab", "Save this study before closing?", buttons, window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDefaultButton(Button.Save)

    def discard() -> None:
        assert workspace.document.work is not None
        workspace.saver.discard(workspace.document.work)
        close()

    def answer(button: int) -> None:
        if button == Button.Save:
            workspace.saver.save(then=close)
        elif button == Button.Discard:
            discard()

    described(box.button(Button.Save), "Save", "Save the study, and close.")
    described(box.button(Button.Discard), "Discard", "Close, and lose the changes since the last save.")
    described(box.button(Button.Cancel), "Cancel", "Keep the window open.")
    box.finished.connect(answer)
    box.open()
