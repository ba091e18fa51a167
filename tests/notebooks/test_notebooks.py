"""Every notebook runs from a fresh kernel, with its solutions and with each slider at both ends."""

import json
import re
import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

from slicehelpers.notebook.runner import execute, find_notebooks, read_notebook

ROOT = Path(__file__).parents[2]
each_notebook = pytest.mark.parametrize(
    "path", find_notebooks(ROOT / "notebooks"), ids=lambda path: path.stem
)


def solutions(notebook):
    return [cell for cell in notebook.cells if "solution" in cell.metadata.get("tags", [])]


def code_in(cell):
    return "\n".join(re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@each_notebook
def test_runs_with_solutions_and_sliders_at_both_ends(path, tmp_path):
    notebook = read_notebook(path)
    notebook.cells = [
        new_code_cell("from tests.notebooks import probe\nprobe.record_widgets()"),
        *notebook.cells,
        *(new_code_cell(code_in(cell)) for cell in solutions(notebook)),
        new_code_cell("probe.move_every_control()"),
    ]
    execute(notebook, Path(shutil.copy(path, tmp_path)), {"PYTHONPATH": str(ROOT)})
    assert [output.text for output in outputs(notebook) if output.get("name") == "stderr"] == []
    assert [file.name for file in tmp_path.iterdir()] == [path.name], "Run All wrote files"


@each_notebook
def test_has_folded_solutions_to_three_exercises(path):
    cells = solutions(read_notebook(path))
    assert len(cells) >= 3
    for cell in cells:
        assert cell.cell_type == "markdown"
        assert cell.source.startswith("<details>")
        assert cell.source.endswith("</details>")
        assert code_in(cell)


@each_notebook
def test_stored_outputs_read_well_without_a_kernel(path):
    notebook = read_notebook(path)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1)), "run `make notebooks`"
    stored = outputs(notebook)
    assert any("image/png" in output.get("data", {}) for output in stored)
    assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in stored)
    assert "widgets" not in notebook.metadata
    assert "widget-view" not in json.dumps(stored)
    assert path.stat().st_size < 1.5e6
