"""Find the header row, and the columns of users, items, behaviours and times."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

Column = str | int | None
Overrides = Mapping[str, Column]

ROLES = ("user", "item", "behavior", "timestamp")
HEADER_SEARCH_ROWS = 50


def _with_id(nouns: str) -> set[str]:
    return {noun + "id" for noun in nouns.split()}


_USERS = "user customer person visitor client member listener shopper buyer reader account"
_ITEMS = "item product content song track movie film article video book"
# For each role, groups of names in falling order of trust.
_NAMES: dict[str, list[set[str]]] = {
    "user": [_with_id(_USERS) | {"uid"}, set(_USERS.split()), {"username", "customername"}],
    "item": [_with_id(_ITEMS) | {"iid", "sku", "skuid"}, set(_ITEMS.split()),
             {"itemname", "productname", "asin"}],
    "behavior": [
        {noun + ending for noun in ("behavior", "behaviour", "event", "action", "interaction")
         for ending in ("", "type", "name")},
        {"activity", "activitytype", "type"},
    ],
    "timestamp": [
        {"timestamp", "datetime", "eventtime", "eventtimestamp", "eventdatetime", "unixtime", "ts"},
        {"date", "eventdate", "createdat", "occurredat"},
        {"time"},
    ],
}  # fmt: skip


def plain_name(name: Any) -> str:
    """Drop case, spaces, punctuation and a unit in brackets: "User ID (hashed)" is "userid"."""
    text = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", text)


def guesses(names: Sequence[Any]) -> dict[str, list[int]]:
    """For each role, the positions of the columns with its most trusted kind of name."""
    plain = [plain_name(name) for name in names]
    found = {}
    for role, groups in _NAMES.items():
        matches = ([i for i, name in enumerate(plain) if name in group] for group in groups)
        found[role] = next(filter(None, matches), [])
    return found


def roles_named(row: Sequence[Any], overrides: Overrides) -> int:
    """Count the roles whose column this row names, were it the header."""
    given = {role for role, name in overrides.items() if isinstance(name, str) and _find(row, name)}
    return len(given | {role for role, places in guesses(row).items() if places})


def find_header(
    rows: Sequence[Sequence[str]], overrides: Overrides, header: bool | None
) -> tuple[list[Any], int]:
    """Return the column names and the index of the first event's row, skipping any title."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise ValueError("The file is empty. Expected one row per event: user, item, behaviour.")
    by_position = all(_is_position(overrides.get(role)) for role in ROLES[:3])
    # With positions given, only names at those positions count: other cells may be any words.
    places = [overrides[role] for role in ROLES[:3]] if by_position else None
    named = [
        roles_named([cell for i, cell in enumerate(row) if not places or i in places], overrides)
        for row in rows
    ]
    if max(named) >= 2 and header is not False:
        top = named.index(max(named))
    else:
        headless = header is False or (header is None and by_position)
        enough = 2 if headless else 3
        top = next(i for i, count in enumerate(filled) if count >= min(enough, max(filled)))
        if headless:
            return list(range(max(map(len, rows[top:])))), top
    return [cell.strip() for cell in rows[top]], top + 1


def choose_columns(names: Sequence[Any], overrides: Overrides) -> dict[str, list[int]]:
    """Return each role's column. A time may have none, or two for a date and its time of day."""
    given = {
        role: [] if column is False else [_override(names, role, column)]
        for role, column in overrides.items()
        if column is not None
    }
    taken = [place for places in given.values() for place in places]
    if len(set(taken)) < len(taken):
        raise ValueError("user, item, behavior and timestamp must be different columns.")
    chosen = guesses(["" if place in taken else name for place, name in enumerate(names)]) | given
    for role in ROLES[:3]:
        if len(chosen[role]) > 1:
            rivals = " and ".join(repr(names[place]) for place in chosen[role])
            raise ValueError(f"Both {rivals} could be the {role} column. Choose with {role}=...")
    if missing := [role for role in ROLES[:3] if not chosen[role]]:
        arguments = ", ".join(f"{role}=..." for role in missing)
        raise ValueError(
            f"Found no {' or '.join(missing)} column among {_listed(names)}. Pass {arguments} with "
            "the column's name or, for a file without a header, every column's position from 0."
        )
    times = chosen["timestamp"]
    if len(times) == 1 and plain_name(names[times[0]]).endswith("date"):
        chosen["timestamp"] = times + [i for i in _find(names, "time") if i not in taken]
    elif len(times) > 1:
        chosen["timestamp"] = []  # which one is meant matters only to a time split, which asks
    return chosen


def _is_position(column: Column) -> bool:
    return isinstance(column, Integral) and not isinstance(column, bool)


def _find(names: Sequence[Any], wanted: Any) -> list[int]:
    exact = [place for place, name in enumerate(names) if str(name).strip() == str(wanted)]
    return exact or [i for i, name in enumerate(names) if plain_name(name) == plain_name(wanted)]


def _override(names: Sequence[Any], role: str, column: Any) -> int:
    places = (
        [*range(len(names))][column : column + 1] if _is_position(column) else _find(names, column)
    )
    if len(places) != 1:
        problem = "matches several columns; give a position" if places else "is not a column"
        raise ValueError(f"{role}={column!r} {problem}. The columns are {_listed(names)}.")
    return places[0]


def _listed(names: Sequence[Any]) -> str:
    return str([name[:40] if isinstance(name, str) else name for name in names[:30]])
