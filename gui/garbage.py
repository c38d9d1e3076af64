"""Garbage collection on the window's thread alone: one that a worker set off could destroy Qt objects there."""

import gc
import sys

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

MANY_NEW_OBJECTS = 100_000
FULL_EVERY = 20


class GarbageCollector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=1000)
        self._modules = self._rounds = 0
        self.timeout.connect(self._collect)
        gc.disable()
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) != self._modules or gc.get_count()[0] > MANY_NEW_OBJECTS:
            # Imports and compilation leave many lasting objects, and looking through them would stall the window.
            self._modules = len(sys.modules)
            gc.freeze()
        elif QGuiApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self._rounds += 1
            gc.collect(0 if self._rounds % FULL_EVERY else 2)
