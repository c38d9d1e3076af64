"""How the window answers, measured in a process of its own. Without a display, Qt draws off screen."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.benchmarks.data import decoding
from tests.benchmarks.report import Request, duration, header, row, verdict

ROWS = (2560, 25_600)
LONGEST_STALL = 0.05
LIMITS = {
    "drag": ("A drag frame with four panes, median", 0.016),
    "cancel": ("Cancel answers", LONGEST_STALL),
    "free": ("The cores are free after Cancel", 1.0),
}


def probe(folder: str, *arguments: object) -> dict:
    own = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), folder)
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        own["QT_QPA_PLATFORM"] = "offscreen"
    command = [sys.executable, "-m", "tests.benchmarks.window_probe", str(time.time()), *map(str, arguments)]
    return json.loads(subprocess.run(command, env=os.environ | own, stdout=subprocess.PIPE, check=True).stdout)


def window(request: Request) -> Iterator[str]:
    if not request.wants("window"):
        return
    with TemporaryDirectory() as folder:
        visible = statistics.median(probe(folder)["visible"] for _ in range(5))
        found = []
        for rows in ROWS:
            x, y = decoding(rows // 8 if request.small else rows)
            table = pd.DataFrame(x).add_prefix("IT_").assign(category=y)
            table.to_csv(path := Path(folder, "simulated.csv"), index=False, float_format="%.7g")
            found.append(probe(folder, path))
    yield header("The window", ["168 features, 8 classes", *(f"{rows:,} rows" for rows in ROWS), "Limit"])
    yield row("Visible after a warm start", verdict(duration(visible), visible < 1), "", duration(1))
    for key, (name, limit) in LIMITS.items():
        yield row(name, *(verdict(duration(each[key]), each[key] <= limit) for each in found), duration(limit))
    for name in (name for name in found[0] if name not in LIMITS):
        times = [each[name] for each in found]
        cells = [f"{duration(seconds)}; {verdict(duration(stall), stall <= LONGEST_STALL)}" for seconds, stall in times]
        yield row(f"{name[0].upper()}{name[1:]}; its longest stall", *cells, duration(LONGEST_STALL))
