"""A file of every released format, saved by that release on simulated data. These files are never regenerated."""

import json
import shutil
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from scipy.io import savemat

from engine.outcome import Outcome
from engine.solvers.stop import Stop
from engine.study_files.opening import open_study
from engine.study_files.saving import save_study

VERSION_1 = Path(__file__).with_name("version-1.shrinklab")
JOINED = Path(__file__).with_name("version-1-joined.shrinklab")


def leaves(path):
    """Every value of a study file by its place, with arrays in place of their names."""

    def walk(value, place):
        if isinstance(value, dict | list):
            for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(inner, (*place, key))
        elif isinstance(value, str) and value.startswith("arrays/"):
            yield place, np.load(BytesIO(archive.read(value)))
        elif place[-1] != "path":  # the data now lies where it was unpacked
            yield place, value

    with ZipFile(path) as archive:
        return dict(walk(json.loads(archive.read("study.json")), ()))


def test_version_1_opens_whole(tmp_path):
    opened = open_study(VERSION_1, tmp_path, (), Stop(), print)
    assert opened.note == ""
    assert (len(opened.loaded.results), len(opened.findings), len(opened.figures)) == (2, 3, 4)
    outcome = Outcome(
        opened.study, opened.loaded.source, tuple(opened.loaded.results.values()), opened.findings, opened.looking
    )
    save_study(tmp_path / "again.shrinklab", outcome, opened.figures, embed=True)
    again = leaves(tmp_path / "again.shrinklab")
    for place, value in leaves(VERSION_1).items():
        np.testing.assert_array_equal(again[place], value, err_msg=str(place))


def test_version_1_runs(tmp_path, shrinklab):
    status, output, _ = shrinklab("run", shutil.copy(VERSION_1, tmp_path), "--json", "--slides", tmp_path / "deck.pptx")
    saved = leaves(VERSION_1)
    assert status == 0
    for position, model in enumerate(json.loads(output)["models"]):
        assert model["score"]["folds"] == saved["results", position, "score", "folds"].tolist()
        assert model["score"]["p_value"] is not None


def test_an_index_list_among_joined_files_keeps_the_columns_that_version_1_gave_it(tmp_path, shrinklab):
    """The list is in a NumPy file, and counted from 1 because the target is in a MATLAB file."""
    opened = open_study(JOINED, tmp_path, (), Stop(), print)
    assert opened.note == ""
    assert opened.loaded.dataset.features == ("sub[1]", "sub[2]", "sub[4]")
    assert (len(opened.loaded.results), len(opened.findings)) == (1, 2)
    status, output, progress = shrinklab("run", shutil.copy(JOINED, tmp_path), "--json")
    assert (status, progress) == (0, "")
    assert json.loads(output)["models"][0]["score"]["p_value"] is not None


@pytest.mark.parametrize(("pick", "first", "saved"), [("idx", 2, 0), ("idx@1", 1, 1), ("rows", 1, None)])
def test_an_index_list_among_joined_files_is_saved_as_it_was_counted(tmp_path, shrinklab, pick, first, saved):
    x = np.random.default_rng(0).normal(size=(40, 8))
    np.savez(tmp_path / "x.npz", X=x, idx=[2, 3, 5])
    savemat(tmp_path / "y.mat", {"y": x[:, 1:3].sum(axis=1), "rows": [2, 3, 5]})
    study, files = tmp_path / "study.shrinklab", [tmp_path / "x.npz", "--add", tmp_path / "y.mat"]
    shrinklab("fit", *files, "--block", "sub=X", "--pick", f"sub:1={pick}", "--x", "sub", "--y", "y", "--save", study)
    assert leaves(study)["study", "data", "blocks", 0, "axes", 0, "first_index"] == saved
    opened = open_study(study, tmp_path, (), Stop(), print)
    assert (opened.note, opened.loaded.dataset.features[0]) == ("", f"sub[{first}]")
