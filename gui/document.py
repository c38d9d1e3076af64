"""The open Study, its data and its undo history. Panels ask for edits and listen for changes."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.data.dataset import Dataset
from engine.data.source import Source
from engine.data.spec import DataSpec
from engine.figures.figure import Figure
from engine.outcome import Findings
from engine.study import Study
from engine.validation.loading import Loaded, load
from engine.workers import Lane


class Document(QObject):
    """An edit takes effect only once its data has loaded. If it is refused, everything stays as it was."""

    data_changed = Signal()  # the source, the dataset or the data half of the study
    changed = Signal()  # anything
    refused = Signal(str)  # an edit of the data
    file_refused = Signal(object)  # the DataFile that could not be opened, just after `refused`
    settings_refused = Signal(str)  # an edit of the preprocessing or validation

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.loaded: Loaded | None = None
        self.findings: Findings = {}
        self.figures: dict[str, Figure] = {}  # by their keys in `Study.pins`; unpinned ones stay, for undo
        self._history: list[Study] = []
        self._position = -1
        self._pending: tuple[Study, int | None] | None = None  # and its place in the history, for undo and redo
        self._before: tuple[Study, Loaded] | None = None  # so that one step back finds its results again
        self._opening: Study | None = None
        self.loading = Lane(self)
        self.loading.finished.connect(self._accept_loaded)
        self.loading.failed.connect(self._refuse)

    @property
    def study(self) -> Study | None:
        return self._history[self._position] if self._history else None

    @property
    def latest(self) -> Study | None:
        """The study with the edit that is still loading, which further edits build on."""
        return self._pending[0] if self._pending else self.study

    @property
    def source(self) -> Source | None:
        return self.loaded.source if self.loaded else None

    @property
    def dataset(self) -> Dataset | None:
        return self.loaded.dataset if self.loaded else None

    @property
    def can_undo(self) -> bool:
        return self._position > 0

    @property
    def can_redo(self) -> bool:
        return self._position < len(self._history) - 1

    def edit_data(self, spec: DataSpec) -> None:
        """Another file starts a fresh analysis, which undo can leave again."""
        latest = self.latest
        same_file = latest is not None and latest.data.file.path == spec.file.path
        self.edit(replace(latest, data=spec) if latest is not None and same_file else Study(spec))

    def open(self, study: Study) -> None:
        """Start on a study, reading its files afresh."""
        self._pending, self._opening = (study, None), study
        self.loading.start(partial(load, study, None, None))

    def change(self, **parts: Any) -> None:
        """Replace parts of the study, such as `panes` or `linking`."""
        if self.latest is not None:
            self.edit(replace(self.latest, **parts))

    def edit(self, study: Study) -> None:
        self._go_to(study, None)

    def undo(self) -> None:
        self._step(-1)

    def redo(self) -> None:
        self._step(+1)

    def cancel(self) -> None:
        """Drop the edit that is loading."""
        if self._pending is not None:
            self._pending = None
            self.loading.cancel()
            self.data_changed.emit()
            self.changed.emit()

    def _step(self, step: int) -> None:
        start = self._pending[1] if self._pending and self._pending[1] is not None else self._position
        if 0 <= start + step < len(self._history):
            self._go_to(self._history[start + step], start + step)

    def _go_to(self, study: Study, position: int | None) -> None:
        current, loaded = self.study, self.loaded
        self._pending = study, position
        if current is not None and loaded is not None and study.same_folds_as(current):
            self.loading.cancel()
            self._accept_loaded((study, loaded))
        elif self._before is not None and position is not None and study.same_folds_as(self._before[0]):
            self.loading.cancel()
            self._accept_loaded((study, self._before[1]))
        else:
            self.loading.start(partial(load, study, current, loaded))

    def _accept_loaded(self, outcome: tuple[Study, Loaded]) -> None:
        assert self._pending is not None
        (study, loaded), position = outcome, self._pending[1]
        previous, previously_loaded = self.study, self.loaded
        if self._pending[0] is self._opening and position is None:
            self.findings, self._opening = {}, None  # the files may have changed since these were found
        self._pending = None
        if previous is not None and previously_loaded is not None and loaded is not previously_loaded:
            self._before = previous, previously_loaded
        if position is not None:
            self._position = position
        elif study != previous:
            self._history[self._position + 1 :] = [study]
            self._position += 1
        self.loaded = loaded
        if loaded is not previously_loaded:
            self.data_changed.emit()
        self.changed.emit()

    def _refuse(self, message: str) -> None:
        assert self._pending is not None
        study, self._pending = self._pending[0], None
        settings_only = study is not self._opening and self.study is not None and study.data == self.study.data
        (self.settings_refused if settings_only else self.refused).emit(message)
        if study is self._opening:
            self.file_refused.emit(study.data.file)
