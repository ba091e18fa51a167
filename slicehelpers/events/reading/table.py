"""A table that is read in chunks, whatever holds it."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

MAX_ROWS = 200_000_000
TEXT = pd.StringDtype("pyarrow")  # far smaller than Python strings, and faster to number

Chunks = Generator[pd.DataFrame, None, None]


@dataclass(frozen=True)
class Table:
    """`chunks(positions, rows)` yields those columns, indexed by the number of the line or row."""

    names: list[Any]
    chunks: Callable[[list[int], int], Chunks]
    unit: str = "row"
    ids_as_text: bool = True


def check_size(rows: float) -> None:
    if rows > MAX_ROWS:
        raise ValueError(
            f"The log has about {rows:,.0f} rows; the limit is {MAX_ROWS:,}. "
            "Keep a recent period or a sample of the users."
        )


def open_frame(frame: pd.DataFrame) -> Table:
    check_size(len(frame))

    def chunks(positions: list[int], rows: int) -> Chunks:
        for first in range(0, len(frame), rows):
            yield frame.iloc[first : first + rows, positions].set_axis(positions, axis=1)

    return Table(list(frame.columns), chunks, ids_as_text=False)


def open_parquet(path: Path) -> Table:
    from pyarrow import ArrowInvalid, parquet

    try:
        metadata = parquet.read_metadata(path)
    except ArrowInvalid as error:
        raise ValueError(f"{path.name} is not a whole Parquet file: {error}") from error
    check_size(metadata.num_rows)
    names = metadata.schema.to_arrow_schema().names

    def chunks(positions: list[int], rows: int) -> Chunks:
        wanted, done = [names[place] for place in positions], 0
        with parquet.ParquetFile(path) as file:
            for batch in file.iter_batches(rows, columns=wanted):
                # Integer ids with gaps would otherwise become floats, and lose digits.
                chunk = batch.to_pandas(integer_object_nulls=True, ignore_metadata=True)[wanted]
                yield chunk.set_axis(positions, axis=1).set_axis(chunk.index + done + 1)
                done += len(chunk)

    return Table(names, chunks)
