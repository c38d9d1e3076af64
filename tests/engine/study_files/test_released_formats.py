"""A file of every released format, saved from the window on simulated data. These files are never regenerated."""

import json
import shutil
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from engine.outcome import Outcome
from engine.solvers.stop import Stop
from engine.study_files.opening import open_study
from engine.study_files.saving import save_study

VERSION_1 = Path(__file__).with_name("version-1.shrinklab")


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
