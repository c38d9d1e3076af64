"""Saving plots, away from the window's thread."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from engine.figures.figure import Figure
from engine.workers import Lane
from gui.files import last_folder, remember_folder
from gui.plots.explore import Explore
from gui.status import StatusBar

_KINDS = {"PNG image (*.png)": ".png", "SVG drawing (*.svg)": ".svg", "PDF document (*.pdf)": ".pdf"}


class Exporter(QObject):
    def __init__(self, explore: Explore, status: StatusBar) -> None:
        super().__init__(explore)
        self._explore, self._status = explore, status
        explore.export_requested.connect(self.export_active)

    def export_active(self) -> None:
        if (figure := self._explore.active.canvas.figure) is None:
            return
        name, kind = QFileDialog.getSaveFileName(self._explore, "Export plot", last_folder(), ";;".join(_KINDS))
        if name:
            remember_folder(name)
            known = Path(name).suffix.lower() in _KINDS.values()
            self._save(figure, Path(name if known else name + _KINDS.get(kind, ".png")))

    def _save(self, figure: Figure, path: Path) -> None:
        def work(stop: object, report: object) -> str:
            from engine.export.images import save_figure  # matplotlib is slow to import

            save_figure(figure, path)
            return f"Saved {path}"

        lane = Lane(self)  # its own, so that a second export does not cancel this one
        lane.finished.connect(self._status.say)
        lane.failed.connect(self._status.say)
        self._status.say(f"Saving {path.name}…")
        lane.start(work)
