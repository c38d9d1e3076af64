"""Studies on disk: a zip of JSON and arrays. docs/studies.md describes the format."""

SUFFIX = ".shrinklab"
