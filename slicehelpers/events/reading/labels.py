"""Number the labels of one column as its chunks arrive."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from slicehelpers.events.log import plain_behavior
from slicehelpers.events.reading.table import TEXT
from slicehelpers.tensors.inputs import Array

_DAMAGE = {
    r"^-?\d[.,]\d+[eE]\+\d\d$": "looks rounded by a spreadsheet, which merges different ids. "
    "Export the ids again as text.",
    r"^(?:\\N|NULL|#N/A)$": "looks like a missing value, but is kept as one id. "
    "Empty those cells to leave their rows out.",
    r"\n": "spans lines, so a stray double quote may have swallowed rows.",
    "[À-ÿ]{4}|[ÂÃ][\u00a0-¿]|[¡-¿]{2}": "looks garbled. Pass the file's encoding with encoding=...",
}


def warn_of_damage(labels: pd.Index) -> None:
    """Labels stay as written, so point out those that another program probably spoiled."""
    for pattern, remark in _DAMAGE.items():
        if len(found := labels[labels.str.contains(pattern)]):
            warnings.warn(f"The label {found[0][:40]!r} {remark}", stacklevel=4)


class Labels:
    """Labels end up sorted, so the order of rows changes nothing."""

    def __init__(self, as_text: bool, fold_case: bool) -> None:
        self._as_text, self._fold_case = as_text or fold_case, fold_case
        self._numbers: dict[Any, int] = {"": -1}
        self._distinct: list[pd.Series] = []  # raw labels: those merged, then each waiting chunk's
        self._waiting: list[Array] = []
        self._merged: list[Array] = []

    def add(self, values: pd.Series) -> None:
        codes, distinct = pd.factorize(values)
        compact = TEXT if distinct.inferred_type == "string" else object
        before = sum(map(len, self._distinct))
        self._waiting.append(np.where(codes < 0, -1, codes + before).astype(np.int32))
        if len(distinct):
            self._distinct.append(pd.Series(distinct).astype(compact))
            # Waiting until they outnumber the merged labels keeps the total work linear.
            if before > 3 * len(self._distinct[0]):
                self._merge()

    def _merge(self) -> None:
        """Labels merged earlier come first, so they keep their places."""
        places, distinct = pd.factorize(pd.concat(self._distinct or [pd.Series([])]))
        self._merged += _look_up(places, self._waiting)
        self._distinct, self._waiting = [pd.Series(distinct, dtype=distinct.dtype)], []

    def codes(self) -> Array:
        """Hand over each row's number, which is -1 for an empty cell."""
        self._merge()
        numbers, raw_labels = self._numbers, self._distinct.pop().tolist()
        known = [numbers.setdefault(self._clean(raw), len(numbers) - 1) for raw in raw_labels]
        chunks, self._merged = self._merged, []
        return np.concatenate(_look_up(known, chunks))

    def code_of(self, label: Any) -> int:
        return self._numbers.get(self._clean(label), -1)

    def used(self, codes: Array) -> tuple[Array, pd.Index]:
        """Return the sorted labels that occur in `codes`, and the codes as positions in them."""
        names = list(self._numbers)[1:]
        present = np.flatnonzero(np.bincount(codes))
        places, labels = pd.factorize(pd.Index([names[code] for code in present]), sort=True)
        renumbered = np.empty(len(names), np.int32)
        renumbered[present] = places
        return renumbered[codes], labels

    def _clean(self, label: Any) -> Any:
        if isinstance(label, float) and label.is_integer():
            label = int(label)  # pandas makes floats of an integer column with gaps
        elif isinstance(label, bytes):
            label = label.decode(errors="backslashreplace")
        if not (self._as_text or isinstance(label, str)):
            return label
        text = str(label).strip().strip("\ufeff\u200b")
        return plain_behavior(text) if self._fold_case else text


def _look_up(table: Any, chunks: list[Array]) -> list[Array]:
    """Replace each code by its entry in the table. An empty cell stays -1."""
    table = np.append(table, -1).astype(np.int32)
    return [table[codes] for codes in chunks]
