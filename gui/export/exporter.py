"""Saving plots, away from the window's thread."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.figures.figure import Figure
from engine.workers import Lane
from gui.context import Context
from gui.files import last_folder, remember_folder
from gui.plots.card import Card, active_card

_KINDS = {"PNG image (*.png)": ".png", "SVG drawing (*.svg)": ".svg", "PDF document (*.pdf)": ".pdf"}


class Exporter(QObject):
    def __init__(self, context: Context, tabs: QWidget) -> None:
        super().__init__(tabs)
        self._tabs, self._status = tabs, context.activities
        context.focus.export_requested.connect(self._export)

    def export_active(self) -> None:
        self._export(active_card(self._tabs))

    def _export(self, card: Card | None) -> None:
        if card is None or (figure := card.figure) is None:
            return
        name, kind = QFileDialog.getSaveFileName(self._tabs, "Export plot", last_folder(), ";;".join(_KINDS))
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
