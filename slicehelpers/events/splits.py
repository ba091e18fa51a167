"""Hide some of a log's events, to be predicted from the rest."""

import numpy as np
from scipy import sparse

from slicehelpers._checks import Seed, number
from slicehelpers.events.log import (
    EventLog,
    behavior_name,
    keep_events,
    pair_keys,
    subset,
    times_of,
)
from slicehelpers.tensors.inputs import Array

HOLDOUTS = ("entry", "pair", "time")


class TooFewEventsError(ValueError):
    """The log cannot give both sides of a split an event."""


def split(
    log: EventLog, target: str, holdout: str = "pair", *, fraction: float = 0.2, seed: Seed = 0
) -> tuple[EventLog, sparse.csr_array]:
    """Return the log without a `fraction` of its `target` events, and those events as a slice.

    Parameters
    ----------
    holdout : "entry", "pair" or "time"
        "entry" hides random target events only, so the user's view of the item stays. "pair"
        hides those (user, item) pairs in every behaviour. "time" hides everything from the
        moment at which the last `fraction` of the target events begins, and uses no seed.
    """
    target = behavior_name(log, target)
    check_holdout(holdout)
    fraction = number("fraction", fraction, 0, 1, strict=True)
    events = log[target]
    if events.nnz < 2:
        raise TooFewEventsError(f"A split needs 2 or more {target} events; got {events.nnz}.")
    count = min(max(round(fraction * events.nnz), 1), events.nnz - 1)
    if holdout == "time":
        cutoff = _cutoff(times_of(log, target), count, target)
        keep = {name: times_of(log, name) < cutoff for name in log.behaviors}
    else:
        keep = {name: np.ones(log[name].nnz, bool) for name in log.behaviors}
        hidden = np.sort(np.random.default_rng(seed).choice(events.nnz, count, replace=False))
        hidden_keys = pair_keys(events)[hidden]
        for name in log.behaviors if holdout == "pair" else [target]:
            keep[name][_positions(hidden_keys, pair_keys(log[name]))] = False
    return keep_events(log, keep), subset(events, ~keep[target])


def check_holdout(holdout: str) -> None:
    if holdout not in HOLDOUTS:
        raise ValueError(f"holdout must be one of {HOLDOUTS}; got {holdout!r}.")


def _positions(wanted: Array, keys: Array) -> Array:
    """Return where the wanted keys that occur in the ascending `keys` stand."""
    places = np.searchsorted(keys, wanted)
    inside = places < len(keys)
    return places[inside][keys[places[inside]] == wanted[inside]]


def _cutoff(times: Array, count: int, target: str) -> np.datetime64:
    """Events that share a time stay on one side, so the share held out can differ a little."""
    later = times[times > times.min()]
    if later.size == 0:
        raise TooFewEventsError(
            f'Cannot split by time: all {target} events have the same time. Use holdout="pair".'
        )
    return np.sort(later)[-min(count, later.size)]
