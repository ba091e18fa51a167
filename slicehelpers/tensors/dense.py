"""Singular vectors of the unfoldings of a dense tensor."""

from typing import Any

import numpy as np

from slicehelpers._checks import whole_number
from slicehelpers.tensors.inputs import Array, as_dense

# A Gram matrix squares the condition number. Below this relative gap we pay for an SVD.
_SMALLEST_SAFE_GAP = 1e-7


def unfold(X: Any, mode: int) -> Array:
    """Return the mode-1, mode-2 or mode-3 unfolding of a dense tensor.

    Mode 1 is [X¹ … Xⁿ], mode 2 is [X¹ᵀ … Xⁿᵀ], and mode 3 has one row per slice.

    Examples
    --------
    >>> unfold([[[1, 2]], [[3, 4]]], 1)
    array([[1., 2., 3., 4.]])
    """
    X = as_dense(X, "unfold")
    axis = whole_number("mode", mode, 1, 3) % 3
    return np.moveaxis(X, axis, 0).reshape(X.shape[axis], -1)


def gram(X: Array, mode: int) -> Array:
    """Return A Aᵀ for the mode-1 or mode-2 unfolding A, without copying the whole tensor."""
    n, m1, m2 = X.shape
    if mode == 2:
        stacked = X.reshape(-1, m2)
        return stacked.T @ stacked
    total = np.zeros((m1, m1))
    # Narrow slices go side by side, to be wide enough for BLAS. Wide ones need no copy.
    step = 1 if m2 >= 128 else 2048 // m2
    for first in range(0, n, step):
        part = X[first : first + step].transpose(1, 0, 2).reshape(m1, -1)
        total += part @ part.T
    return total


def top_eigenpairs(symmetric: Array, count: int) -> tuple[Array, Array]:
    """Return the largest eigenvalues, descending, and their eigenvectors."""
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def dense_subspace(X: Array, mode: int, rank: int) -> Array:
    """Return the top left singular vectors of an unfolding."""
    side = X.shape[mode]
    if side * side <= X.size:
        values, vectors = top_eigenpairs(gram(X, mode), rank + 1)
        if rank == side or values[-2] - values[-1] > _SMALLEST_SAFE_GAP * values[0]:
            return vectors[:, :rank]
        wide = np.transpose(np.linalg.qr(unfold(X, mode).T, mode="r"))
        return np.linalg.svd(wide)[0][:, :rank]
    return pad_basis(np.linalg.svd(unfold(X, mode), full_matrices=False)[0][:, :rank], rank)


def singular_values(X: Array, mode: int) -> Array:
    """Return all singular values of an unfolding, descending."""
    return np.linalg.svd(unfold(X, mode).T, compute_uv=False)


def pad_basis(basis: Array, rank: int) -> Array:
    """Add orthonormal columns until there are `rank`."""
    missing = rank - basis.shape[1]
    if missing == 0:
        return basis
    # Householder QR turns zero columns into directions orthogonal to the rest.
    return np.linalg.qr(np.hstack([basis, np.zeros((len(basis), missing))]))[0]
