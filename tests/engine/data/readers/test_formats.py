"""Files that each format's own library wrote come back with their values, names and labels."""

import datetime
import struct

import h5py
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
import scipy.io
import scipy.sparse
import xarray as xr
import xlsxwriter
from numpy.testing import assert_array_equal

from engine.data.import_options import ImportOptions
from engine.data.readers import raw_preview, read_source, sheet_names
from engine.errors import Refusal

MATRIX = np.arange(6.0).reshape(3, 2)


def check(path, expected, **options):
    variables = read_source(path, ImportOptions(**options)).variables
    assert list(variables) == list(expected)
    for name, values in expected.items():
        assert variables[name].shape == np.shape(values), name
        assert_array_equal(variables[name].values, values, err_msg=name)
    return variables


def test_numpy(tmp_path):
    records = np.array([(1, b"a"), (2, b"b ")], dtype=[("n", ">i4"), ("s", "S2")])
    np.savez_compressed(tmp_path / "a.npz", X=np.asfortranarray(MATRIX), ok=[True, False], table=records)
    read = check(tmp_path / "a.npz", {"X": MATRIX, "ok": [1, 0], "table/n": [1, 2], "table/s": ["a", "b"]})
    assert read["ok"].kind == "boolean"
    np.save(tmp_path / "rates.npy", MATRIX)
    check(tmp_path / "rates.npy", {"rates": MATRIX})
    scipy.sparse.save_npz(tmp_path / "counts.npz", scipy.sparse.csr_array(MATRIX))
    check(tmp_path / "counts.npz", {"counts": MATRIX})


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("About").write_column(0, 0, ["Our study", "See the next sheet"])
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "Results")
        for row, cells in enumerate([["id", "x", "y"], ["a", 1.234, 1], ["b", "2,5", "oops"], ["c", 0.1 + 0.7, 3]]):
            sheet.write_row(row + 3, 1, cells)
        sheet.write_row(7, 1, ["d", 4, 4])
        sheet.write_formula(7, 2, "=1/0", None, "#DIV/0!")
        book.add_worksheet("Blank")
    return tmp_path / "a.xlsx"


def test_a_spreadsheet_opens_on_its_table(workbook):
    read = check(workbook, {"id": list("abcd"), "x": [1.234, 2.5, 0.7999999999999999, np.nan], "y": [1, np.nan, 3, 4]})
    assert read["y"].fault.startswith("Row 6, column “y”: “oops”")
    source = read_source(workbook)
    assert (source.decided.sheet, source.decided.header_row) == ("Data", 4)
    assert source.sheets == sheet_names(workbook) == ("About", "Data", "Blank")
    assert raw_preview(workbook, rows=5)[3:] == [["", "id", "x", "y"], ["", "a", "1.234", "1"]]


def test_a_merged_label_belongs_to_all_its_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["group", "x"])
        sheet.merge_range("B3:B4", "a")
        sheet.merge_range("B5:B6", "b")
        sheet.write_column("C3", [1, 2, 3, 4])
    check(tmp_path / "a.xlsx", {"group": list("aabb"), "x": [1, 2, 3, 4]})


def test_choosing_a_sheet(workbook):
    check(workbook, {"Our study": ["See the next sheet"]}, sheet="About")
    with pytest.raises(Refusal, match="Sheet “Blank”: It is empty"):
        read_source(workbook, ImportOptions(sheet="Blank"))
    with pytest.raises(Refusal, match="Its sheets are: About, Data, Blank"):
        read_source(workbook, ImportOptions(sheet="Gone"))


@pytest.mark.parametrize("compressed", [False, True])
def test_matlab_5(tmp_path, compressed):
    trials = np.array([(0.5, "face", [1, 2]), ([], "house", [3, 4])], dtype=[(name, "O") for name in ("rt", "on", "r")])
    saved = {
        "X": MATRIX,
        "column": MATRIX[:, :1],
        "ok": np.array([True, False]),
        "meta": {"labels": np.array(["a", "bé"], dtype=object), "chars": np.array(["ab", "c"]), "rate": 1000},
        "trials": trials,
        "sparse": scipy.sparse.csc_array(MATRIX),
        "raw": np.array([["who", "age"], ["a", 20], ["b", 30]], dtype=object),
    }
    scipy.io.savemat(tmp_path / "a.mat", saved, do_compression=compressed)
    expected = {
        "X": MATRIX,
        "column": [0, 2, 4],
        "ok": [1, 0],
        "meta/labels": ["a", "bé"],
        "meta/chars": ["ab", "c"],
        "meta/rate": 1000,
        "trials/rt": [0.5, np.nan],
        "trials/on": ["face", "house"],
        "trials/r": [[1, 2], [3, 4]],
        "sparse": MATRIX,
        "raw/who": ["a", "b"],
        "raw/age": [20, 30],
    }
    assert check(tmp_path / "a.mat", expected)["ok"].kind == "boolean"


def test_matlab_5_objects_are_named_and_the_rest_opens(tmp_path):
    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    def flags(matlab_class):
        return element(6, struct.pack("<II", matlab_class, 0))

    handle = element(14, flags(13) + element(5, struct.pack("<ii", 1, 1)) + element(1, b"") + element(6, bytes(4)))
    scipy.io.savemat(tmp_path / "a.mat", {"X": MATRIX})
    with (tmp_path / "a.mat").open("ab") as stream:
        for name, kind in [(b"T", b"table"), (b"labels", b"string")]:
            stream.write(element(14, flags(17) + element(1, name) + element(1, b"MCOS") + element(1, kind) + handle))
    read = read_source(tmp_path / "a.mat").variables
    assert_array_equal(read["X"].values, MATRIX)
    assert "table2struct" in read["T"].fault
    assert "cellstr" in read["labels"].fault


def test_matlab_4(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X": MATRIX}, format="4")
    check(tmp_path / "a.mat", {"X": MATRIX})


def test_matlab_73(tmp_path):
    big = np.arange(2000.0).reshape(10, 20, 10)
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:

        def save(name, values, matlab_class, **attributes):
            dataset = file.create_dataset(name, data=np.transpose(values))
            dataset.attrs.update(attributes | ({"MATLAB_class": np.bytes_(matlab_class)} if matlab_class else {}))
            return dataset.ref

        def references(items):
            return np.array([items], dtype=h5py.ref_dtype)

        words = [save(f"#refs#/{word}", np.uint16([list(map(ord, word))]), "char") for word in ("a", "bé")]
        save("X", big, "double")
        save("labels", references(words), "cell")
        save("trials/r", references([save(f"#refs#/{i}", big[i], "double") for i in range(2)]), None)
        file["vector/data"], file["vector/ir"], file["vector/jc"] = [7.0], np.uint64([2]), np.uint64([0, 1])
        file["vector"].attrs["MATLAB_sparse"] = 3
    with (tmp_path / "a.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file")
    check(tmp_path / "a.mat", {"X": big, "labels": ["a", "bé"], "trials/r": big[:2], "vector": [0, 0, 7]})

    with h5py.File(tmp_path / "a.mat", "a") as file:
        save("T", np.uint32([[1, 2]]), "table", MATLAB_object_decode=3)
    assert "table2struct" in read_source(tmp_path / "a.mat").variables["T"].fault


def test_hdf5(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a/X", data=MATRIX, chunks=(2, 1), compression="gzip")
        file["a/labels"] = ["face", "bé", ""]
        file["b"] = np.array([(1.5, b"x")], dtype=[("rt", "f8"), ("key", "S1")])
        file["c"] = np.array([0, 1], dtype=h5py.enum_dtype({"left": 0, "right": 1}))
        file["d"] = "one"
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/")
    expected = {"a/X": MATRIX, "a/labels": ["face", "bé", None], "b/rt": [1.5], "b/key": ["x"], "c": [0, 1], "d": "one"}
    assert check(tmp_path / "a.h5", expected)["c"].value_labels == {0: "left", 1: "right"}


@pytest.mark.parametrize("engine", ["scipy", "h5netcdf"])
def test_netcdf(tmp_path, engine):
    values = np.where(MATRIX == 3, np.nan, MATRIX / 2)
    coordinates = {"site": ["V4", "IT"], "category": ("image", ["a", "a", "b"])}
    packed = {"rates": {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -1}}
    xr.Dataset({"rates": (("image", "site"), values)}, coordinates).to_netcdf(
        tmp_path / "a.nc", engine=engine, encoding=packed
    )
    read = read_source(tmp_path / "a.nc").variables
    assert_array_equal(read["rates"].values, values)
    assert read["rates"].axis_labels == {1: ("V4", "IT")}
    assert read["category"].values.tolist() == ["a", "a", "b"]


def test_parquet(tmp_path):
    columns = {
        "n": pd.array([1, None, 3], dtype="Int64"),
        "dose": pd.Categorical(["low", "high", None], ["low", "high"]),
        "ok": pd.array([True, None, False]),
        "vector": list(MATRIX),
    }
    pd.DataFrame(columns, index=["a", "b", "c"]).to_parquet(tmp_path / "a.parquet")
    expected = {"n": [1, np.nan, 3], "dose": ["low", "high", None], "ok": [1, np.nan, 0], "vector": MATRIX}
    read = check(tmp_path / "a.parquet", expected | {"index": ["a", "b", "c"]})
    assert (read["dose"].levels, read["index"].is_index) == (("low", "high"), True)


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_spss_and_stata(tmp_path, name):
    day = datetime.date(2024, 1, 2)
    frame = pd.DataFrame({"sex": [1, 2, 99 if name == "a.sav" else np.nan], "who": ["a", "", "c"], "day": [day] * 3})
    labels = {"sex": {1: "male", 2: "female"}}
    if name == "a.sav":
        pyreadstat.write_sav(frame, tmp_path / name, variable_value_labels=labels, missing_ranges={"sex": [99]})
    else:
        pyreadstat.write_dta(frame, tmp_path / name, variable_value_labels=labels)
    read = check(tmp_path / name, {"sex": [1, 2, np.nan], "who": ["a", None, "c"], "day": ["2024-01-02"] * 3})
    assert read["sex"].value_labels == labels["sex"]


def test_r(tmp_path):
    columns = {"dose": pd.Categorical(["low", None, "high"], ["low", "high"]), "n": pd.array([1, None, 3], "Int32")}
    frame = pd.DataFrame(columns, index=pd.Index(["a", "b", "c"], dtype=object))
    expected = {"index": ["a", "b", "c"], "dose": ["low", None, "high"], "n": [1, np.nan, 3]}
    rdata.write_rds(tmp_path / "a.rds", frame)
    assert check(tmp_path / "a.rds", expected)["dose"].levels == ("low", "high")
    rdata.write_rda(tmp_path / "a.RData", {"study": frame, "fit": {"X": MATRIX}}, compression="xz")
    check(tmp_path / "a.RData", expected | {"fit/X": MATRIX})


def test_arff(tmp_path):
    text = "% note\n@RELATION r\n@attribute x numeric\n@attribute class {b, a}\n@data\n1.5,a\n?,?\n2,b\n"
    (tmp_path / "a.arff").write_text(text)
    assert check(tmp_path / "a.arff", {"x": [1.5, np.nan, 2], "class": ["a", None, "b"]})["class"].levels == ("b", "a")


def test_svmlight_needs_no_ending(tmp_path):
    (tmp_path / "heart").write_text("+1 1:0.5 3:2\n-1 2:1\n")
    check(tmp_path / "heart", {"X": [[0.5, 0, 2], [0, 1, 0]], "y": [1, -1]})
