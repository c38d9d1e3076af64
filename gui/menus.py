"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.data.examples import EXAMPLES
from gui.export.menu import add_exports
from gui.lessons.menu import add_lessons

if TYPE_CHECKING:
    from gui.window import Window
    from gui.workspace import Workspace

Key = QKeySequence.StandardKey
Condition = Callable[["Workspace"], bool]


def _has_models(workspace: "Workspace") -> bool:
    return workspace.document.dataset is not None


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._conditions: dict[QAction, Condition] = {}
        self.actions: dict[str, QAction] = {}
        bar = window.menuBar()

        file = bar.addMenu("&File")
        self.add(file, "&Open…", lambda w: w.files.choose(), Key.Open)
        file.addSeparator()

        edit = bar.addMenu("&Edit")
        self.add(edit, "&Undo", lambda w: w.document.undo(), Key.Undo, lambda w: w.document.can_undo)
        self.add(edit, "&Redo", lambda w: w.document.redo(), Key.Redo, lambda w: w.document.can_redo)
        edit.addSeparator()
        self.add(edit, "&Paste table", lambda w: w.files.paste(), Key.Paste)
        add_exports(self, file, edit)
        file.addSeparator()
        file.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)
        edit.addSeparator()
        self.add(edit, "&Add model…", lambda w: w.model_panel.add_button.showMenu(), "Ctrl+M", _has_models)
        self.add(edit, "&Duplicate model", lambda w: w.model_panel.duplicate(), "Ctrl+D", _has_models)
        self.add(edit, "&Cancel running work", lambda w: w.activities.cancel(), "Esc")

        view = bar.addMenu("&View")
        self.add(view, "Cursor to &best", lambda w: w.focus.move_cursor(None), "Ctrl+B", _has_models)
        self.add(view, "&Enlarge or restore plot", lambda w: w.explore.toggle_enlarged(), "Ctrl+L", _has_models)
        self.add(view, "Reset &zoom", lambda w: w.reset_zoom(), "Ctrl+0", _has_models)
        view.addSeparator()
        themes = QActionGroup(window)
        for choice, text in (("system", "&System theme"), ("light", "&Light theme"), ("dark", "&Dark theme")):
            action = themes.addAction(view.addAction(text, partial(window.set_theme, choice)))
            action.setCheckable(True)
            action.setChecked(choice == window.theme)

        examples = bar.addMenu("E&xamples")
        for name, example in EXAMPLES.items():
            examples.addAction(example.title, partial(window.open_example, name))
        add_lessons(self, bar.addMenu("&Learn"))
        self.refresh()

    def refresh(self) -> None:
        workspace = self._window.workspace
        for action, condition in self._conditions.items():
            action.setEnabled(workspace is not None and condition(workspace))

    def add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[["Workspace"], None],
        shortcut: Key | str = "",
        condition: Condition | None = None,
    ) -> None:
        action = menu.addAction(text, lambda: self._window.when_ready(act))
        action.setShortcuts(
            QKeySequence.keyBindings(shortcut) if isinstance(shortcut, Key) else [QKeySequence(shortcut)]
        )
        self.actions[text.replace("&", "")] = action
        if condition is not None:
            self._conditions[action] = condition
