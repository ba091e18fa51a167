"""Learn how to weigh the features, by logistic regression on an inner hold-out.

Items that a user has never touched and items that they have (viewed, say) are different problems,
so each has a regression. Both estimate log-odds, so their scores share one ranking.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from slicehelpers.events.features import Features
from slicehelpers.events.log import EventLog, rows_of
from slicehelpers.events.splits import TooFewEventsError, split
from slicehelpers.tensors.inputs import Array

_FEWEST_EXAMPLES = 20
_MOST_POSITIVES = 50_000
_MOST_NEGATIVES = 300_000
_NEGATIVES_PER_POSITIVE = 200
_MOST_CELLS = 20_000_000  # of a training table; keeps logs with many behaviours in memory
_CROSSED_SIDES = 6


@dataclass(frozen=True)
class Blend:
    """An untouched pair scores ``general @ discovery``; a touched one, ``expand(...) @ revisit``."""

    discovery: Array
    revisit: Array
    crossed: Array  # the side behaviours whose own events multiply the other features

    def expand(self, general: Array, own: Array) -> Array:
        return _expand(general, own, self.crossed)


def learn_blend(
    log: EventLog,
    final: Features,
    rank: int,
    holdout: str,
    new_only: bool,
    rng: np.random.Generator,
) -> Blend:
    """Learn weights for the `final` features from features fitted without some target events."""
    crossed = np.argsort([-log[name].nnz for name in final.sides], kind="stable")[:_CROSSED_SIDES]

    def inner(kind: str) -> tuple[Features, sparse.csr_array]:
        train, hidden = split(log, final.target, kind, seed=rng)
        return Features(train, final.target, rank), hidden

    try:
        # An entry hold-out can leave no untouched positives, so discovery learns from pairs.
        features, hidden = inner("pair" if holdout == "entry" else holdout)
        discovery, base = _learn_discovery(features, hidden, rng)
    except TooFewEventsError:
        warnings.warn(
            f"Too few {final.target} events to learn a blend from, so a fixed rule ranks the "
            "items: the user's own events first, then taste and popularity.",
            stacklevel=3,
        )
        return _fixed_rule(final, crossed)
    if holdout == "entry" and not new_only:
        features, hidden = inner("entry")
        base += np.log(((hidden > features.touched).nnz + 1) / (hidden.nnz + 1))
    revisit = np.zeros(_width(final, crossed))
    if final.sides and not new_only:
        revisit = _learn_revisit(features, hidden, crossed, rng)
        revisit[0] -= base
    return Blend(discovery, revisit, crossed)


def _learn_discovery(
    features: Features, hidden: sparse.csr_array, rng: np.random.Generator
) -> tuple[Array, float]:
    positives = hidden > features.touched
    if positives.nnz < _FEWEST_EXAMPLES:
        raise TooFewEventsError
    rows, items, weight = _sample(positives, _MOST_POSITIVES, rng)
    users = np.flatnonzero(np.diff(hidden.indptr))
    # Mistakes at the top of a list are mostly popular items, so half the draws favour them.
    popularity = features.touched.sum(axis=0)
    chances = (popularity / popularity.sum() + 1 / len(popularity)) / 2
    count = min(_NEGATIVES_PER_POSITIVE * len(rows), _MOST_NEGATIVES, _MOST_CELLS // features.width)
    other_rows = np.sort(rng.choice(users, count))
    other_items = rng.choice(len(chances), count, p=chances)
    negative = (features.touched + hidden)[other_rows, other_items] == 0
    if np.count_nonzero(negative) < _FEWEST_EXAMPLES:
        raise TooFewEventsError
    other_rows, other_items = other_rows[negative], other_items[negative]
    table = features.general(np.r_[rows, other_rows], np.r_[items, other_items])
    return _regress(table, weight, len(users) / (count * chances[other_items]))


def _learn_revisit(
    features: Features, hidden: sparse.csr_array, crossed: Array, rng: np.random.Generator
) -> Array:
    has_hidden = sparse.diags_array((np.diff(hidden.indptr) > 0).astype(float))
    open_pairs = has_hidden @ features.touched.astype(bool) > features.log[features.target] * 2
    positives, negatives = open_pairs.multiply(hidden) > 0, open_pairs > hidden
    width = _width(features, crossed)
    if min(positives.nnz, negatives.nnz) < _FEWEST_EXAMPLES:
        revisit = np.zeros(width)
        revisit[0] = np.log((positives.nnz + 0.01) / (negatives.nnz + 1))
        return revisit
    budget = _MOST_CELLS // width
    rows, items, weight = _sample(positives, budget // 4, rng)
    other_rows, other_items, other_weight = _sample(negatives, budget - len(rows), rng)
    pairs = np.r_[rows, other_rows], np.r_[items, other_items]
    table = _expand(features.general(*pairs), features.own(*pairs), crossed)
    weights, intercept = _regress(table[:, 1:], weight, other_weight)
    return np.r_[intercept, weights]


def _sample(pairs: sparse.csr_array, most: int, rng: np.random.Generator) -> tuple[Array, ...]:
    """Return rows, items, and the number of pairs that each drawn pair stands for."""
    chosen = np.sort(rng.choice(pairs.nnz, min(most, pairs.nnz), replace=False))
    weights = np.full(len(chosen), pairs.nnz / len(chosen))
    return rows_of(pairs)[chosen], pairs.indices[chosen], weights


def _regress(table: Array, of_positives: Array, of_negatives: Array) -> tuple[Array, float]:
    """Return weights and intercept, for a table with its positives first and their sample weights."""
    labels = np.arange(len(table)) < len(of_positives)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-7)
    model.fit(table.astype(float), labels, sample_weight=np.r_[of_positives, of_negatives])
    return model.coef_[0], float(model.intercept_[0])


def _expand(general: Array, own: Array, crossed: Array) -> Array:
    """Columns: 1, general, own, then general and own again times each crossed own event."""
    plain = np.hstack([general, own])
    return np.hstack([np.ones_like(general[:, :1]), plain, *(own[:, [k]] * plain for k in crossed)])


def _width(features: Features, crossed: Array) -> int:
    return 1 + (1 + len(crossed)) * (features.width + len(features.sides))


def _fixed_rule(features: Features, crossed: Array) -> Blend:
    discovery = np.zeros(features.width)
    taste, of_item, _ = features.parts(discovery)
    taste += 0.5 / max(len(taste), 1)
    of_item += 1 / len(of_item)
    # A rarer behaviour, such as a cart beside a view, says more.
    rarity = np.argsort(np.argsort([-features.log[name].nnz for name in features.sides]))
    revisit = np.zeros(_width(features, crossed))
    start = np.r_[0, discovery, 10.0 * (1 + rarity)]
    revisit[: len(start)] = start
    return Blend(discovery, revisit, crossed)
