"""Write tables so that a spreadsheet opens their text as text."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS = 1_048_575
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".tex")
# pdfLaTeX stops at these symbols, or prints another in their place.
_MATHS = {
    "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "ε": r"\varepsilon",
    "θ": r"\theta", "λ": r"\lambda", "μ": r"\mu", "ρ": r"\rho", "σ": r"\sigma",
    "−": "-", "<": "<", ">": ">", "≤": r"\le", "≥": r"\ge", "≈": r"\approx", "∞": r"\infty",
    "√": r"\surd", "|": "|", "‖": r"\|", "ᵣ": "_r", "⁴": "^4",
} | {chr(ord("₀") + digit): f"_{digit}" for digit in range(10)}  # fmt: skip
_LATEX_SYMBOLS = {ord(symbol): rf"\ensuremath{{{code}}}" for symbol, code in _MATHS.items()}


def save_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> Path:
    """Write a table as .csv, .tsv, .xlsx, .parquet or .tex, and return its path.

    The index is written unless it is unnamed whole numbers. In CSV and TSV, text that a
    spreadsheet would run as a formula gets a leading apostrophe; xlsx and Parquet keep every id
    exactly. An existing file is replaced only once the new one is complete.
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise ValueError(f"Cannot write {path.name!r}; end the name in {', '.join(_SUFFIXES)}.")
    if suffix == ".xlsx" and len(table) > _SHEET_ROWS:
        raise ValueError(f"A sheet holds {_SHEET_ROWS:,} rows, not {len(table):,}; use .csv.")
    table = flat(table)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        if suffix == ".parquet":
            table.to_parquet(draft, index=False)
        elif suffix == ".xlsx":
            _write_sheet(table, draft)
        elif suffix == ".tex":
            latex = table.to_latex(index=False, escape=True, na_rep="", float_format=short_number)
            draft.write_text(latex.translate(_LATEX_SYMBOLS), encoding="utf-8")
        else:
            separator = "," if suffix == ".csv" else "\t"
            # Without the byte-order mark, Excel misreads accents.
            _defused(table).to_csv(draft, sep=separator, index=False, encoding="utf-8-sig")
        draft.replace(path)
    return path


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with one header row, and with an index that carries labels as columns."""
    numbered = table.index.names == [None] and pd.api.types.is_integer_dtype(table.index)
    table = pd.DataFrame(table).reset_index(drop=numbered)
    parts = (name if isinstance(name, tuple) else (name,) for name in table.columns)
    return table.set_axis([" ".join(map(str, part)).strip() for part in parts], axis=1)


def short_number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.3g}"


def _defused(table: pd.DataFrame) -> pd.DataFrame:
    def defuse(value: Any) -> Any:
        risky = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
        return f"'{value}" if risky else value

    table = table.rename(columns=defuse)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biufmM":
            table.isetitem(position, table.iloc[:, position].astype(object).map(defuse))
    return table


def _write_sheet(table: pd.DataFrame, path: Path) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as writer:
        try:
            table.to_excel(writer, index=False)
        except IllegalCharacterError as error:
            raise ValueError("A sheet cannot hold control characters; use .csv.") from error
        for row in writer.book.active.iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # text that looks like a formula or an error
                    cell.data_type = "s"
                elif isinstance(cell.value, int) and abs(cell.value) >= 10**15:
                    cell.value = str(cell.value)  # a sheet keeps 15 digits of a number
