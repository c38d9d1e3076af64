import numpy as np

from tests.samples import numbers, write_csv


def test_a_model_whose_nesting_was_refused_can_be_pinned(app, tmp_path):
    app.open(write_csv(tmp_path / "two sites.csv", numbers(), site=np.arange(80) % 2), "y0")
    app.type("Folds", "2")
    app.type("Groups", "site")
    assert "single group" in app.focus.run.problem
    app.menu("Pin plot")
    (key,) = app.document.study.pins
    assert "Scores are nested" not in app.document.figures[key].notes
