"""How far an estimate is from the truth."""

from typing import Any

import numpy as np

from slicehelpers.tensors.fit import SliceFit
from slicehelpers.tensors.inputs import Array


def mse(estimate: Any, truth: Any) -> float:
    """Return the mean squared error over all entries. `estimate` may be a `SliceFit`.

    Examples
    --------
    >>> mse([[[1, 1]], [[0, 4]]], np.zeros((2, 1, 2)))
    4.5
    """
    difference = _difference(estimate, truth)
    return float(np.square(difference, out=difference).mean())


def slice_mse(estimate: Any, truth: Any) -> Array:
    """Return each slice's mean squared error.

    To check a theorem, average this over noise draws and then take the maximum.
    """
    difference = _difference(estimate, truth)
    if difference.ndim != 3:
        raise ValueError(f"Expected tensors of shape (n, m1, m2); got shape {difference.shape}.")
    return np.einsum("kij,kij->k", difference, difference) / difference[0].size


def smse(estimate: Any, truth: Any) -> float:
    """Return the mean squared error of the worst slice, for one draw of the noise.

    Examples
    --------
    >>> smse([[[1, 1]], [[0, 4]]], np.zeros((2, 1, 2)))
    8.0
    """
    return float(slice_mse(estimate, truth).max())


def subspace_distance(U: Any, W: Any) -> float:
    """Return ‖P_U − P_W‖_F for two matrices with orthonormal columns, forming no projector.

    Examples
    --------
    >>> round(subspace_distance([[1], [0]], [[0], [1]]) ** 2, 12)
    2.0
    """
    U, W = np.asarray(U, float), np.asarray(W, float)
    if U.ndim != 2 or W.ndim != 2 or len(U) != len(W):
        raise ValueError(f"Expected two matrices with equally many rows; got {U.shape}, {W.shape}.")
    if any(np.abs(B.T @ B - np.eye(B.shape[1])).max(initial=0) > 1e-5 for B in (U, W)):
        raise ValueError("The columns must be orthonormal; use numpy.linalg.qr(U)[0].")
    # Each one's part outside the other keeps tiny angles that r − ‖UᵀW‖² would round away.
    overlap = U.T @ W
    return float(np.hypot(np.linalg.norm(W - U @ overlap), np.linalg.norm(U - W @ overlap.T)))


def _difference(estimate: Any, truth: Any) -> Array:
    a, b = (
        x.to_dense() if isinstance(x, SliceFit) else np.asarray(x, float) for x in (estimate, truth)
    )
    if a.shape != b.shape:
        raise ValueError(f"The estimate has shape {a.shape} but the truth has shape {b.shape}.")
    return np.asarray(a - b)
