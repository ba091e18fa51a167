"""Run a trial over a grid of parameters, several times each."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from slicehelpers._checks import whole_number
from slicehelpers._parallel import run_tasks


def sweep(
    trial: Callable[..., Any],
    *,
    replications: int = 1,
    seed: int = 0,
    n_jobs: int = -1,
    progress: bool = True,
    **grid: Any,
) -> pd.DataFrame:
    """Call ``trial(rng, **parameters)`` at every point of a grid, `replications` times each.

    Every call has its own random stream, fixed by `seed`, its place in the grid and its
    replication. So results do not depend on the workers, and more replications extend a run.

    Parameters
    ----------
    trial : function
        Returns a dict of results, or a list of such dicts or a DataFrame for several rows.
    n_jobs : int
        Worker processes; -1 is one per core. ``joblib.parallel_config`` picks the backend.
    **grid
        For each parameter, its values. A single number or string is held fixed.

    Returns
    -------
    DataFrame
        The parameters, "replication" and the results.

    Examples
    --------
    >>> sweep(lambda rng, m: {"area": m * m}, m=[2, 3], n_jobs=1, progress=False)
       m  replication  area
    0  2            0     4
    1  3            0     9
    """
    replications, seed = whole_number("replications", replications), whole_number("seed", seed, 0)
    axes = {name: _axis(name, values) for name, values in grid.items()}
    points = [dict(zip(axes, values)) for values in product(*axes.values())]
    tasks = [
        (trial, point, replication, np.random.SeedSequence(seed, spawn_key=(place, replication)))
        for place, point in enumerate(points)
        for replication in range(replications)
    ]
    label = getattr(trial, "__name__", "sweep")
    results = run_tasks(_run, tasks, n_jobs=n_jobs, progress=progress, label=label)
    return pd.DataFrame([row for rows in results for row in rows])


def _axis(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not np.iterable(values):
        return [values]
    if isinstance(values, set | frozenset):
        values = sorted(values)  # a set's order, and so each point's seed, varies between runs
    if not (values := list(values)):
        raise ValueError(f"The grid has no values for {name}.")
    return values


def _run(
    trial: Callable[..., Any], point: dict[str, Any], replication: int, seed: np.random.SeedSequence
) -> list[dict[str, Any]]:
    try:
        result = trial(np.random.default_rng(seed), **point)
    except Exception as error:
        error.add_note(f"In the trial with {point}, replication {replication}.")
        raise
    if isinstance(result, pd.DataFrame):
        result = result.to_dict("records")
    rows = result if isinstance(result, list) else [result]
    if not all(isinstance(row, Mapping) for row in rows):
        raise ValueError(f'The trial must return a dict such as {{"mse": 0.1}}; got {result!r}.')
    if clashes := [
        key for row in rows for key in point if key in row and np.any(row[key] != point[key])
    ]:
        raise ValueError(f"The trial's result {clashes[0]!r} would hide that parameter; rename it.")
    return [{**point, "replication": replication, **row} for row in rows]
