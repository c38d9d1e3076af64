"""Dataclasses and arrays to and from the zip. Types come from our own annotations, never from the file."""

import json
from collections.abc import Callable
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import psutil
from cattrs import Converter
from cattrs.strategies import configure_tagged_union

from engine.data.import_options import ImportOptions
from engine.data.source import Source
from engine.data.spec import DataFile, DataSpec
from engine.errors import Refusal
from engine.figures.figure import Layer
from engine.study_files.index_lists import ListStarts

MANIFEST = "study.json"
MANIFEST_BYTES = 200_000_000


def write_manifest(archive: ZipFile, manifest: dict[str, Any]) -> None:
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=np.generic.item), ZIP_DEFLATED)


def read_manifest(archive: ZipFile) -> dict[str, Any]:
    arrays = sum(entry.file_size for entry in archive.infolist() if entry.filename.startswith("arrays/"))
    if archive.getinfo(MANIFEST).file_size > MANIFEST_BYTES or arrays > psutil.virtual_memory().available:
        raise Refusal("It is too large to open in the memory that is free.")
    return json.loads(archive.read(MANIFEST))


def converter(archive: ZipFile, translate_path: Callable[[str], str], source: Source | None = None) -> Converter:
    """Arrays become entries of the zip, and the path of every data file goes through `translate_path`.

    `source` is the study's data, where that has been read already.
    """

    def write_array(array: np.ndarray) -> str:
        name = f"arrays/{len(archive.filelist)}.npy"
        with archive.open(name, "w", force_zip64=True) as entry:
            np.lib.format.write_array(entry, array.astype(str) if array.dtype == object else array, allow_pickle=False)
        return name

    def read_array(name: str, _: type) -> np.ndarray:
        with archive.open(name) as entry:
            return np.lib.format.read_array(entry, allow_pickle=False)

    def write_file(file: DataFile) -> dict[str, Any]:
        return {"path": translate_path(file.path), "options": made.unstructure(file.options)}

    def read_file(file: dict[str, Any], _: type) -> DataFile:
        return DataFile(translate_path(file["path"]), made.structure(file["options"], ImportOptions))

    made = Converter(detailed_validation=False)
    made.register_unstructure_hook(np.ndarray, write_array)
    made.register_structure_hook(np.ndarray, read_array)
    made.register_unstructure_hook(DataFile, write_file)
    made.register_structure_hook(DataFile, read_file)
    starts = ListStarts(source)
    write_data, read_data = made.get_unstructure_hook(DataSpec), made.get_structure_hook(DataSpec)
    made.register_unstructure_hook(DataSpec, lambda spec: write_data(starts.for_file(spec)))
    made.register_structure_hook(DataSpec, lambda fields, kind: starts.from_file(read_data(fields, kind)))
    configure_tagged_union(Layer, made, tag_name="layer", tag_generator=lambda kind: kind.__name__.lower())
    return made
