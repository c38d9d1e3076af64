"""Bringing data into the document."""

import hashlib
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from engine.data.import_trial import has_choices
from engine.data.readers import FILE_PATTERNS
from engine.data.spec import DataFile, DataSpec
from engine.errors import Refusal
from engine.export.atomic import replacing
from engine.study import Study
from gui.data_panel import correct_import
from gui.document import Document


def last_folder() -> str:
    return str(QSettings().value("folder", Path.home()))


def remember_folder(path: str) -> None:
    QSettings().setValue("folder", str(Path(path).absolute().parent))


def own_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


class Files(QObject):
    correctable = Signal(bool)  # whether the last file was refused, and other import choices might open it

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._parent = document, parent
        self._refused: DataFile | None = None
        document.file_refused.connect(self._note_refusal)
        document.changed.connect(lambda: self._note_refusal(None))

    def choose(self) -> None:
        kinds = f"Data files ({' '.join(FILE_PATTERNS)});;All files (*)"
        path, _ = QFileDialog.getOpenFileName(self._parent, "Open", last_folder(), kinds)
        if path:
            self.open_path(path)

    def open_path(self, path: str) -> None:
        remember_folder(path)
        self.open_data(DataSpec(DataFile(str(Path(path).absolute()))))

    def paste(self) -> None:
        """A pasted table is kept as a file, so that its import can be corrected and a study can refer to it."""
        clipboard = QApplication.clipboard().mimeData()
        if files := [url.toLocalFile() for url in clipboard.urls() if url.isLocalFile()]:
            self.open_path(files[0])
            return
        content = clipboard.text().encode("utf-8-sig", errors="replace")
        path = own_folder() / "pasted" / hashlib.sha256(content).hexdigest()[:16] / "Pasted table.txt"
        try:
            if "\n" not in clipboard.text().strip().replace("\r", "\n"):
                raise Refusal("The clipboard holds no table. Copy at least two rows of cells, and paste again.")
            with replacing(path) as file:
                file.write(content)
        except Refusal as refusal:
            self._document.refused.emit(str(refusal))
        else:
            self.open_data(DataSpec(DataFile(str(path))))

    def open_data(self, spec: DataSpec) -> None:
        self._document.open(Study(spec))

    def correct_refused(self) -> None:
        if self._refused is not None:
            correct_import(self._document, self._refused, self._parent.window())

    def _note_refusal(self, file: DataFile | None) -> None:
        self._refused = file if file is not None and has_choices(file) else None
        self.correctable.emit(self._refused is not None)
