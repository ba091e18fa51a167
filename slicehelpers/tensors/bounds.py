"""The paper's bounds, and the quantities they depend on, for n slices of size m × m.

Sizes may be arrays. Upper bounds come term by term, without the paper's unspecified constant c.
"""

from typing import Any

import numpy as np

from slicehelpers.tensors.dense import singular_values
from slicehelpers.tensors.inputs import as_dense, as_ranks


def gamma(M: Any, r: int) -> float:
    """Return γ_M: the weaker unfolding's r-th squared singular value, times r / (m1 m2 n).

    Examples
    --------
    >>> round(gamma(np.ones((3, 4, 4)), 1), 12)
    1.0
    """
    M = as_dense(M, "gamma")
    r, _ = as_ranks(r, *M.shape[1:])
    weakest = min(singular_values(M, mode)[r - 1] for mode in (1, 2))
    return float(weakest**2 * r / M.size)


def delta(variances: Any) -> float:
    """Return the unbalance δ of noise whose entries have these variances, shape (n, m1, m2).

    δ² is the variance, across the rows of an unfolding, of a row's summed noise variance; the
    larger of the two unfoldings counts. We read this definition off the proof of Theorem 2.

    Examples
    --------
    >>> delta([[[1, 1], [0, 0]]])
    1.0
    """
    variances = as_dense(variances, "delta")
    if not (variances >= 0).all():
        raise ValueError("delta takes the variances of the noise, which cannot be negative or NaN.")
    return float(max(variances.sum(axis=(0, other)).std() for other in (1, 2)))


def minimax_terms(m: Any, n: Any, r: Any) -> dict[str, Any]:
    """Return the Bayes risks of Proposition 2's two priors. The larger bounds any estimator.

    "cores" is r² / (18 m²) and "subspaces" is r / (6 m (n + 2)).
    """
    m, n, r = _positive(m=m, n=n, r=r)
    return {"cores": r**2 / (18 * m**2), "subspaces": r / (6 * m * (n + 2))}


def theorem_terms(m: Any, n: Any, r: Any, *, K: Any, gamma: Any, delta: Any = 0) -> dict[str, Any]:
    """Return the terms "cores", "subspaces" and "unbalance" of Theorem 2's bound on the SMSE.

    Theorem 1 is the case δ = 0. K⁶ bounds the noise's sixth moment: for Gaussian noise,
    K = 15^(1/6) times the standard deviation.
    """
    m, n, r, gamma = _positive(m=m, n=n, r=r, gamma=gamma)
    return {
        "cores": K**2 * r**2 / m**2,
        "subspaces": K**2 * (K**4 + 1) * r**2 / (gamma**2 * m * n),
        "unbalance": (K**2 + 1) * r**2 * delta**2 / (gamma**2 * m**3 * n**2),
    }


def corollary_terms(
    m: Any, n: Any, r: Any, p: Any, *, gamma: Any, delta: Any = 0
) -> dict[str, Any]:
    """Return the five terms of Corollary 1, for entries observed with probability p.

    In the paper's order: "cores", "subspaces", "sixth moment", "fourth moment", "unbalance".
    """
    m, n, r, p, gamma = _positive(m=m, n=n, r=r, p=p, gamma=gamma)
    if np.any(p > 1):
        raise ValueError(f"p is a probability, at most 1; got {p}.")
    shared = r**2 / gamma**2
    return {
        "cores": r**2 / (m**2 * p),
        "subspaces": shared / (m * n * p**3),
        "sixth moment": shared / (m**4 * n**2 * p**5),
        "fourth moment": shared / (m**2 * n * p**4),
        "unbalance": shared * delta**2 / (m**3 * n**2 * p),
    }


def dof_mse(m: Any, n: Any, r: Any, sd: Any = 0.1) -> Any:
    """Return the degrees-of-freedom law σ² (n r² + 2r(m − r)) / (m² n). Not in the paper.

    It predicts slice learning's MSE for equal noise variances and a strong signal.

    Examples
    --------
    >>> float(dof_mse(10, 3, 10, sd=2))
    4.0
    """
    m, n, r = _positive(m=m, n=n, r=r)
    return sd**2 * (n * r**2 + 2 * r * (m - r)) / (m**2 * n)


def _positive(**named: Any) -> list[Any]:
    """Return the values as floats, since powers of integer arrays overflow."""
    values = {name: np.asarray(value, float)[()] for name, value in named.items()}
    for name, value in values.items():
        if not np.all(value > 0):
            raise ValueError(f"{name} must be above 0; got {named[name]!r}.")
    if np.any(values["r"] > values["m"]):
        raise ValueError("The rank r must be from 1 to m.")
    return list(values.values())
