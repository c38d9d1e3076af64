"""What must be visible in both themes."""

import numpy as np
import pytest
from PySide6.QtGui import QImage

from tests.samples import classes, write_csv


@pytest.fixture(params=["light", "dark"])
def themed(app, request, tmp_path):
    app.window.set_theme("dark")
    app.open(write_csv(tmp_path / "data.csv", classes(features=5)), "kind")
    app.window.set_theme(request.param)
    app.wait()
    yield app
    app.window.set_theme("system")


def greys(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    return np.array(image.constBits()).reshape(image.height(), -1)[:, : image.width()].astype(int)


def test_plots_and_variables_show_that_they_have_the_keyboard(themed, qtbot):
    pane, variables = themed.pane("curve"), themed.find("Variables")
    themed.window.activateWindow()
    for control, shown in (pane.canvas.area, pane), (variables, variables):
        themed.find("Target").setFocus()
        before = greys(shown)
        control.setFocus()
        qtbot.waitUntil(control.hasFocus)
        assert np.count_nonzero(np.abs(greys(shown) - before) > 15) > shown.width()


@pytest.mark.parametrize("name", ["Folds", "Search variables", "Target"])
def test_a_field_has_an_outline(themed, name):
    field = themed.find(name)
    field.clearFocus()
    top = greys(field)[:4, field.width() // 2]
    assert np.abs(top - field.palette().base().color().lightness()).max() > 25


def test_a_disabled_icon_is_dimmed(themed):
    button = themed.pane("curve").pin_button
    enabled = np.ptp(greys(button))
    button.setEnabled(False)
    assert np.ptp(greys(button)) < 0.6 * enabled
