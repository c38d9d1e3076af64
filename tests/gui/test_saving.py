import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from gui.faults import FaultReporter, log_path
from gui.places import unsaved_work
from tests.gui.window_user import WindowUser
from tests.samples import numbers, write_csv


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "table.csv", numbers())


@pytest.fixture
def restart(app, qtbot, monkeypatch):
    def start():
        qtbot.addWidget((user := WindowUser(monkeypatch)).window)
        return user

    return start


def save(app, path, entry="Save study"):
    app.answer_file_dialog(path)
    app.menu(entry)


def test_a_study_reopens_as_it_was_without_cross_validating(app, table, tmp_path, restart, monkeypatch, shrinklab):
    app.open(table, "y0")
    app.add_model("lasso")
    app.choose(app.pane("histogram").chooser, "Residuals")
    app.drag(app.pane("curve").canvas.area, (app.focus.view.grid.strengths[3], 0.5))
    assert app.window.isWindowModified()
    save(app, tmp_path / "work")
    assert not app.window.isWindowModified()
    app.close()
    monkeypatch.delattr("gui.analyses.run_job")
    later = restart()
    later.click("work.shrinklab")
    assert later.scores() == app.scores()
    assert later.figure("residuals").subtitle == app.figure("residuals").subtitle
    assert not later.document.unsaved
    report = json.loads(shrinklab("run", tmp_path / "work.shrinklab", "--json")[1])
    assert [model["score"]["mean"] for model in report["models"]] == [
        r.score.mean for r in app.workspace.analyses.results
    ]


def test_closing_unsaved_work_asks(app, table, tmp_path):
    app.open(table, "y0")
    app.window.close()
    app.click("Cancel")
    assert app.window.isVisible()
    app.window.close()
    app.answer_file_dialog(tmp_path / "kept.shrinklab")
    app.click("Save")
    assert (tmp_path / "kept.shrinklab").exists()
    assert not app.window.isVisible()
    assert not unsaved_work()


def test_a_failed_save_keeps_the_window_open(app, table):
    app.open(table, "y0")
    app.window.close()
    app.answer_file_dialog(table / "inside a file.shrinklab")
    app.click("Save")
    assert "The study was not saved" in app.reads()
    assert app.document.unsaved
    app.answer_file_dialog(table.with_suffix(".shrinklab"))
    app.click("Save as")
    assert "The study was not saved" not in app.reads()


def test_work_is_recovered_after_a_crash(app, table, restart):
    app.open(table, "y0")
    app.add_model("pls")
    app.workspace.saver.timer.timeout.emit()
    app.wait()
    later = restart()
    later.click("Unsaved work: table")
    assert later.scores() == app.scores()
    assert later.document.unsaved
    later.close()
    assert not unsaved_work()


def test_opening_another_file_keeps_the_unsaved_work_and_the_saved_study(app, table, tmp_path):
    app.open(table, "y0")
    save(app, tmp_path / "first.shrinklab")
    first = (tmp_path / "first.shrinklab").read_bytes()
    app.add_model("ols")
    app.open(write_csv(tmp_path / "other.csv", numbers(seed=1)), "y0")
    assert "first.shrinklab" in [path.name for path in unsaved_work()]
    save(app, tmp_path / "second.shrinklab")
    assert (tmp_path / "first.shrinklab").read_bytes() == first
    app.menu("Undo")
    app.menu("Undo")
    assert list(app.scores()) == ["Ridge", "OLS"]
    assert "first.shrinklab" in app.window.windowTitle()


def test_moved_data_can_be_found_by_a_click(app, table, tmp_path):
    app.open(table, "y0")
    save(app, tmp_path / "work.shrinklab")
    scores = app.scores()
    table.rename(tmp_path / "renamed.csv")
    app.open(tmp_path / "work.shrinklab")
    app.answer_file_dialog(tmp_path / "renamed.csv")
    app.click("Find the data file")
    assert (app.document.source.name, app.scores()) == ("renamed.csv", scores)


def test_a_fault_is_logged_and_the_study_can_still_be_saved(app, table, tmp_path, qapp):
    app.open(table, "y0")
    FaultReporter(app.window.banner).report(KeyError, KeyError("the cause"), None)
    app.wait()
    app.click("Copy details")
    assert "the cause" in qapp.clipboard().text()
    assert "the cause" in log_path().read_text(encoding="utf-8")
    save(app, tmp_path / "work.shrinklab")
    assert not app.document.unsaved


def test_marks_are_shared_by_the_plots_and_the_table_and_zoom_survives_a_drag(app, table):
    app.open(table, "y0")
    app.choose(app.pane("histogram").chooser, "Residuals")
    area, y = app.pane("predicted").canvas.area, app.document.dataset.y[:, 0]
    (left, _), (low, high) = area.box.viewRange()
    cut = sorted(y)[0] / 2 + sorted(y)[1] / 2
    app.drag(area, (left, low), (cut, high), modifier=Qt.KeyboardModifier.ShiftModifier)
    assert app.pane("residuals").canvas.area.marked.tolist() == [y.argmin()]
    assert app.workspace.data_panel.marks.file_rows == {y.argmin()}
    app.drag(area, (y.mean(), y.mean()), (y.mean() + 2, y.mean()))
    panned = area.box.viewRange()
    app.drag(app.pane("curve").canvas.area, (app.focus.view.grid.strengths[0], 0.5))
    assert area.box.viewRange() == panned != [[left, _], [low, high]]
    app.click("Preview")
    app.dialog.table.verticalHeader().sectionClicked.emit(int(y.argmax()))
    assert set(area.marked) == {y.argmin(), y.argmax()}


def test_a_name_that_is_taken_once_completed_is_asked_about_again(app, table, tmp_path, monkeypatch):
    app.open(table, "y0")
    (tmp_path / "taken.shrinklab").write_text("earlier")
    answers, suggested = iter([str(tmp_path / "taken"), ""]), []

    def answer(parent, title, path, kinds):
        suggested.append(path)
        return next(answers), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", answer)
    app.menu("Save study")
    assert suggested[1] == str(tmp_path / "taken.shrinklab")
    assert (tmp_path / "taken.shrinklab").read_text() == "earlier"
