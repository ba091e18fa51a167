"""Choose the rank from the data."""

import warnings
from functools import cache

import numpy as np

from slicehelpers.tensors.dense import dense_subspace, singular_values
from slicehelpers.tensors.fit import project
from slicehelpers.tensors.inputs import Array

_PATIENCE = 4  # ranks tried past the best so far


def choose_ranks(X: Array) -> tuple[int, int]:
    """Count the singular values above the Gavish–Donoho threshold (arXiv:1305.5870)."""
    if not X.any():
        return _only_noise()
    # Empty rows and columns would pull the median, our measure of the noise, down to zero.
    X = X[np.ix_(*(X.any(axis=others) for others in ((1, 2), (0, 2), (0, 1))))]
    r1, r2 = (_count_above_noise(X, mode) for mode in (1, 2))
    return (r1, r2) if min(r1, r2) > 0 else _only_noise()


def choose_ranks_with_gaps(observed: Array, seen: Array) -> tuple[int, int]:
    """Pick the rank whose one-shot completion best predicts a tenth of the observed entries.

    The threshold would fail here: the noise that gaps cause is larger where entries are larger.
    """
    held_out = seen & (np.random.default_rng(0).random(seen.shape) < 0.1)
    share = (np.count_nonzero(seen & ~held_out) or 1) / seen.size
    rest, largest = np.where(held_out, 0, observed) / share, min(observed.shape[1:])
    fit = project(rest, dense_subspace(rest, 1, largest), dense_subspace(rest, 2, largest))
    answers = observed[held_out]
    errors = [answers @ answers]
    while len(errors) <= min(largest, np.argmin(errors) + _PATIENCE):
        misses = fit.truncate(len(errors)).to_dense(max_gb=np.inf)[held_out] - answers
        errors.append(misses @ misses)
    best = int(np.argmin(errors))
    return (best, best) if best else _only_noise()


def _only_noise() -> tuple[int, int]:
    warnings.warn(
        'rank="auto" found only noise, so the fit is zero. The signal is too weak, or its rank '
        "is above half the size of a slice; pass a rank to fit one anyway.",
        stacklevel=5,
    )
    return 0, 0


def _count_above_noise(X: Array, mode: int) -> int:
    values = singular_values(X, mode)
    longer_side = X.size // len(values)
    threshold = _threshold_over_median(len(values) / longer_side) * np.median(values)
    rounding = values[0] * longer_side * np.finfo(float).eps
    return int((values > max(threshold, rounding)).sum())


@cache
def _threshold_over_median(aspect: float) -> float:
    """The optimal threshold over the median singular value of pure noise: their ω(β)."""
    root = np.sqrt(aspect**2 + 14 * aspect + 1)
    squared_threshold = 2 * (aspect + 1) + 8 * aspect / (aspect + 1 + root)
    # The Marchenko–Pastur law is smooth in this angle, so the midpoint rule finds its median.
    angles = (np.arange(4000) + 0.5) * np.pi / 4000
    points = 1 + aspect - 2 * np.sqrt(aspect) * np.cos(angles)
    masses = np.sin(angles) ** 2 / points
    median = np.interp(masses.sum() / 2, masses.cumsum() - masses / 2, points)
    return float(np.sqrt(squared_threshold / median))
