"""Subspaces that unbalanced noise cannot bias.

Independent noise adds its variances to the diagonal of the Gram matrix and, on average, nothing
elsewhere. HeteroPCA (Zhang, Cai and Wu, arXiv:1810.08316) deletes that diagonal and re-imputes
it from the low-rank fit. Directions are admitted in groups of similar strength (Zhou and Chen,
arXiv:2303.06198), so that the hole left by a strong one cannot swamp a weak one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from slicehelpers.tensors.dense import gram, top_eigenpairs
from slicehelpers.tensors.inputs import Array, Slices, shape_of
from slicehelpers.tensors.lanczos import lanczos
from slicehelpers.tensors.sparse import is_small, sparse_unfolding

# Given what to subtract from the Gram matrix's diagonal and a count, the top eigenpairs.
_Solver = Callable[[Array, int], tuple[Array, Array]]

_GROUP_CONDITION = 4
_ROUNDS_PER_GROUP = 30
_SETTLED = 1e-4


def debiased_subspace(X: Slices, mode: int, rank: int, tol: float) -> Array:
    """Return the top eigenvectors of an unfolding's Gram matrix with its diagonal re-imputed."""
    n, m1, m2 = shape_of(X)
    if not isinstance(X, list):
        solve, diagonal = _dense_solver(gram(X, mode))
    elif is_small((A := sparse_unfolding(X, mode)).shape[0], rank):
        solve, diagonal = _dense_solver((A @ A.T).toarray())
    else:
        solve, diagonal = _sparse_solver(A, tol)
    values, vectors = solve(np.zeros_like(diagonal), rank)
    if _looks_balanced(diagonal, values, vectors, columns=n * m1 * m2 // len(diagonal)):
        return vectors
    return _reimpute(solve, diagonal, rank)


def _dense_solver(G: Array) -> tuple[_Solver, Array]:
    return lambda bias, count: top_eigenpairs(G - np.diag(bias), count), G.diagonal()


def _sparse_solver(A: Any, tol: float) -> tuple[_Solver, Array]:
    def solve(bias: Array, count: int) -> tuple[Array, Array]:
        def apply(block: Array) -> Array:
            return A @ (A.T @ block) - bias[:, None] * block

        return lanczos(apply, A.shape[0], count, tol, np.float64)

    return solve, A.power(2).sum(axis=1)


def _looks_balanced(diagonal: Array, values: Array, vectors: Array, columns: int) -> bool:
    """Whether the plain fit leaves every row the same noise, within four standard errors.

    Then there is no bias to remove, and at a high rank, imputing would only add error.
    """
    rows, rank = vectors.shape
    left_over = diagonal - vectors**2 @ values
    if left_over.sum() <= 1e-12 * diagonal.sum():
        return True
    variances = left_over / (1 - (vectors**2).sum(axis=1)).clip(1e-12)
    by_chance = 2 / max(columns - rank, 1) * (1 + 4 * np.sqrt(2 / (rows - rank)))
    return bool(variances.var() <= by_chance * variances.mean() ** 2)


def _reimpute(solve: _Solver, diagonal: Array, rank: int) -> Array:
    imputed = np.zeros_like(diagonal)
    values, vectors = solve(diagonal, rank)
    admitted = 0
    while admitted < rank:
        similar = values[admitted:] * _GROUP_CONDITION >= values[admitted]
        admitted += max(1, int(similar.sum()))
        for _ in range(_ROUNDS_PER_GROUP):
            # Noise only adds energy, so a row's signal is at most its observed energy.
            fitted = vectors[:, :admitted] ** 2 @ values[:admitted].clip(0)
            previous, imputed = imputed, np.minimum(fitted, diagonal)
            values, vectors = solve(diagonal - imputed, rank)
            if np.abs(imputed - previous).max() <= _SETTLED * abs(values[admitted - 1]):
                break
    return vectors
