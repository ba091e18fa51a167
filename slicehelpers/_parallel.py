"""Run independent tasks through joblib, with a progress bar."""

from collections.abc import Callable, Sequence
from typing import Any

import joblib
from tqdm.auto import tqdm

from slicehelpers._threads import single_blas_thread


def run_tasks(
    work: Callable[..., Any], tasks: Sequence[tuple], *, n_jobs: int, progress: bool, label: str
) -> list[Any]:
    """Return ``work(*task)`` for each task, in order, whichever backend joblib is set to."""
    calls = (joblib.delayed(_reproducibly)(work, task) for task in tasks)
    results = joblib.Parallel(n_jobs=n_jobs, return_as="generator")(calls)
    try:
        return list(tqdm(results, label, total=len(tasks), leave=False, disable=not progress))
    finally:
        results.close()  # after an interrupt, this stops the workers


def _reproducibly(work: Callable[..., Any], task: tuple) -> Any:
    with single_blas_thread():
        return work(*task)
