"""`implicit`'s ALS on the summed slices, as a scorer whose settings validation picks."""

from collections.abc import Callable
from functools import cache
from itertools import product

from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

import slicehelpers as sh

# Factors, regularisation, and the confidence given to an event.
GRID = list(product((64, 128), (3, 10, 30, 100), (1, 3, 10)))


def als(train: sh.EventLog, target: str) -> dict[tuple[int, int, int], Callable]:
    summed = sparse.csr_matrix(sum(train.slices), dtype="float32")

    def scorer(factors: int, regularization: int, alpha: int) -> Callable:
        @cache  # a setting is fitted only if it is used
        def fitted() -> AlternatingLeastSquares:
            with threadpool_limits(1, "blas"):  # implicit runs its own threads
                model = AlternatingLeastSquares(factors, regularization, alpha, random_state=0)
                model.fit(summed, show_progress=False)
            return model

        return lambda rows: fitted().user_factors[rows] @ fitted().item_factors.T

    return {setting: scorer(*setting) for setting in GRID}
