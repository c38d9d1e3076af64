"""The main window. It opens with the first screen alone, and builds the workspace once its imports are done."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from engine.data.examples import EXAMPLES
from engine.workers import Lane
from gui.menus import Menus
from gui.preloading import import_workspace, warm_models
from gui.status import StatusBar
from gui.theme import apply_theme
from gui.welcome import Welcome

if TYPE_CHECKING:
    from gui.workspace import Workspace


class Window(QMainWindow):
    def __init__(self, warm: bool = True) -> None:
        super().__init__()
        self.settings = QSettings()
        self.set_theme(self.theme)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self.setWindowTitle("Shrinklab")
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 1000)))
        self.setAcceptDrops(True)
        self.workspace: Workspace | None = None
        self._waiting: list[Callable[[Workspace], None]] = []
        self.status = StatusBar()
        self.setStatusBar(self.status)
        self.welcome = Welcome()
        self.welcome.open_requested.connect(lambda: self.when_ready(lambda workspace: workspace.files.choose()))
        self.welcome.example_requested.connect(self.open_example)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.menus = Menus(self)
        self._importing, self._warming = Lane(self), Lane(self)
        self._importing.finished.connect(self._build_workspace)
        self._importing.failed.connect(self.welcome.message.say)
        if warm:
            self._importing.finished.connect(lambda: self._warming.start(warm_models))
        QTimer.singleShot(0, self, lambda: self._importing.start(import_workspace))

    @property
    def theme(self) -> str:
        return str(self.settings.value("theme", "system"))

    def set_theme(self, choice: str) -> None:
        self.settings.setValue("theme", choice)
        apply_theme(choice)

    def when_ready(self, action: Callable[["Workspace"], None]) -> None:
        if self.workspace is None:
            self._waiting.append(action)
            self.status.say("Starting…")
        else:
            action(self.workspace)

    def open_path(self, path: str) -> None:
        self.when_ready(lambda workspace: workspace.files.open_path(path))

    def open_example(self, name: str) -> None:
        self.when_ready(lambda workspace: workspace.files.open_data(EXAMPLES[name].spec))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        for lane in self.findChildren(Lane):
            lane.cancel()
        event.accept()

    def _follow_system(self) -> None:
        apply_theme(self.theme)

    def _build_workspace(self) -> None:
        from gui.workspace import Workspace

        self.workspace = workspace = Workspace(self.status)
        self.pages.addWidget(workspace)
        workspace.document.changed.connect(self._show_document)
        workspace.document.refused.connect(self.welcome.message.say)
        workspace.files.correctable.connect(self.welcome.import_button.setVisible)
        self.welcome.import_button.clicked.connect(workspace.files.correct_refused)
        self.status.say("")
        while self._waiting:
            self._waiting.pop(0)(workspace)

    def _show_document(self) -> None:
        assert self.workspace is not None
        if (source := self.workspace.document.source) is not None:
            self.pages.setCurrentWidget(self.workspace)
            self.setWindowTitle(f"{source.name} – Shrinklab")
        self.menus.refresh()
