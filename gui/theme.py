"""Light and dark looks for the whole application."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from engine.figures.colours import DARK, LIGHT, PALETTE, Theme

Role = QPalette.ColorRole


def theme_of(widget: QWidget) -> Theme:
    return DARK if widget.palette().color(Role.Base).lightness() < 128 else LIGHT


def apply_theme(choice: str) -> None:
    """`choice` is "light", "dark" or "system"."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = choice == "dark" or (choice == "system" and system_is_dark)
    theme = DARK if dark else LIGHT
    window, button, border, problem = (
        ("#262a33", "#343a46", "#414858", "#ff9580") if dark else ("#f3f4f7", "#fbfbfd", "#d5d9e2", "#b3261e")
    )
    palette = QPalette(QColor(button), QColor(window))
    colours = {
        theme.ink: (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText),
        theme.paper: (Role.Base, Role.ToolTipBase),
        theme.muted: (Role.PlaceholderText,),
        window: (Role.AlternateBase,),
        border: (Role.Mid,),
        PALETTE[0]: (Role.Highlight, Role.Accent, Role.Link),
        "#ffffff": (Role.HighlightedText,),
    }
    for colour, roles in colours.items():
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#6f7787" if dark else "#a0a6b4"))
    application.setPalette(palette)
    # Fusion outlines these in a shade of the window's colour, which vanishes in the dark.
    empty_box = f"width: 12px; height: 12px; background: {theme.paper}; border: 1px solid {theme.muted};"
    application.setStyleSheet(f"""
        QLabel[tone="title"] {{ font-size: 24pt; font-weight: 600; }}
        QLabel[tone="heading"] {{ font-weight: 600; }}
        QLabel[tone="quiet"] {{ color: {theme.muted}; }}
        QLabel[tone="problem"] {{ color: {problem}; }}
        QToolButton[tone="folding"] {{ border: 1px solid transparent; }}
        QToolButton[tone="folding"]:focus {{ border-color: {PALETTE[0]}; }}
        QFrame[tone="card"] {{ background: {theme.paper}; border: 1px solid {border}; border-radius: 5px; }}
        QFrame[tone="banner"] {{ background: {"#4a3c17" if dark else "#fff2cc"}; border-bottom: 1px solid {border}; }}
        QPushButton[tone="entry"] {{ background: {theme.paper}; border: 1px solid {border}; border-radius: 6px; }}
        QPushButton[tone="entry"]:hover, QPushButton[tone="entry"]:focus {{ border-color: {PALETTE[0]}; }}
        QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{ {empty_box} border-radius: 2px; }}
        QRadioButton::indicator:unchecked {{ {empty_box} border-radius: 7px; }}
        QListWidget[tone="models"] {{ border: 1px solid {border}; }}
        QListWidget[tone="models"]::item:selected {{ background: {"#27405c" if dark else "#dcebf8"}; }}
    """)
