"""The menu entries that export."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from gui.menus import Menus


def add_exports(menus: "Menus", file: QMenu, edit: QMenu) -> None:
    menus.add(file, "&Export plot…", lambda w: w.exporter.export_active(), "Ctrl+E")
