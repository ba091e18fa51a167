"""Split the recommender's scores among the behaviours."""

import numpy as np

from slicehelpers.events.blend import Blend
from slicehelpers.events.features import Features
from slicehelpers.tensors.inputs import Array

EVIDENCE = ("own events", "taste", "item popularity", "user activity")


def contributions(features: Features, blend: Blend, rows: Array, items: Array) -> Array:
    """Return an array (pairs, behaviours, kinds of evidence) that sums to each pair's score.

    "own events" is all that changes because the user has touched the item. A product of an own
    event with another feature counts for that event, and the rest is shared evenly.
    """
    general, own = features.general(rows, items), features.own(rows, items)
    taste, of_item, of_user = features.parts(general * blend.discovery)
    by_taste = np.einsum("pv,pvk->pk", taste, features.taste_shares(rows, items))

    terms = blend.expand(general, own) * blend.revisit
    blocks = terms[:, 1:].reshape(
        len(rows), 1 + len(blend.crossed), general.shape[1] + own.shape[1]
    )
    by_side = blocks[:, 0, features.width :].copy()
    by_side[:, blend.crossed] += blocks[:, 1:].sum(axis=2)
    shared = terms.sum(axis=1) - by_side.sum(axis=1) - general @ blend.discovery
    by_side += own * (shared / own.sum(axis=1).clip(1))[:, None]
    by_own = np.insert(by_side, features.log.behaviors.index(features.target), 0, axis=1)
    return np.stack([by_own, by_taste, of_item, of_user], axis=2)
