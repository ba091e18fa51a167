"""Tensor completion as noisy recovery (Appendix G)."""

import warnings
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from slicehelpers._checks import number, whole_number
from slicehelpers._threads import blas_threads_for
from slicehelpers.tensors.estimator import slice_learn
from slicehelpers.tensors.fit import SliceFit, zero_fit
from slicehelpers.tensors.inputs import (
    Array,
    Rank,
    as_slices,
    largest_entry,
    observed_part,
    shape_of,
)
from slicehelpers.tensors.rank import choose_ranks_with_gaps
from slicehelpers.tensors.refine import refine_fit


def complete(
    X: Any,
    rank: Rank,
    mask: Any = None,
    refine: bool = False,
    *,
    tol: float = 1e-10,
    max_iter: int = 500,
    callback: Callable[[SliceFit], object] | None = None,
) -> SliceFit:
    """Estimate a tensor from some of its entries.

    The paper's method sets missing entries to zero, divides by the observed share and runs
    `slice_learn`. The fit is a low-rank estimate of every entry, the observed ones too.

    Parameters
    ----------
    X : array of shape (n, m1, m2), or a sequence of n dense or SciPy sparse matrices
        An entry is missing if it is NaN, False in `mask`, or not stored in a sparse slice.
        A stored zero is an observation.
    rank : int, (int, int) or "auto"
        As in `slice_learn`. "auto" picks the rank that best predicts a tenth of the observed
        entries from the rest.
    mask : boolean array of the shape of X, optional
        True where observed. For dense input.
    refine : bool
        Fill the gaps from the fit and refit until it settles. For dense input; not in the paper.
    tol, max_iter
        Refinement stops when a round changes the estimate by less than `tol` of its size, or
        with a warning after `max_iter` rounds.
    callback : function, optional
        Called with the one-shot fit, then with the fit of each round.

    Examples
    --------
    >>> X = np.einsum("k,i,j->kij", [1, 2], [1, 2, 3, 4], [1.0, 2, 3])
    >>> X[1, 3, 2] = np.nan
    >>> print(complete(X, 1, refine=True).slice(1)[3, 2].round(6))
    24.0
    """
    slices = as_slices(X)
    tol, max_iter = number("tol", tol), whole_number("max_iter", max_iter)
    if isinstance(slices, list):
        if refine or mask is not None:
            raise ValueError(
                "refine=True and mask need dense input: use an array with NaN where entries are "
                "missing. In a sparse slice, the stored entries are the observed ones."
            )
        observed: Any = [_stored_entries(*both) for both in zip(X, slices)]
        per_slice = np.array([piece.nnz for piece in observed])
        per_row = sum(np.diff(piece.indptr) for piece in observed)
        per_column: Any = sum(np.bincount(p.indices, minlength=p.shape[1]) for p in observed)
    else:
        observed, seen = observed_part(slices, mask)
        in_rows = np.count_nonzero(seen, axis=2)
        per_slice, per_row, per_column = in_rows.sum(1), in_rows.sum(0), seen.any(axis=(0, 1))
    if not per_slice.any():
        raise ValueError("Nothing is observed: every entry of X is NaN, masked or not stored.")

    if isinstance(rank, str) and rank == "auto" and not isinstance(observed, list):
        largest_entry(observed)
        if (rank := choose_ranks_with_gaps(observed, seen)) == (0, 0):
            return zero_fit(observed)
    unscaled = slice_learn(observed, rank)
    _warn_of_unobserved(slice=per_slice, row=per_row, column=per_column)
    share = per_slice.sum() / prod(shape_of(slices))
    fit = SliceFit(unscaled.U, unscaled.V, unscaled.cores / share)
    if callback:
        callback(fit)
    if refine and fit.cores.any():
        with blas_threads_for(seen.size):
            fit = refine_fit(fit, observed, seen, tol, max_iter, callback)
    return fit


def _stored_entries(given: Any, converted: sparse.csr_array) -> sparse.csr_array:
    """Drop stored NaNs. A dense slice among sparse ones is observed at its zeros too."""
    if not sparse.issparse(given):
        known = np.nonzero(~np.isnan(given))
        return sparse.csr_array((np.asarray(given, float)[known], known), shape=converted.shape)
    if not np.isnan(converted.data).any():
        return converted
    entries = converted.tocoo()
    keep = ~np.isnan(entries.data)
    positions = (entries.row[keep], entries.col[keep])
    return sparse.csr_array((entries.data[keep], positions), shape=converted.shape)


def _warn_of_unobserved(**counts: Array | Any) -> None:
    for name, count in counts.items():
        empty = np.flatnonzero(count == 0)
        if empty.size:
            others = f" and {empty.size - 1} more" if empty.size > 1 else ""
            warnings.warn(
                f"Nothing is observed in {name} {empty[0]}{others}, so the estimate there is zero.",
                stacklevel=3,
            )
