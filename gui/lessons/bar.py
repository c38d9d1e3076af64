from PySide6.QtWidgets import QWidget

from gui.context import Context


class LessonBar(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.hide()
