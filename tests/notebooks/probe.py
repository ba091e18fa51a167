"""Runs inside a notebook's kernel: records its widgets, then moves every control to both ends."""

import os
import time
from functools import wraps
from pathlib import Path

import numpy as np
from matplotlib import pyplot

import slicehelpers as sh

explorers = []


def record_widgets():
    explore = sh.explore

    @wraps(explore)
    def recording(*args, **kwargs):
        explorers.append(explore(*args, **kwargs))
        explorers[-1].first_contents = contents(explorers[-1]._figure)
        return explorers[-1]

    sh.explore = recording


def choices(control):
    return [value for _, value in control.options] if hasattr(control, "options") else [False, True]


def move(explorer, name, value):
    explorer.controls[name].value = value
    if explorer._manual:
        explorer._buttons["run"].click()


def contents(figure):
    """What a figure plots and says, apart from its layout."""
    return [
        {
            "text": [ax.get_title(), ax.get_xlabel(), ax.get_ylabel()]
            + [text.get_text() for text in (*ax.texts, *ax.get_xticklabels())],
            "limits": np.round([*ax.get_xlim(), *ax.get_ylim()], 9).tolist(),
            "lines": [np.nansum(line.get_xydata()).round(6) for line in ax.lines],
            "images": [float(abs(image.get_array()).sum().round(6)) for image in ax.images],
            "others": [len(ax.collections), len(ax.patches)],
        }
        for ax in figure.axes
    ]


def move_every_control():
    """Set SLICEHELPERS_SHOTS to a folder to get each picture, and its time, for a look."""
    assert explorers, "the notebook has no sliders"
    shots = os.environ.get("SLICEHELPERS_SHOTS")
    open_figures = len(pyplot.get_fignums())
    for explorer in explorers:
        first_png = explorer.png
        for name, control in explorer.controls.items():
            start, values, pictures = control.value, choices(control), {explorer.png}
            for value in (values[0], values[-1]):
                where = f"{explorer._name}-{name}={value}"
                started = time.perf_counter()
                if value != start:
                    move(explorer, name, value)
                assert explorer.error is None, f"{where}: {explorer.error!r}"
                assert not explorer._status.notes, f"{where}: {explorer._status.notes}"
                pictures.add(explorer.png)
                if shots and value != start:
                    took = 1000 * (time.perf_counter() - started)
                    Path(shots, f"{where}-{took:.0f}ms.png".replace("/", "")).write_bytes(
                        explorer.png
                    )
            assert len(pictures) > 1, f"{explorer._name}: {name} changes nothing"
            control.value = start
        explorer._redraw()
        again = contents(explorer._figure)
        for before, after in zip(explorer.first_contents, again, strict=True):
            assert before == after, f"{explorer._name} is not as it began:\n{before}\n{after}"
        if shots:
            Path(shots, f"{explorer._name}-start.png").write_bytes(first_png)
    assert len(pyplot.get_fignums()) == open_figures
