import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import slicehelpers as sh


def test_errors_follow_their_definitions(rng):
    A, B = rng.normal(size=(2, 3, 4, 5))
    per_slice = [np.linalg.norm(a - b) ** 2 / 20 for a, b in zip(A, B)]
    assert_allclose(sh.slice_mse(A, B), per_slice)
    assert sh.mse(A, B) == pytest.approx(np.mean(per_slice))
    assert sh.smse(A, B) == pytest.approx(max(per_slice))
    with pytest.raises(ValueError, match="shape"):
        sh.mse(A[0], B)


def test_subspace_distance_is_the_distance_between_projectors(rng):
    U, W = (np.linalg.qr(rng.normal(size=(9, r)))[0] for r in (3, 5))
    assert sh.subspace_distance(U, W) == pytest.approx(np.linalg.norm(U @ U.T - W @ W.T))
    assert sh.subspace_distance([[1], [0]], [[1], [1e-12]]) / 1e-12 == pytest.approx(np.sqrt(2))
    with pytest.raises(ValueError, match="orthonormal"):
        sh.subspace_distance(2 * U, W)


def test_unfoldings_lay_the_slices_side_by_side(rng):
    X = rng.normal(size=(3, 4, 5))
    assert_array_equal(sh.unfold(X, 1), np.hstack(list(X)))
    assert_array_equal(sh.unfold(X, 2), np.hstack([piece.T for piece in X]))
    assert_array_equal(sh.unfold(X, 3), [piece.ravel() for piece in X])
