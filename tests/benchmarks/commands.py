"""Whole commands, from the start of Python to its end, on a small and a large simulated table."""

import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import pandas as pd

from engine.data.readers import read_source
from tests.benchmarks.data import decoding, sites
from tests.benchmarks.report import Request, duration, header, row, verdict

MAIN = Path(__file__).parents[2] / "main.py"
SIZES = ((160, 20), (5000, 300))
MEMORY_CAP = 4_000_000_000
RIDGE = "fit table.csv --x f* --y amount"
COMMANDS = {
    "inspect": "inspect table.csv",
    "fit, ridge": RIDGE,
    "fit, L2 SVM on 8 classes": "fit table.csv --x f* --y kind",
    "with 999 permutations of ridge": f"{RIDGE} --permutations 999",
    "with the curve against rows": f"{RIDGE} --by-rows",
    "with four figures": f"{RIDGE} --figures figures",
    "with slides": f"{RIDGE} --slides deck.pptx",
    "with tables, script and methods": f"{RIDGE} --tables tables.xlsx --script script.py --methods methods.txt",
    "with a saved study": f"{RIDGE} --save study.shrinklab",
    "run": "run study.shrinklab",
    "predict": "predict study.shrinklab table.csv --out predicted.csv",
}


def _seconds(command: str, folder: Path, status: int = 0, **settings) -> float:
    started = time.perf_counter()
    ended = subprocess.run([sys.executable, MAIN, *command.split()], cwd=folder, capture_output=True, **settings)
    assert ended.returncode == status, ended.stderr
    return time.perf_counter() - started


def commands(request: Request) -> Iterator[str]:
    if not request.wants("commands"):
        return
    with TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(rows)) for rows, _ in SIZES]
        for folder, (rows, features) in zip(folders, SIZES, strict=True):
            folder.mkdir()
            x, kind = decoding(rows, features)
            table = pd.DataFrame(x).add_prefix("f").assign(kind=kind, amount=sites(rows, 1)[:, 0])
            table.to_csv(folder / "table.csv", index=False, float_format="%.6g")
        yield header("Commands", ["Command", *(f"{rows:,} × {features}" for rows, features in SIZES)])
        for name, command in COMMANDS.items():
            yield row(name, *(duration(_seconds(command, folder)) for folder in folders))
        yield from _reading(Path(scratch))
        yield from _refusals(Path(scratch))


def _reading(folder: Path) -> Iterator[str]:
    yield header("Reading a CSV", ["Size", "Shrinklab", "pandas.read_csv", "Ratio"])
    readers = read_source, pd.read_csv
    for shape, limit in (((2000, 5000), 1.5), ((100, 20_000), np.inf), ((500_000, 10), np.inf)):
        table = pd.DataFrame(np.random.default_rng(0).normal(size=shape)).add_prefix("f")
        table.to_csv(path := folder / "numbers.csv", index=False, float_format="%.6g")
        ours, theirs = (np.median(repeat(partial(read, path), number=1, repeat=3)) for read in readers)
        ratio = verdict(f"{ours / theirs:.2f}", ours <= limit * theirs)
        yield row(f"{shape[0]:,} × {shape[1]:,}", duration(ours), duration(theirs), ratio)


def _refusals(folder: Path) -> Iterator[str]:
    def cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    x, kind = decoding(200_000, 10)
    np.savez(folder / "tall.npz", X=x, kind=kind)
    with (folder / "huge.csv").open("wb") as file:
        file.write(b"a,b\n" + b"1,2\n" * 100_000)
        file.truncate(3_000_000_000)
    yield header(f"Refusals under a {MEMORY_CAP / 1e9:g} GB memory cap", ["Input", "Refused after"])
    for name, command in {
        "A kernel on 200,000 rows": "fit tall.npz --y kind --model svm-rbf",
        "A kernel on 40,000 rows": "fit tall.npz --y kind --model svm-rbf --rows 1..40000",
        "Leave one out on 200,000 rows": "fit tall.npz --y kind --design leave-one-out",
        "A 3 GB CSV": "inspect huge.csv",
    }.items():
        yield row(name, duration(_seconds(command, folder, status=2, preexec_fn=cap_memory)))
