"""CSV and TSV files, plain or compressed."""

import bz2
import csv
import gzip
import io
import lzma
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median
from typing import IO, Any

import charset_normalizer
import pandas as pd

from slicehelpers.events.reading.columns import (
    HEADER_SEARCH_ROWS,
    Overrides,
    find_header,
    roles_named,
)
from slicehelpers.events.reading.table import TEXT, Chunks, Table, check_size

_SAMPLE_BYTES = 4 * 2**20
_SEPARATORS = ",;\t| "
# In order of preference. Among all code pages a short file is often misjudged, changing its ids.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]
_NAME_THE_ENCODING = 'Save it as UTF-8, or pass its encoding, such as encoding="cp1251".'


def open_text(path: Path, overrides: Overrides, header: bool | None, encoding: str | None) -> Table:
    with _unpacked(path) as (stream, packed):
        sample = stream.read(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES:
            check_size(sample.count(b"\n") * path.stat().st_size / packed.tell())
            sample = sample[: max(sample.rfind(b"\n"), sample.rfind(b"\r"))]
            # UTF-16 and UTF-32, which hold zero bytes, must end on a whole character.
            sample = sample[: len(sample) // 4 * 4] if b"\0" in sample else sample
        encoding = encoding or _encoding_of(sample, path)
        text = sample.decode(encoding).removeprefix("\ufeff")
        separator, rows, ends = _first_rows(text, overrides)
    names, first = find_header(rows, overrides, header)
    skipped = ends[first - 1] if first else 0

    def chunks(positions: list[int], size: int) -> Chunks:
        with _unpacked(path) as (stream, _), warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            lines = io.TextIOWrapper(stream, encoding)  # pandas miscounts lines that end in CR
            # One spare column catches a row with too many cells, which pandas can cut silently.
            reader = pd.read_csv(
                lines, sep=separator, skiprows=first, header=None,
                names=range(len(names) + 1), index_col=False, dtype=TEXT, na_filter=False,
                skipinitialspace=True, skip_blank_lines=False, chunksize=size,
            )  # fmt: skip
            for chunk in reader:
                chunk.index += skipped + 1
                _check_no_spare_cells(chunk[len(names)], separator)
                yield chunk[positions]

    return Table(names, chunks, unit="line")


def _encoding_of(sample: bytes, path: Path) -> str:
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1)
    if not matches:
        raise ValueError(f"Cannot read {path.name} as text. {_NAME_THE_ENCODING}")
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


@contextmanager
def _unpacked(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Yield the file's content, and the file itself, whose position tells how far we are."""
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _unzip}
    with path.open("rb") as packed:
        try:
            with openers.get(path.suffix.lower(), lambda file: file)(packed) as stream:
                yield stream, packed
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"Cannot decode {path.name}: {error}. {_NAME_THE_ENCODING}") from error
        except (pd.errors.ParserError, pd.errors.ParserWarning, csv.Error) as error:
            raise ValueError(
                f"{path.name} has an unclosed quote, or a row with more cells than its header: "
                f"{str(error).strip()}"
            ) from error
        except (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"{path.name} is damaged or cut short: {error}") from error


def _unzip(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    files = [name for name in archive.namelist() if not (name[-1] == "/" or "__MACOSX" in name)]
    if len(files) != 1:
        raise ValueError(f"The archive holds {files}. Unpack it and pass one file.")
    return archive.open(files[0])


def _first_rows(text: str, overrides: Overrides) -> tuple[str, list[list[str]], list[int]]:
    """Return the separator, the first rows and the line on which each ends."""
    best: tuple[tuple[float, ...], Any] = ((-1,), None)
    for separator in _SEPARATORS:
        lines = io.StringIO(text[:100_000], newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        read = [(row, reader.line_num) for row in islice(reader, HEADER_SEARCH_ROWS)]
        rows = [row for row, _ in read]
        named = max((roles_named(row, overrides) for row in rows), default=0)
        width = median([len(row) for row in rows if row] or [0])
        # Spaces also stand inside names, titles and dates, so they win only if nothing else splits.
        merit = (separator != " " and (named >= 2 or width >= 3), named * (named >= 2), width)
        if merit > best[0]:
            best = (merit, (separator, rows, [end for _, end in read]))
    return best[1]


def _check_no_spare_cells(spare: pd.Series, separator: str) -> None:
    lines = spare.index[spare.fillna("") != ""]
    if len(lines):
        raise ValueError(
            f"The table has more cells than its header on line {lines[0]}. "
            f"Put text that contains {separator!r} in double quotes."
        )
