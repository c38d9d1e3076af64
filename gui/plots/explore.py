"""Four panes on the selected model."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QGridLayout, QStackedWidget, QWidget

from engine.figures.catalogue import default_plots, suitable_plots
from gui.analyses import Run
from gui.focus import Focus
from gui.plots.pane import Pane
from gui.widgets import Label

PANES = 4


class Explore(QStackedWidget):
    export_requested = Signal()

    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self.panes = [Pane(focus) for _ in range(PANES)]
        self.active = self.panes[0]  # the one that the menus act on
        # What the user put in each pane, latest first. A pane shows the first that suits the selected model.
        self.wishes: list[list[str]] = [[] for _ in self.panes]
        self.message = Label(tone="quiet", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(60)
        self._page = QWidget()
        self._grid = QGridLayout(self._page)
        self._grid.setContentsMargins(0, 6, 0, 0)
        self._grid.setSpacing(6)
        for position, pane in enumerate(self.panes):
            self._grid.addWidget(pane, *divmod(position, 2))
            pane.plot_chosen.connect(partial(self.choose_plot, position))
            pane.export_button.clicked.connect(partial(self._export, pane))
            pane.enlarge_button.clicked.connect(partial(self._enlarge, pane))
        self.addWidget(self.message)
        self.addWidget(self._page)
        self._enlarge(self.active)
        focus.changed.connect(self._refresh)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_keyboard)
        self._refresh()

    def choose_plot(self, position: int, name: str) -> None:
        self.wishes[position] = list(dict.fromkeys([name, *self.wishes[position]]))
        self._refresh()

    def toggle_enlarged(self) -> None:
        self.active.enlarge_button.click()

    def reset_zoom(self) -> None:
        for pane in self.panes:
            pane.canvas.area.reset_zoom()

    def _export(self, pane: Pane, *_: object) -> None:
        self.active = pane
        self.export_requested.emit()

    def _enlarge(self, chosen: Pane, *_: object) -> None:
        self.active, alone = chosen, chosen.enlarge_button.isChecked()
        for pane in self.panes:
            pane.setVisible(pane is chosen or not alone)
        row, column = divmod(self.panes.index(chosen), 2)
        for index in (0, 1):
            self._grid.setRowStretch(index, int(index == row or not alone))
            self._grid.setColumnStretch(index, int(index == column or not alone))

    def _follow_keyboard(self, _: QWidget | None, widget: QWidget | None) -> None:
        self.active = next((pane for pane in self.panes if widget and pane.isAncestorOf(widget)), self.active)

    def _refresh(self) -> None:
        run, view = self._focus.run, self._focus.view
        # While a fit starts, the panes stay where they are, so that a quick one does not make the page flash.
        if view is None and not (run is not None and run.lane.busy and self.currentWidget() is self._page):
            self.message.setText(_why_empty(run))
            self.setCurrentWidget(self.message)
        if view is None:
            for pane in self.panes:
                pane.say("Fitting…")
                pane.chooser.setEnabled(False)
            return
        self.setCurrentWidget(self._page)
        offered = suitable_plots(view)
        names = {plot.name for plot in offered}
        for pane, wishes, default in zip(self.panes, self.wishes, default_plots(view), strict=True):
            pane.show_plot(next((name for name in wishes if name in names), default.name), offered, view, "Fitting…")


def _why_empty(run: Run | None) -> str:
    if run is None:
        return "Pick a target on the left and a model on the right, and the plots appear here."
    if run.problem:
        return run.problem
    if run.waits:
        return "This model has not been fitted. Press its Fit button on the right."
    return "Fitting…"
