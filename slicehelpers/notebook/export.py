"""Run notebooks to export their named figures and tables, with an index page."""

import json
import re
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from slicehelpers.notebook.figures import CAPTIONS, EXPORT_FOLDER, FULL_SIZE
from slicehelpers.notebook.runner import execute, read_notebook

_CATALOGUE = "index.json"
_TITLE = "# Exported figures and tables"
_INTRODUCTION = (
    "Written by `slicehelpers figures`. Each figure also has an SVG, and its CSV holds the plotted "
    'data. "Full size" means the sizes and replication counts of `--full`.'
)
_LINKS = {
    "figure": {"PNG": "png", "PDF": "pdf", "CSV": "csv"},
    "table": {"CSV": "csv", "LaTeX": "tex"},
}

Entry = dict[str, str]


def export_figures(paths: Sequence[Path], out: Path, *, full: bool) -> None:
    """Export each notebook in turn. Its old files are replaced only if it runs to the end."""
    page = out / "README.md"
    if page.exists() and not page.read_text(encoding="utf-8").startswith(_TITLE):
        raise ValueError(f"{page} is not an index of figures. Choose another folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    for path in paths:
        started = time.perf_counter()
        with TemporaryDirectory(dir=out, prefix=".draft-") as scratch:
            draft = Path(scratch).resolve()
            (draft / CAPTIONS).touch()
            execute(read_notebook(path), path, {EXPORT_FOLDER: str(draft), FULL_SIZE: f"{full:d}"})
            origin = {"notebook": path.stem, "size": "full size" if full else "quick size"}
            lines = (draft / CAPTIONS).read_text(encoding="utf-8").splitlines()
            (draft / CAPTIONS).unlink()
            for file in list(draft.iterdir()):
                file.replace(out / file.name)
        _update_index(out, path.stem, [json.loads(line) | origin for line in lines])
        print(f"{path.name}: {len(lines)} exported in {time.perf_counter() - started:.0f} s")


def _update_index(out: Path, notebook: str, new: list[Entry]) -> None:
    catalogue = out / _CATALOGUE
    old = json.loads(catalogue.read_text(encoding="utf-8")) if catalogue.exists() else []
    entries = [entry for entry in old if entry["notebook"] != notebook] + new
    entries.sort(key=lambda entry: entry["notebook"])
    catalogue.write_text(json.dumps(entries, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    blocks = [_TITLE, _INTRODUCTION]
    for title, group in groupby(entries, key=lambda entry: entry["notebook"]):
        blocks += [f"## {title}", *map(_describe, group)]
    (out / "README.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def _describe(entry: Entry) -> str:
    name = entry["name"]
    links = ", ".join(f"[{text}]({name}.{end})" for text, end in _LINKS[entry["kind"]].items())
    caption = re.sub(r"([\\`*<\[$])", r"\\\1", entry["caption"])
    text = f"### {name}\n\n{caption} ({entry['size']}: {links})"
    return f"{text}\n\n![{name}]({name}.png)" if entry["kind"] == "figure" else text
