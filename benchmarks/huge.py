"""One sparse fit of 100 million simulated events: 1M users, 200,000 items, rank 20."""

from collections.abc import Iterator

import slicehelpers as sh
from benchmarks.measure import Result, in_fresh_process, timed


def run() -> Iterator[Result]:
    seconds, peak = in_fresh_process(_fit)
    yield Result("seconds to fit", seconds)
    yield Result("peak GB, the simulation included", peak, at_most=12)


def _fit() -> float:
    log = sh.simulate_log(1_000_000, 200_000, {"listen": 50, "download": 30, "collect": 20})
    return timed(lambda: sh.slice_learn(log.slices, 20), 1)[0]
