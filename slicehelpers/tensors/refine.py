"""Refined completion: fill the gaps from the fit, refit, repeat.

A step of 1 is exactly that, and never fits the observed entries worse. Longer steps, as in
singular value projection (Jain, Meka and Dhillon, arXiv:0909.5457), need far fewer rounds.
"""

import warnings
from collections.abc import Callable

import numpy as np

from slicehelpers.tensors.dense import dense_subspace
from slicehelpers.tensors.fit import SliceFit, fix_signs
from slicehelpers.tensors.inputs import Array


def refine_fit(
    fit: SliceFit,
    observed: Array,
    seen: Array,
    tol: float,
    max_iter: int,
    callback: Callable[[SliceFit], object] | None,
) -> SliceFit:
    """Lower the squared error on the entries that are `seen`, keeping the rank of `fit`."""
    estimate = fit.to_dense(max_gb=np.inf)
    residual = _residual(observed, seen, estimate)
    misfit = np.vdot(residual, residual)
    step = float(seen.size / np.count_nonzero(seen))
    filled = np.empty_like(estimate)
    for _ in range(max_iter):
        while True:
            np.multiply(residual, step, out=filled)
            filled += estimate
            new_fit = _refit(filled, fit)
            new_estimate = new_fit.to_dense(max_gb=np.inf)
            new_residual = _residual(observed, seen, new_estimate)
            new_misfit = np.vdot(new_residual, new_residual)
            if new_misfit <= misfit or step == 1:
                break
            step = max(1.0, step / 3)
        estimate -= new_estimate
        residual -= new_residual
        change, seen_change = np.vdot(estimate, estimate), np.vdot(residual, residual)
        fit, estimate, residual, misfit = new_fit, new_estimate, new_residual, new_misfit
        if callback:
            callback(fit)
        if change <= tol**2 * np.vdot(fit.cores, fit.cores) or seen_change == 0:
            return fit
        # Barzilai–Borwein: one over the share of the last move that was observed.
        step = max(1.0, change / seen_change)
    warnings.warn(
        f"Refinement did not converge in {max_iter} rounds. Too little may be observed for this "
        "rank: lower the rank, or raise max_iter or tol.",
        stacklevel=3,
    )
    return fit


def _residual(observed: Array, seen: Array, estimate: Array) -> Array:
    residual = observed - estimate
    residual *= seen
    return residual


def _refit(filled: Array, fit: SliceFit) -> SliceFit:
    """Update each subspace within the other: m²nr operations where a fresh fit takes m³n."""
    r1, r2 = fit.rank
    U = fix_signs(dense_subspace(filled @ fit.V, 1, r1))
    reduced = U.T @ filled
    V = fix_signs(dense_subspace(reduced, 2, r2))
    return SliceFit(U, V, reduced @ V)
