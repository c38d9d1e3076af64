"""The long results that a study was saved with. Where its data has changed, they say what to find again."""

from pathlib import Path
from zipfile import ZipFile

from engine.data.spec import DataSpec
from engine.outcome import Findings
from engine.study import Study
from engine.study_files.archive import converter, read_manifest
from engine.study_files.contents import FINDINGS


def earlier_findings(path: Path, study: Study) -> Findings:
    """`study` is what `path` opened as. The requests are given its files, wherever those were found."""
    with ZipFile(path) as archive:
        manifest = read_manifest(archive)
        saved = converter(archive, str).structure(manifest["study"]["data"], DataSpec)
        places = dict(zip(_paths(saved), _paths(study.data), strict=True))
        convert = converter(archive, lambda name: places.get(name, name))
        return {
            convert.structure(each["request"], request): convert.structure(each["result"], result)
            for each in manifest["findings"]
            for request, result in [FINDINGS[each["kind"]]]
        }


def _paths(data: DataSpec) -> list[str]:
    return [data.file.path, *(added.file.path for added in data.added)]
