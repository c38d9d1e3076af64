"""Writing a study."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from engine.data.opening import OpenData
from engine.data.source import stamp_of
from engine.data.spec import EXAMPLE_PREFIX
from engine.errors import Refusal
from engine.export.atomic import replacing
from engine.export.destinations import check_destination
from engine.figures.figure import Figure
from engine.outcome import Outcome
from engine.study_files.archive import converter, write_manifest
from engine.study_files.contents import FINDINGS, FORMAT, VERSION, Contents, Reference, StoredResult
from engine.study_files.fingerprints import file_hash, setup_digest
from engine.validation.result import ModelResult


def save_study(path: Path, outcome: Outcome, figures: Mapping[str, Figure], embed: bool = False) -> None:
    """`figures` holds at least the pinned ones. With `embed`, copies of the data files travel in the study."""
    study, results = outcome.study, outcome.results
    contents = Contents(
        study,
        outcome.looking,
        {key: figures[key] for key in study.pins},
        tuple(map(_stored, results)),
        setup_digest(results[0].job.setup) if results else "",
    )
    stamps = {file.path: source.stamp for file, source in OpenData.of(outcome.source).files.items()}
    check_destination(path, study)
    references: dict[str, Reference] = {}
    with replacing(path) as file, ZipFile(file, "w") as archive:

        def refer_to(data: str) -> str:
            if data.startswith(EXAMPLE_PREFIX):
                return data
            if data not in references:
                unchanged = stamps.get(data) is not None and stamp_of(Path(data)) == stamps[data]
                entry = f"data/{len(references)}" if embed and data in stamps else None
                if entry and not unchanged:
                    raise Refusal(
                        f"“{Path(data).name}” has changed or moved since it was read, so it cannot be embedded."
                    )
                if entry:
                    archive.write(data, entry, ZIP_DEFLATED, compresslevel=1)
                references[data] = Reference(_relative(data, path), file_hash(Path(data)) if unchanged else "", entry)
            return references[data].path

        convert = converter(archive, refer_to, outcome.source)
        body = convert.unstructure(contents)
        body["findings"] = [
            {"kind": kind, "request": convert.unstructure(request), "result": convert.unstructure(result)}
            for request, result in outcome.findings.items()
            if _reads_only(request, stamps)
            for kind, (request_class, _) in FINDINGS.items()
            if isinstance(request, request_class)
        ]
        body["files"] = [convert.unstructure(reference) for reference in references.values()]
        write_manifest(archive, {"format": FORMAT, "version": VERSION, **body})


def _reads_only(request: Any, paths: Collection[str]) -> bool:
    """A finding on a file that the study has since let go of would make it depend on that file."""
    return all(file.path in paths for file in (request.data.file, *(added.file for added in request.data.added)))


def _relative(data: str, study: Path) -> str:
    try:
        return Path(os.path.relpath(Path(data).resolve(), study.resolve().parent)).as_posix()
    except ValueError:  # Windows has no path from one drive to another
        return Path(data).resolve().as_posix()


def _stored(result: ModelResult) -> StoredResult:
    grid, held_out = result.job.grid, result.held_out
    assert held_out is not None
    return StoredResult(
        result.job.spec,
        tuple(grid.strengths.tolist()),
        tuple(grid.seconds.tolist()),
        result.curve,
        result.best,
        result.chosen,
        replace(held_out, outputs=dict(held_out.outputs)),  # a plot may be adding to it meanwhile
        result.score,
        result.seconds,
    )
