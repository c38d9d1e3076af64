"""The data panel, the plots and the model panel around one document."""

from PySide6.QtWidgets import QSplitter, QTabWidget

from engine.models.naming import model_names
from gui.analyses import Analyses
from gui.data_panel import DataPanel
from gui.document import Document
from gui.exporting import Exporter
from gui.files import Files
from gui.focus import Focus
from gui.model_panel.panel import ModelPanel
from gui.plots.explore import Explore
from gui.status import StatusBar


class Workspace(QSplitter):
    def __init__(self, status: StatusBar) -> None:
        super().__init__()
        self.status = status
        self.document = Document(self)
        self.analyses = Analyses(self.document)
        self.focus = Focus(self.analyses)
        self.files = Files(self.document, self)
        self.data_panel = DataPanel(self.document)
        self.explore = Explore(self.focus)
        self.model_panel = ModelPanel(self.document, self.analyses, self.focus)
        self.exporter = Exporter(self.explore, status)
        self.tabs = QTabWidget(documentMode=True, tabBarAutoHide=True)
        self.tabs.addTab(self.explore, "Explore")
        for position, widget in enumerate((self.data_panel, self.tabs, self.model_panel)):
            self.addWidget(widget)
            self.setStretchFactor(position, int(widget is self.tabs))
        self.setSizes([280, 816, 270])
        self.setChildrenCollapsible(False)
        self.files.correctable.connect(status.import_button.setVisible)
        status.import_button.clicked.connect(self.files.correct_refused)
        status.cancel_button.clicked.connect(self.cancel)
        self.document.loading.busy_changed.connect(self._show_status)
        self.document.loading.progressed.connect(self._show_loading)
        self.document.data_changed.connect(self._show_folds)
        self.analyses.changed.connect(self._show_status)

    def cancel(self) -> None:
        self.document.cancel()
        self.analyses.cancel()

    def _show_loading(self, fraction: float | None = None) -> None:
        self.status.work("Reading the data…", fraction)

    def _show_status(self) -> None:
        running = self.analyses.running
        if self.document.loading.busy:
            self._show_loading()
        elif running:
            names = model_names([run.spec for run in self.analyses.runs.values()])
            text = f"Fitting {', '.join(names[run.spec.id] for run in running)}"
            if len(running) == 1 and (progress := running[0].progress) is not None:
                text += f", {progress.stage} {progress.done} of {progress.total}"
            self.status.work(text, sum(run.progress.fraction for run in running if run.progress) / len(running))
        else:
            self.status.rest()

    def _show_folds(self) -> None:
        setup = self.document.loaded and self.document.loaded.setup
        self.status.say(f"Validation: {setup.plan.description}" if setup else "")
