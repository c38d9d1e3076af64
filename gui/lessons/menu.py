from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from gui.menus import Menus


def add_lessons(menus: "Menus", menu: QMenu) -> None:
    pass
