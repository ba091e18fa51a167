"""Simulated music logs in the sizes of Appendix F, whose own data is private.

Each song has one of a few genres and a log-normal popularity. Each user has a log-normal activity
and a taste over genres, which each behaviour bends a little. So the expected counts have low
slice rank. The constants are round guesses, not fitted to the paper's results.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from slicehelpers._checks import Seed, number, whole_number
from slicehelpers.events.log import EventLog, plain_behavior, slice_from_keys
from slicehelpers.tensors.inputs import Array

# Users, songs, listens per user (Table 4) and downloads per user (Table 3).
_XIAMI = [
    (2_412, 1_541, 14.8, 9.6),
    (4_951, 2_049, 12.6, 7.9),
    (27_411, 3_472, 7.5, 3.2),
    (23_300, 10_106, 21.3, 14.2),
    (53_713, 10_199, 14.1, 8.2),
]
_COLLECTS_PER_DOWNLOAD = 0.7  # ours: the e-companion gives no sparsity for this slice
_TASTE_CONCENTRATION = 0.1
_BEND = 0.2
_ACTIVITY_SPREAD = 1.0
_POPULARITY_SPREAD = 1.5
_MAX_EVENTS = 200_000_000


def simulate_xiami(size: int = 0, *, seed: Seed = 0) -> EventLog:
    """Simulate listens, downloads and collects in the size of row 0 to 4 of Tables 3 and 4.

    Examples
    --------
    >>> simulate_xiami(0)
    EventLog(2,412 users × 1,541 items: listen 35,698, download 23,155, collect 16,209)
    """
    users, songs, listens, downloads = _XIAMI[whole_number("size", size, 0, len(_XIAMI) - 1)]
    collects = _COLLECTS_PER_DOWNLOAD * downloads
    per_user = {"listen": listens, "download": downloads, "collect": collects}
    return simulate_log(users, songs, per_user, seed=seed)


def simulate_log(
    users: int, items: int, per_user: Mapping[str, float], *, genres: int = 20, seed: Seed = 0
) -> EventLog:
    """Simulate a log with long-tailed activity and popularity, without times.

    Parameters
    ----------
    users, items : int
    per_user : mapping
        For each behaviour, its mean number of events per user: at most a quarter of the items.
    genres : int
        The slice rank of the expected counts.
    """
    users, items = whole_number("users", users), whole_number("items", items)
    genres = whole_number("genres", genres, 1, items)
    totals = {
        plain_behavior(name): round(users * number(f"{name} events per user", mean, 0, items / 4))
        for name, mean in per_user.items()
    }
    if not 0 < sum(totals.values()) <= _MAX_EVENTS:
        raise ValueError(f"Ask for 1 to {_MAX_EVENTS:,} events; got {sum(totals.values()):,}.")
    rng = np.random.default_rng(seed)
    activity = rng.lognormal(sigma=_ACTIVITY_SPREAD, size=users)
    taste = rng.dirichlet(np.full(genres, _TASTE_CONCENTRATION), size=users)
    popularity = rng.lognormal(sigma=_POPULARITY_SPREAD, size=items)
    catalogue = np.array_split(rng.permutation(items), genres)
    slices = {}
    for name, total in totals.items():
        bend = (1 - _BEND) * np.eye(genres) + _BEND * rng.dirichlet(np.ones(genres), size=genres)
        rates = (taste @ bend * activity[:, None]).T
        keys = _distinct_events(total, rates / rates.sum(), catalogue, popularity, rng)
        slices[name] = slice_from_keys(keys, (users, items))
    return EventLog(pd.RangeIndex(users), pd.RangeIndex(items), slices)


def _distinct_events(
    total: int, rates: Array, catalogue: list[Array], popularity: Array, rng: np.random.Generator
) -> Array:
    """Draw until `total` different (user, item) pairs have come up, and drop any surplus."""
    row_starts = np.arange(rates.shape[1], dtype=np.int64) * len(popularity)
    keys, draws_per_new_pair = np.empty(0, np.int64), 1.0
    while (missing := total - len(keys)) > 0:
        draws = 1.1 * missing * draws_per_new_pair + 10
        parts = [keys]
        for rate, songs in zip(rates, catalogue):
            rows = np.repeat(row_starts, rng.poisson(rate * draws))
            chances = popularity[songs] / popularity[songs].sum()
            parts.append(
                rows + rng.permutation(np.repeat(songs, rng.multinomial(len(rows), chances)))
            )
        drawn = np.sort(np.concatenate(parts))
        known, keys = len(keys), drawn[np.diff(drawn, prepend=-1) > 0]
        draws_per_new_pair = min(50.0, draws / max(len(keys) - known, 1))
    return np.delete(keys, rng.choice(len(keys), len(keys) - total, replace=False))
