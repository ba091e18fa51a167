"""The Gaussian noise models of Appendices E.2 and E.3."""

import numpy as np

from slicehelpers._checks import Seed, number, whole_number
from slicehelpers.tensors.generators import Size, tensor_shape
from slicehelpers.tensors.inputs import Array


def noise_variances(m: Size, n: int, *, rows: int | None = None, sd: float = 0.1) -> Array:
    """Return each entry's noise variance when the top `rows` rows carry all the noise.

    The mean variance is sd² whatever `rows` is, which at sd = 0.1 is equation (18). The paper's
    models are ``rows=None`` (balanced), ``rows=m // 2`` (half noisy) and ``rows=2``.

    Examples
    --------
    >>> noise_variances(4, 1, rows=2, sd=1)[0, :, 0]
    array([2., 2., 0., 0.])
    """
    n, m1, m2 = tensor_shape(m, n)
    noisy = m1 if rows is None else whole_number("The number of noisy rows", rows, 1, m1)
    variances = np.zeros((n, m1, m2))
    variances[:, :noisy] = number("sd", sd) ** 2 * m1 / noisy
    return variances


def gaussian_noise(
    m: Size,
    n: int,
    *,
    rows: int | None = None,
    correlation: float = 0.0,
    sd: float = 0.1,
    rng: Seed = None,
) -> Array:
    """Draw mean-zero noise with the variances of `noise_variances`.

    `correlation` holds between the same entry of any two slices; at 1 all slices get identical
    noise. The paper's covariance c is ``correlation * sd**2``.
    """
    deviations = np.sqrt(noise_variances(m, n, rows=rows, sd=sd))
    correlation = number("correlation", correlation, 0, 1)
    rng = np.random.default_rng(rng)
    noise = rng.standard_normal(deviations.shape)
    if correlation:
        noise *= np.sqrt(1 - correlation)
        noise += np.sqrt(correlation) * rng.standard_normal(deviations.shape[1:])
    return deviations * noise
