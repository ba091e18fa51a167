"""Read an event log from a table, as people really save one."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from slicehelpers.events.log import EventLog
from slicehelpers.events.reading.assemble import assemble_log
from slicehelpers.events.reading.columns import ROLES, Column, Overrides, choose_columns, guesses
from slicehelpers.events.reading.sheets import open_sheet
from slicehelpers.events.reading.table import Table, open_frame, open_parquet
from slicehelpers.events.reading.text import open_text

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def read_events(
    source: Source,
    user: Column = None,
    item: Column = None,
    behavior: Column = None,
    timestamp: Column = None,
    *,
    dayfirst: bool | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> EventLog:
    """Read a table with one row per event. The limit is 200 million rows.

    Parameters
    ----------
    source : DataFrame, or the path of a CSV, TSV (also .gz, .bz2, .xz, .zip), xlsx or Parquet file
        A file's ids become strings, as written apart from spaces around them. Rows that lack a
        user, item or behaviour are left out with a warning that names them.
    user, item, behavior, timestamp : str or int, optional
        The column's name, or its position from 0. The usual names are found without this.
        ``timestamp=False`` ignores times.
    dayfirst : bool, optional
        How to read dates such as 03/04/2024 when no date in the column settles it.
    header : bool, optional
        Whether the file has a row of column names. By default it has one if any name is known,
        or if user, item and behavior are not all given by position.
    sheet : str, optional
        The sheet of a workbook in which several hold events.
    encoding : str, optional
        For text that is neither Unicode nor Western European, such as "cp1251".

    Examples
    --------
    >>> read_events(pd.DataFrame({"User ID": [1, 1], "SKU": ["a", "b"], "Event": ["View", "Buy"]}))
    EventLog(1 users × 2 items: buy 1, view 1)
    """
    overrides = dict(zip(ROLES, (user, item, behavior, timestamp)))
    table = _open(source, overrides, header, sheet, encoding)
    return assemble_log(table, choose_columns(table.names, overrides), dayfirst)


def preview_events(
    source: Source,
    *,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return a table's first five rows, and the column that `read_events` takes for each role.

    The roles are "user", "item", "behavior" and "timestamp"; a column is its position, or None
    where it needs telling. The options are those of `read_events`.
    """
    table = _open(source, {}, header, sheet, encoding)
    chunks = table.chunks(list(range(len(table.names))), 20)
    head = next(chunks, pd.DataFrame(columns=range(len(table.names))))
    chunks.close()
    found = {
        role: places[0] if len(places) == 1 else None
        for role, places in guesses(table.names).items()
    }
    return head.head().set_axis(table.names, axis=1).reset_index(drop=True), found


def _open(
    source: Source,
    overrides: Overrides,
    header: bool | None,
    sheet: str | None,
    encoding: str | None,
) -> Table:
    if isinstance(source, pd.DataFrame):
        return open_frame(source)
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"Expected a path or a DataFrame; got a {type(source).__name__}.")
    path = Path(source).expanduser()
    if path.is_dir():
        raise ValueError(f"{source} is a folder. Pass one file, or a DataFrame of its contents.")
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {source}.")
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq"):
        return open_parquet(path)
    if suffix in (".xlsx", ".xlsm"):
        return open_sheet(path, overrides, header, sheet)
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".zst", ".7z"):
        raise ValueError(f"Cannot read {suffix} files. Save {path.name} as CSV, xlsx or Parquet.")
    return open_text(path, overrides, header, encoding)
