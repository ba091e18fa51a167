"""What the recommender knows about a (user, item) pair."""

import numpy as np
from scipy import sparse

from slicehelpers.events.log import EventLog, rows_of, touched
from slicehelpers.tensors.estimator import slice_learn
from slicehelpers.tensors.inputs import Array

_SMOOTHING = 5  # events added to each total, so that a rare user or item is not blown up
_SMALLEST_CUT = 4
_PAIRS_AT_ONCE = 50_000


class Features:
    """A pair's general features, in this order, and the user's own events on the item.

    1. Taste: the target's and the summed slices' low-rank scores, cut to ranks 4, 8, 16 and so on,
       each scaled to unit size over the user's items and passed through arcsinh.
    2. The item's log count in each behaviour, centred.
    3. The user's log count in each behaviour, centred.
    """

    def __init__(self, log: EventLog, target: str, rank: int) -> None:
        self.log, self.target = log, target
        self.sides = [name for name in log.behaviors if name != target]
        self.touched = touched(log)
        self.item_counts, self.user_counts = (_log_counts(log, axis) for axis in (0, 1))
        self.views: list[tuple[Array, int]] = []  # each a weight per behaviour, and a rank
        if rank := min(rank, *log.shape[1:]):
            self._learn_taste(rank)
        self.width = len(self.views) + 2 * len(log.behaviors)

    def _learn_taste(self, rank: int) -> None:
        per_item, per_user = (self.touched.sum(axis=axis) for axis in (0, 1))
        scales = (per_user + _SMOOTHING) ** -0.5, (per_item + _SMOOTHING) ** -0.5
        fit = slice_learn([_scaled(events, *scales) for events in self.log.slices], rank)
        # Scaling each user to unit size would otherwise magnify an empty row's rounding error.
        self._U = fit.U.astype(np.float32) * (per_user > 0)[:, None]
        self._V, self._cores = fit.V.astype(np.float32), fit.cores.astype(np.float32)
        cuts = [cut for cut in _SMALLEST_CUT * 2 ** np.arange(20) if cut < rank] + [rank]
        is_target = np.array([name == self.target for name in self.log.behaviors], np.float32)
        mixes = [is_target, np.ones_like(is_target)] if self.sides else [is_target]
        self.views = [(mix, cut) for mix in mixes for cut in cuts]

    def general(self, rows: Array, items: Array) -> Array:
        """Return the general features of pairs, one pair per row."""
        table = np.empty((len(rows), self.width), np.float32)
        taste = table[:, : len(self.views)]
        for first in range(0, len(rows), _PAIRS_AT_ONCE):
            part = slice(first, first + _PAIRS_AT_ONCE)
            users, which = np.unique(rows[part], return_inverse=True)
            for column, (mix, cut) in enumerate(self.views):
                left, right = self._profiles(users, mix, cut)[which], self._V[items[part], :cut]
                taste[part, column] = np.arcsinh(np.einsum("pr,pr->p", left, right))
        table[:, len(self.views) :] = np.hstack([self.item_counts[items], self.user_counts[rows]])
        return table

    def weighted_sum(self, rows: Array, weights: Array) -> Array:
        """Return ``general(...) @ weights`` for these users and every item, as a matrix."""
        taste, of_item, of_user = self.parts(weights.astype(np.float32))
        total = (self.user_counts[rows] @ of_user)[:, None] + self.item_counts @ of_item
        term = np.empty_like(total)
        for (mix, cut), weight in zip(self.views, taste):
            np.matmul(self._profiles(rows, mix, cut), self._V[:, :cut].T, out=term)
            np.arcsinh(term, out=term)
            term *= weight
            total += term
        return total

    def parts(self, columns: Array) -> list[Array]:
        """Split the last axis into taste, item counts and user counts."""
        return np.split(columns, len(self.views) + np.array([0, len(self.log.behaviors)]), axis=-1)

    def own(self, rows: Array, items: Array) -> Array:
        """Return a 0/1 column for each behaviour but the target."""
        table = np.zeros((len(rows), len(self.sides)), np.float32)
        for column, name in enumerate(self.sides if len(rows) else []):
            table[:, column] = self.log[name][rows, items]
        return table

    def taste_shares(self, rows: Array, items: Array) -> Array:
        """Return the share of each taste score that each behaviour's core supplies."""
        shares = np.zeros((len(rows), len(self.views), len(self.log.behaviors)))
        for column, (mix, cut) in enumerate(self.views):
            left = self._U[rows, :cut].astype(float) @ self._cores[:, :cut, :cut]
            terms = np.einsum("kpr,pr->pk", left, self._V[items, :cut]) * mix
            total = terms.sum(axis=1, keepdims=True)
            np.divide(terms, total, out=shares[:, column], where=total != 0)
        return shares

    def _profiles(self, rows: Array, mix: Array, cut: int) -> Array:
        """Rows whose products with V are scores of mean square 1, as V is orthonormal."""
        profiles = self._U[rows, :cut] @ np.tensordot(mix, self._cores[:, :cut, :cut], 1)
        sizes = np.linalg.norm(profiles, axis=1, keepdims=True) / len(self._V) ** 0.5
        return profiles / np.maximum(sizes, 1e-9)


def _scaled(events: sparse.csr_array, by_row: Array, by_column: Array) -> sparse.csr_array:
    data = by_row[rows_of(events)] * by_column[events.indices]
    return sparse.csr_array((data, events.indices, events.indptr), shape=events.shape)


def _log_counts(log: EventLog, axis: int) -> Array:
    counts = np.log1p(np.column_stack([events.sum(axis=axis) for events in log.slices]))
    return (counts - counts.mean(axis=0)).astype(np.float32)
