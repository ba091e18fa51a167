"""Time to an RMSE of 1e-5 on both settings of Figure 11: refined completion against convex."""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np

import slicehelpers as sh
from benchmarks.measure import Result, speedup

GOAL = 1e-5


def run() -> Iterator[Result]:
    for m, n, r, draws in (((20, 30), 40, 2, 15), ((200, 200), 200, 10, 1)):
        refined, convex, errors = zip(*(_race(m, n, r, seed) for seed in range(draws)))
        size = f"{m[0]} × {m[1]} × {n}"
        yield Result(f"{size}, worst final RMSE", max(errors), at_most=1e-8)
        yield speedup(f"{size}, speed over the convex method", median(convex), median(refined), 20)


def _race(m: tuple[int, int], n: int, r: int, seed: int) -> tuple[float, float, float]:
    rng = np.random.default_rng(seed)
    M = sh.low_tucker_rank(m, n, (r, r, r), rng=rng)
    mask = rng.random(M.shape) < 0.6
    rounds, started = [], time.perf_counter()
    fit = sh.complete(
        M, r, mask, True, callback=lambda fit: rounds.append((time.perf_counter(), fit))
    )
    refined = next(at for at, fit in rounds if sh.mse(fit, M) < GOAL**2) - started

    # The convex method gets the better of the paper's step and our default.
    convex = []
    for prox_index in (1, None):
        options = {"prox_index": prox_index, "tol": 1e-5, "truth": M}
        history = sh.convex_recover(M, 0, mask, **options).history
        convex.append(history["seconds"][history["rmse"] < GOAL][0])
    return refined, min(convex), sh.mse(fit, M) ** 0.5
