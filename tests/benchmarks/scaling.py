"""What nesting costs, and what a second core gives."""

from collections.abc import Iterator

import numpy as np

from tests.benchmarks.cases import SCALING
from tests.benchmarks.product import measure
from tests.benchmarks.report import Request, duration, header, row, verdict

NESTING_RATIO = 3
CORES_RATIO = 1.6


def scaling(request: Request) -> Iterator[str]:
    cases = SCALING if request.wants("scaling") else []
    if cases:
        nesting = ["Curve", "With nested score", f"Ratio (at most {NESTING_RATIO})"]
        yield header("Nesting and cores", ["Job", *nesting, "One core", f"Gain (at least {CORES_RATIO})", "Results"])
    for case in cases:
        dataset = case.dataset(request.small)
        one, two = measure(case, dataset, threads=1), measure(case, dataset, threads=2)
        nested = measure(case, dataset, nested=True, threads=2)
        cost, gain = nested.seconds / two.seconds, one.seconds / two.seconds
        same = np.array_equal(one.curve, two.curve) and np.array_equal(one.solution.coef, two.solution.coef)
        yield row(
            case.name,
            duration(two.seconds),
            duration(nested.seconds),
            verdict(f"{cost:.2f}×", cost <= NESTING_RATIO),
            duration(one.seconds),
            verdict(f"{gain:.2f}×", gain >= CORES_RATIO),
            verdict("identical" if same else "different", same),
        )
