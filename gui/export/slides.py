"""The deck, in one click."""

from collections.abc import Callable

from PySide6.QtWidgets import QAbstractButton, QToolButton

from engine.outcome import Outcome
from engine.solvers.stop import Stop
from gui.export.writer import Writer
from gui.widgets import described

TIP = "Write a PowerPoint deck of the pinned plots or, if none is pinned, of the whole analysis (Ctrl+Shift+P)."


class Slides:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def button(self) -> QAbstractButton:
        button = described(QToolButton(), "Slides", TIP)
        button.setText("Slides…")
        button.clicked.connect(self.save)
        return button

    def save(self) -> None:
        writer, document = self._writer, self._writer.context.document
        if document.study is None or not (document.study.pins or writer.context.analyses.runs or document.loading.busy):
            writer.complain("There is nothing to put on slides yet. Pick a target, or pin a plot.")
            return
        if not writer.can_finish() or not (
            path := writer.ask_path("Export slides", writer.stem(), {".pptx": "Slides"})
        ):
            return

        def write(outcome: Outcome) -> None:
            pinned = [document.figures[key] for key in outcome.study.pins]

            def work(stop: Stop, report: Callable[[float], None]) -> str:
                from engine.export.deck import save_deck  # slow to import, like all that the exports need

                save_deck(outcome, pinned, path, stop, report)
                return f"Saved {path}"

            writer.run(f"Writing {path.name}", work, again=self.save)

        writer.when_fitted(write)
