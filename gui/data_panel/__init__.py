"""The panel on the left: which data to use, and what part each variable plays."""

from gui.data_panel.import_dialog import correct_import
from gui.data_panel.panel import DataPanel

__all__ = ["DataPanel", "correct_import"]
