"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from slicehelpers.events.reading.columns import (
    HEADER_SEARCH_ROWS,
    Overrides,
    find_header,
    roles_named,
)
from slicehelpers.events.reading.table import Chunks, Table


def open_sheet(path: Path, overrides: Overrides, header: bool | None, sheet: str | None) -> Table:
    with closing(_workbook(path)) as book:
        tops = {page.title: list(islice(_rows(page), HEADER_SEARCH_ROWS)) for page in book}
    if sheet is None:
        with_events = [
            title for title, top in tops.items() if any(roles_named(r, overrides) >= 3 for r in top)
        ]
        candidates = with_events or [title for title, top in tops.items() if any(map(any, top))]
        if len(candidates) > 1:
            raise ValueError(f"The sheets {candidates} could all hold events. Pass sheet=...")
        sheet = (candidates or list(tops))[0]
    elif sheet not in tops:
        raise ValueError(f"{path.name} has no sheet {sheet!r}; choose from {list(tops)}.")
    names, first = find_header(tops[sheet], overrides, header)

    def chunks(positions: list[int], size: int) -> Chunks:
        with closing(_workbook(path)) as book:
            rows, done = islice(_rows(book[sheet]), first, None), first
            while batch := list(islice(rows, size)):
                chunk = pd.DataFrame(
                    batch, index=range(done + 1, done + 1 + len(batch)), dtype=object
                )
                yield chunk.reindex(columns=positions)
                done += len(batch)

    return Table(names, chunks)


def _workbook(path: Path) -> Any:
    import openpyxl

    try:
        return openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path.name} is not a whole, unlocked xlsx file: {error}") from error


def _rows(page: Any) -> Iterator[list[str]]:
    page.reset_dimensions()  # some programs record too small a range, which would drop rows
    return ([_as_shown(cell) for cell in row] for row in page.iter_rows())


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, datetime | time):
        return value.isoformat()
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # 7 formatted as 007
    return str(value)
