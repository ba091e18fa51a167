"""The methods that `evaluate` compares. Each sees a training log and nothing else."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from slicehelpers.events.log import EventLog, rows_of, touched
from slicehelpers.tensors.estimator import slice_learn
from slicehelpers.tensors.fit import SliceFit
from slicehelpers.tensors.inputs import Array

Score = Callable[[Array], Array]


class Methods:
    """Gives a method's score function, or one for each setting that validation may pick.

    Low-rank methods are fitted once at the largest rank, then truncated.
    """

    def __init__(
        self,
        train: EventLog,
        target: str,
        ranks: Sequence[int],
        scorers: Mapping[str, Any],
        recommender_options: Mapping[str, Any],
    ) -> None:
        self._train, self._target, self._events = train, target, train[target]
        self._ranks = sorted({min(rank, *train.shape[1:]) for rank in ranks})
        self._scorers, self._recommender_options = scorers, recommender_options

    def __getitem__(self, name: str) -> Any:
        if name not in self._scorers:
            return BUILT_IN[name](self)
        scorer = self._scorers[name]
        if callable(scorer):
            return scorer(self._train, self._target)
        from sklearn.base import clone

        return clone(scorer).set_params(target=self._target).fit(self._train)._scores

    @cached_property
    def _all_slices(self) -> SliceFit:
        return self._fit(self._train.slices)

    def _fit(self, slices: list[Any]) -> SliceFit:
        fit = slice_learn(slices, self._ranks[-1])
        # An empty row should tie everywhere, and not be ranked by its rounding error.
        rows, columns = (np.any([x.sum(axis=axis) for x in slices], axis=0) for axis in (1, 0))
        U, V = fit.U * np.c_[rows], fit.V * np.c_[columns]
        return SliceFit(*(part.astype(np.float32) for part in (U, V, fit.cores)))

    def _truncations(self, fit: SliceFit, k: int = 0) -> dict[int, Score]:
        return {r: _product(fit.U, fit.V, r, fit.cores[k, :r, :r]) for r in self._ranks}

    def _naive(self) -> dict[int, Score]:
        return self._truncations(self._fit([self._events]))

    def _summed_svd(self) -> dict[int, Score]:
        return self._truncations(self._fit([touched(self._train)]))

    def _slice(self) -> dict[int, Score]:
        return self._truncations(self._all_slices, self._train.behaviors.index(self._target))

    def _matrix(self) -> dict[tuple[int, str], Score]:
        """The target's block of one unfolding's truncated SVD: U Uᵀ X, or X V Vᵀ."""
        U, V, events = self._all_slices.U, self._all_slices.V, self._events.astype(np.float32)
        factors = {"mode 1": (U, events.T @ U), "mode 2": (events @ V, V)}
        return {
            (r, mode): _product(*pair, r) for mode, pair in factors.items() for r in self._ranks
        }

    def _popularity(self) -> Score:
        counts = self._events.sum(axis=0)
        return lambda rows: np.broadcast_to(counts, (len(rows), len(counts)))

    def _own_events(self) -> Score:
        """Own events first, the behaviour that most often goes with the target deciding."""
        sides = [self._train[name] for name in self._train.behaviors if name != self._target]
        sides.sort(key=lambda side: side.multiply(self._events).nnz / max(side.nnz, 1))
        counts = self._events.sum(axis=0)
        tie_break = counts / (counts.max() + 1)

        def score(rows: Array) -> Array:
            scores = np.tile(tie_break, (len(rows), 1))
            for strength, side in enumerate(sides[-24:]):  # more would round the tie-break away
                own = side[rows]
                scores[rows_of(own), own.indices] += 2.0**strength
            return scores

        return score

    def _recommender(self) -> Score:
        from slicehelpers.events.recommender import Recommender

        return Recommender(self._target, **self._recommender_options).fit(self._train)._scores


BUILT_IN: dict[str, Callable[[Methods], Any]] = {
    "Naive": Methods._naive,
    "Matrix": Methods._matrix,
    "Slice": Methods._slice,
    "Popularity": Methods._popularity,
    "Own events": Methods._own_events,
    "Summed SVD": Methods._summed_svd,
    "Recommender": Methods._recommender,
}


def _product(left: Array, right: Array, rank: int, core: Array | None = None) -> Score:
    def score(rows: Array) -> Array:
        profiles = left[rows, :rank] if core is None else left[rows, :rank] @ core
        return np.dot(profiles, right[:, :rank].T)

    return score
