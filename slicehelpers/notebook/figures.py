"""Name a notebook's figures and tables, so that `slicehelpers figures` can export them."""

import json
import os
import re
from base64 import b64encode
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from slicehelpers.notebook.panels import render
from slicehelpers.tables import flat, save_table, short_number

EXPORT_FOLDER = "SLICEHELPERS_EXPORT"
FULL_SIZE = "SLICEHELPERS_FULL"
CAPTIONS = "captions.jsonl"

# Embed TrueType fonts, which journals accept, and leave out what would differ between runs.
_SAVE_STYLE: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "path", "svg.hashsalt": "slice"}
_METADATA: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_TABLE_LOOK: dict[str, Any] = {"index": False, "na_rep": "", "float_format": short_number}


def full_size() -> bool:
    """Whether to use the paper's sizes and replications: True under ``figures --full``."""
    return os.environ.get(FULL_SIZE) == "1"


def show_figure(figure: Figure, name: str, data: pd.DataFrame, caption: str = "") -> None:
    """Show a figure. Under ``slicehelpers figures``, also export it and the data that it plots.

    `name` becomes the file name, and `caption` the entry in the index and the alternative text.
    """
    folder = _export_folder(name, data)
    bundle, options = picture(render(figure), caption or name)
    display(bundle, **options)
    if folder:
        save_figure(figure, folder, name)
        _register(folder, name, data, caption, "figure")


def show_table(table: pd.DataFrame, name: str | None = None, caption: str = "") -> None:
    """Show a whole table, its text as typed. With a `name`, it exports as CSV and LaTeX."""
    folder = _export_folder(name, table) if name else None
    with pd.option_context("display.max_colwidth", None):
        text = flat(table).to_string(**_TABLE_LOOK)
    display({"text/html": table_html(table), "text/plain": text}, raw=True)
    if name and folder:
        save_table(table, folder / f"{name}.tex")
        _register(folder, name, table, caption, "table")


def table_html(table: pd.DataFrame) -> str:
    """Return a whole table in which no text turns into markup or mathematics."""
    with pd.option_context("display.max_colwidth", None):
        markup = flat(table).to_html(border=0, **_TABLE_LOOK)
    markup = re.sub("<(td|th)>", r'<\1 style="text-align: left">', markup)
    markup = markup.replace("<table", '<table style="margin-left: 0"', 1)
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def picture(png: bytes, description: str) -> tuple[dict[str, str], dict[str, Any]]:
    """Return what `display`, or a handle's `update`, needs to show a PNG: data and options."""
    bundle = {"image/png": b64encode(png).decode(), "text/plain": description}
    return bundle, {"raw": True, "metadata": {"image/png": {"alt": description}}}


def save_figure(figure: Figure, folder: Path, name: str) -> None:
    """Write PNG, SVG and PDF, each wide enough for a legend outside the axes."""
    folder.mkdir(parents=True, exist_ok=True)
    render(figure, compression=0)  # settles the layout, so that all three agree
    with mpl.rc_context(_SAVE_STYLE):
        for suffix, metadata in _METADATA.items():
            path = folder / f"{name}.{suffix}"
            figure.savefig(path, dpi=200, bbox_inches="tight", metadata=metadata)


def _export_folder(name: str, data: Any) -> Path | None:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"{name!r} cannot be a file name; use letters, digits, _ and -.")
    if not isinstance(data, pd.DataFrame):
        raise ValueError(f"The data of {name} must be a DataFrame; got a {type(data).__name__}.")
    folder = os.environ.get(EXPORT_FOLDER)
    return Path(folder) if folder else None


def _register(folder: Path, name: str, data: pd.DataFrame, caption: str, kind: str) -> None:
    if (folder / f"{name}.csv").exists():
        raise ValueError(f"Two figures or tables are named {name!r}; rename one.")
    save_table(data, folder / f"{name}.csv")
    with (folder / CAPTIONS).open("a", encoding="utf-8") as file:
        print(json.dumps({"name": name, "kind": kind, "caption": caption}), file=file)
