"""Telling a file's format from its first bytes, since its name may mislead."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from engine.errors import Refusal


@dataclass(frozen=True)
class Format:
    title: str
    suffixes: tuple[str, ...]
    module: str  # imported only when such a file is opened
    function: str = "read"


TEXT = Format("delimited text", (".csv", ".tsv", ".tab", ".txt", ".dat"), "delimited")
WORKBOOK = Format("a spreadsheet", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbooks")
MATLAB = Format("a MATLAB file", (".mat",), "matlab")
HDF5 = Format("an HDF5 file", (".h5", ".hdf5", ".hdf", ".he5"), "hdf5")
NETCDF = Format("a NetCDF file", (".nc", ".nc4", ".cdf"), "netcdf")
NPY = Format("a NumPy file", (".npy",), "numpy_files", "read_npy")
NPZ = Format("a NumPy archive", (".npz",), "numpy_files", "read_npz")
PARQUET = Format("a Parquet file", (".parquet", ".pq"), "parquet")
SPSS = Format("an SPSS file", (".sav", ".zsav"), "spss_stata", "read_spss")
STATA = Format("a Stata file", (".dta",), "spss_stata", "read_stata")
R_DATA = Format("an R data file", (".RData", ".rdata", ".Rda", ".rda", ".rds", ".RDS"), "r_files")
ARFF = Format("an ARFF file", (".arff",), "arff_svmlight", "read_arff")
SVMLIGHT = Format("an svmlight file", (".svmlight", ".libsvm", ".svm"), "arff_svmlight", "read_svmlight")
FORMATS = (TEXT, WORKBOOK, MATLAB, HDF5, NETCDF, NPY, NPZ, PARQUET, SPSS, STATA, R_DATA, ARFF, SVMLIGHT)

_R_SIGNATURE = rb"RD[XAB][23]\n|X\n\0\0\0"
_SIGNATURES = {
    rb"\x93NUMPY": NPY,
    rb"MATLAB \d\.\d MAT-file": MATLAB,
    rb"\x89HDF\r\n|.{512}\x89HDF\r\n": HDF5,
    rb"CDF[\x01\x02\x05]": NETCDF,
    rb"PAR1[\x00-\x1f]": PARQUET,
    rb"\$FL[23]@": SPSS,
    rb"<stata_dta>": STATA,
    _R_SIGNATURE: R_DATA,
    rb"\xd0\xcf\x11\xe0": WORKBOOK,
    rb"(\xef\xbb\xbf)?(\s|%[^\n]*\n)*(?i:@relation)\s": ARFF,
    rb"(#[^\n]*\n)*[-+\d.e]+( qid:\d+)?([ \t]+\d+:[-+\d.eE]+){2}": SVMLIGHT,
}
_PICKLE = "It is a Python pickle, which can run code when opened and so is never read. Save the data as CSV or .npz."
_NIFTI = (
    "It is a NIfTI image, not a table of samples. Extract the voxels or regions that you need (with nilearn, for "
    "example) and save them as .npz or CSV, a row per sample."
)
_NOT_TABLES = {
    rb"\x80[\x02-\x05]": _PICKLE,
    rb".{344}n[+i]1\0|.{4}n[+i]2\0": _NIFTI,
    rb"%PDF-": "It is a PDF document, not a data file.",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "It is a picture, not a data file.",
    rb"SQLite format 3": "It is an SQLite database. Export the table that you need as CSV.",
    rb"ARROW1": "It is an Arrow or Feather file. Save it as Parquet or CSV.",
    rb"\x0e\x03\x13\x01": "It is an HDF4 file. Convert it to HDF5.",
    rb"version https://git-lfs": "It is a Git LFS pointer, not the data. Fetch the file with “git lfs pull”.",
    rb"(\xef\xbb\xbf)?\s*<(?i:!doctype|html|\?xml|table)": "It is a web page or XML. Save the table as CSV or xlsx.",
    rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[': "It is JSON, not a table. Save the table as CSV.",
}
_UNPACKERS: dict[bytes, Callable] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}
_ARCHIVE = "It is a compressed archive. Unpack it and open the data file inside."


def identify(path: Path) -> Format:
    if path.is_dir():
        raise Refusal("It is a folder. Open a data file inside it.")
    if path.exists() and not path.is_file():
        raise Refusal("It is not an ordinary file.")
    with path.open("rb") as stream:
        start = stream.read(16384)
    if not start:
        raise Refusal("It is empty.")
    suffix = path.suffix.lower()
    named = next((known for known in FORMATS if suffix in known.suffixes), TEXT)
    if path.name.lower().endswith((".nii", ".nii.gz")):
        raise Refusal(_NIFTI)
    if suffix in (".pkl", ".pickle", ".joblib", ".pt"):
        raise Refusal(_PICKLE)
    if start.startswith(b"PK\x03\x04"):
        return _zipped_format(path)
    for signature, found in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return found
    for signature, reason in _NOT_TABLES.items():
        if re.match(signature, start, re.DOTALL):
            raise Refusal(reason)
    if start[:3] in _UNPACKERS:
        with open_unpacked(path) as stream:
            if named is not R_DATA and not re.match(_R_SIGNATURE, stream.read(8)):
                raise Refusal(_ARCHIVE)
        return R_DATA
    if named in (ARFF, SVMLIGHT):
        return named
    if b"\0\0" not in start and not re.search(rb"[\x01-\x08\x0e-\x19]{2}", start):
        return TEXT  # instruments often give plain text a name such as .xls or .mat
    if named in (MATLAB, STATA, HDF5):  # their old or padded forms start with no signature
        return named
    if named is TEXT:
        raise Refusal("It is neither text nor a data format that Shrinklab reads. Save the table as CSV or xlsx.")
    raise Refusal(f"It is named like {named.title}, but is not one. It may be damaged or wrongly named.")


def open_unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        opener = _UNPACKERS.get(stream.read(3), open)
    return opener(path, "rb")


def _zipped_format(path: Path) -> Format:
    if not zipfile.is_zipfile(path):
        raise Refusal("It is truncated or damaged: its end is missing. Copy or save it again.")
    with zipfile.ZipFile(path) as archive:
        members = archive.namelist()
    if any(member.startswith("xl/") or member == "content.xml" for member in members):
        return WORKBOOK
    if any(member.endswith(".npy") for member in members):
        return NPZ
    if any(member.endswith(".pkl") for member in members):
        raise Refusal(_PICKLE)
    raise Refusal("It is a Word document, not a data file." if "word/document.xml" in members else _ARCHIVE)
