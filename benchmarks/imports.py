"""The time to import the package, over that of NumPy, SciPy's linear algebra and pandas."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.measure import Result, timed


def _seconds(code: str) -> float:
    return timed(lambda: subprocess.run([sys.executable, "-c", code], check=True), 9)[0]


def run() -> Iterator[Result]:
    base = _seconds("import numpy, scipy.linalg, scipy.sparse.linalg, pandas")
    # Names load on first use, so the second line is the fairer one.
    for code in (
        "import slicehelpers",
        "from slicehelpers import slice_learn, read_events, evaluate",
    ):
        seconds = _seconds(code)
        yield Result(code, seconds / base, at_most=1.5, detail=f"({seconds:.2f} s, {base:.2f} s)")
