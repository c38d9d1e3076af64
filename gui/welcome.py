"""The first screen: open a file, or try an example."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCommandLinkButton, QHBoxLayout, QVBoxLayout, QWidget

from engine.data.examples import EXAMPLES
from gui.widgets import Label, Message, described, plain_action_text


class Welcome(QWidget):
    open_requested = Signal()
    example_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.open_button = link("Open a file…", "A table, a spreadsheet, or MATLAB, HDF5, NumPy, R or SPSS data.")
        self.open_button.clicked.connect(self.open_requested)
        self.message = Message()
        self.import_button = link("Correct the import…", "Choose the sheet, header row, separator or decimal mark.")
        self.import_button.hide()
        self.own = QVBoxLayout()
        self.own.addWidget(Label("Your data", "heading"))
        self.own.addWidget(self.open_button)
        self.own.addWidget(Label("You can also drop a file on this window, or paste a table.", "quiet", wrap=True))
        self.own.addWidget(self.message)
        self.own.addWidget(self.import_button)
        self.own.addStretch()

        examples = QVBoxLayout()
        examples.addWidget(Label("Examples", "heading"))
        self.example_buttons = {name: link(each.title, each.description) for name, each in EXAMPLES.items()}
        for name, button in self.example_buttons.items():
            button.clicked.connect(lambda _=False, name=name: self.example_requested.emit(name))
            examples.addWidget(button)
        examples.addStretch()

        columns = QHBoxLayout()
        columns.setSpacing(40)
        columns.addLayout(self.own, 1)
        columns.addLayout(examples, 1)
        page = QWidget()
        page.setFixedWidth(900)
        layout = QVBoxLayout(page)
        layout.addWidget(Label("Shrinklab", "title"))
        layout.addWidget(Label("Compare regularized models, drag the penalty, and watch every plot follow.", "quiet"))
        layout.addSpacing(24)
        layout.addLayout(columns)
        self.own.setSpacing(6)
        examples.setSpacing(6)
        QVBoxLayout(self).addWidget(page, alignment=Qt.AlignmentFlag.AlignCenter)


def link(title: str, description: str) -> QCommandLinkButton:
    button = QCommandLinkButton(plain_action_text(title), description)
    button.setIcon(QIcon())
    button.setIconSize(QSize(0, 0))
    return described(button, title, description)
