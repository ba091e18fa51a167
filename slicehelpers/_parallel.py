"""Run independent tasks through joblib, with a progress bar."""

import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import joblib
from tqdm.auto import tqdm

from slicehelpers._threads import single_blas_thread


def run_tasks(
    work: Callable[..., Any],
    tasks: Sequence[tuple],
    *,
    n_jobs: int | None,
    progress: bool,
    label: str,
) -> list[Any]:
    """Return ``work(*task)`` for each task, in order, whichever backend joblib is set to."""
    calls = (joblib.delayed(_run)(work, task, os.getpid()) for task in tasks)
    stream = joblib.Parallel(n_jobs=n_jobs if len(tasks) > 1 else 1, return_as="generator")(calls)
    try:
        done = list(tqdm(stream, label, total=len(tasks), leave=False, disable=not progress))
    finally:
        stream.close()  # after an interrupt, this stops the workers
    for message, category in dict.fromkeys(note for _, notes in done for note in notes):
        warnings.warn(message, category, stacklevel=3)
    return [result for result, _ in done]


def _run(work: Callable[..., Any], task: tuple, caller: int) -> tuple[Any, list[tuple[str, Any]]]:
    """Return the result, and the warnings that a caller in another process would miss."""
    with single_blas_thread():
        if os.getpid() == caller:
            return work(*task), []
        with warnings.catch_warnings(record=True) as caught:
            return work(*task), [(str(note.message), note.category) for note in caught]
