"""R's glmnet as a peer. R starts and reads the data before the clock does."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
from joblib import cpu_count

from engine.solvers.coding import Coding
from tests.benchmarks.peers import Peer
from tests.benchmarks.task import Solution, Task, l1_ratio


def glmnet_solves(task: Task) -> bool:
    return task.method in ("lasso", "elastic-net", "logistic-l1") and shutil.which("Rscript") is not None


class Glmnet(Peer):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        y = Coding(task.classes).sides[task.y] > 0 if task.classes else task.y
        self.outputs = y.shape[1]
        command = ["Rscript", str(Path(__file__).with_suffix(".R"))]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        settings = [task.classes, task.standardize, l1_ratio(task.seconds[0]), cpu_count()]
        self._send([*task.x.shape, self.outputs, len(task.strengths), *settings], task.x, y, task.folds, task.strengths)

    def _send(self, *arrays) -> None:
        for array in arrays:
            self.process.stdin.write(np.asarray(array, dtype=float).tobytes(order="F"))
        self.process.stdin.flush()

    def _ask(self, request: int) -> np.ndarray:
        self._send([request])
        return np.array(self.process.stdout.readline().split(), dtype=float)

    def refit(self, point: int) -> Solution:
        weights = self._ask(point + 1).reshape(self.outputs, -1)
        coef, x = weights[:, 1:], self.task.x  # glmnet answers in the units of x
        return Solution(coef * (x.std(axis=0) if self.task.standardize else 1), weights[:, 0] + coef @ x.mean(axis=0))

    def cross_validate(self) -> np.ndarray:
        return self._ask(0)

    def close(self) -> None:
        self.process.communicate()
