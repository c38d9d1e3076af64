"""Time and memory at ten times the rows, features and targets, and eight times the classes."""

from collections.abc import Iterator
from functools import partial

from tests.benchmarks import data
from tests.benchmarks.cases import Case
from tests.benchmarks.product import measure
from tests.benchmarks.report import Request, duration, header, row

ROWS, FEATURES, TARGETS, CLASSES = 640, 100, 10, 8
CLASSIFIERS = ("svm-l2", "svm-l1", "logistic", "svm-rbf")
REGRESSIONS = ("ols", "ridge", "lasso", "elastic-net", "kernel-ridge", "pls")


def growth(request: Request) -> Iterator[str]:
    if not request.wants("growth"):
        return
    usual = f"{ROWS} × {FEATURES}, {CLASSES} classes or {TARGETS} targets"
    yield header("Growth", ["Model", usual, "10× rows", "10× features", "64 classes or 10× targets"])
    for method in (*CLASSIFIERS, *REGRESSIONS):
        arrays, usual_outputs, more = (
            (data.decoding, CLASSES, 64) if method in CLASSIFIERS else (data.encoding, TARGETS, 100)
        )
        shapes = [
            (ROWS, FEATURES, usual_outputs),
            (10 * ROWS, FEATURES, usual_outputs),
            (ROWS, 10 * FEATURES, usual_outputs),
        ]
        cases = [Case(method, method, partial(arrays, *shape), 0) for shape in (*shapes, (ROWS, FEATURES, more))]
        first, *others = (measure(case, case.dataset(request.small), runs=2) for case in cases)
        grown = (f"{each.seconds / first.seconds:.1f}×, {each.megabytes:.0f} MB" for each in others)
        yield row(method, f"{duration(first.seconds)}, {first.megabytes:.0f} MB", *grown)
