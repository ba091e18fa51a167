"""Turn a draw function and parameter ranges into sliders and a picture."""

import inspect
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure

from slicehelpers._threads import single_blas_thread
from slicehelpers.notebook.controls import make_control
from slicehelpers.notebook.figures import picture, save_figure
from slicehelpers.notebook.panels import draw_reusing, render
from slicehelpers.notebook.status import StatusLine, button

_SAVE_FOLDER = "saved"


def explore(
    draw: Callable[..., Figure],
    *,
    labels: Mapping[str, str] | None = None,
    manual: bool = False,
    seed: int = 0,
    **ranges: Any,
) -> "Explorer":
    """Show a slider for each range, and the figure that `draw` returns for their values.

    Parameters
    ----------
    draw : function
        Takes the parameters by name and returns a Figure, best one from `panels`. Its defaults
        are the sliders' starting values, and its docstring's first line describes the picture.
        It may also take `rng` (a NumPy Generator) or `seed` (an int, handy as a cache key), which
        "new random draw" changes, and `progress`, which wraps an iterable to drive a progress bar.
    labels : mapping, optional
        Text beside each slider. m, n and r have labels already.
    manual : bool
        For slow figures: redraw when "run" is pressed, not when a slider moves.
    seed : int
        The seed of the first draw.
    **ranges
        For each parameter, a range, list or array of its values, or (low, high[, step]).
        Text values make a drop-down, and [False, True] a check box.
    """
    explorer = Explorer(draw, ranges, labels or {}, manual, seed)
    explorer._show()
    return explorer


class Explorer:
    """What `explore` returns: `controls` by name, the last `png`, and the last `error` or None."""

    def __init__(
        self,
        draw: Callable[..., Figure],
        ranges: Mapping[str, Any],
        labels: Mapping[str, str],
        manual: bool,
        seed: int,
    ) -> None:
        self._draw, self._manual, self._seed = draw, manual, seed
        self._parameters = inspect.signature(draw).parameters
        named = getattr(draw, "func", draw)  # a functools.partial has no name of its own
        self._name = re.sub(r"\W", "", getattr(named, "__name__", "figure"))
        self._description = (inspect.getdoc(named) or self._name).splitlines()[0]
        self._figure: Figure | None = None
        self._shown: dict[str, Any] = {}
        self._handle: Any = None
        self._status = StatusLine()
        self.png = b""
        self.controls = {
            name: make_control(name, values, self._parameters, labels.get(name))
            for name, values in ranges.items()
        }
        for control in self.controls.values():
            control.observe(self._moved, "value")
        actions: dict[str, Callable[[], object]] = {"run": self._redraw} if manual else {}
        if {"rng", "seed"} & self._parameters.keys():
            actions["new random draw"] = self._draw_again
        actions["save figure"] = lambda: self._status.run(self._save, "Saving…")
        self._buttons = {text: button(text, act, text == "run") for text, act in actions.items()}
        self._bar = widgets.FloatProgress(max=1, layout={"display": "none", "width": "10em"})

    @property
    def error(self) -> Exception | None:
        return self._status.error

    def _show(self) -> None:
        self._redraw()
        if self.error:
            raise self.error
        sliders = widgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        buttons = widgets.HBox([*self._buttons.values(), self._bar])
        display(widgets.VBox([sliders, buttons, self._status.widget]))
        # The picture is a plain output beside the widgets, so it survives without a kernel.
        bundle, options = picture(self.png, self._description)
        self._handle = display(bundle, **options, display_id=True)

    def _ipython_display_(self) -> None:
        """Already shown, so as a cell's last value it adds nothing."""

    def _moved(self, _: object) -> None:
        if self._manual:
            self._status.say("Press “run” to redraw with these settings.")
        else:
            self._redraw()

    def _draw_again(self) -> None:
        self._seed += 1
        self._redraw()

    def _redraw(self) -> None:
        self._status.run(
            self._update, "Drawing…", "The picture shows the last settings that worked."
        )

    def _update(self) -> str:
        settings = {name: control.value for name, control in self.controls.items()}
        settings["seed"] = self._seed
        started = time.perf_counter()
        self._figure = draw_reusing(self._figure, lambda: self._call(settings))
        # The first picture is stored with the notebook, so it is worth compressing well.
        self.png, self._shown = render(self._figure, compression=1 if self.png else 6), settings
        if self._handle:
            bundle, options = picture(self.png, self._description)
            self._handle.update(bundle, **options)
        draw = f"Random draw {self._seed}. " if "new random draw" in self._buttons else ""
        return f"{draw}Drawn in {time.perf_counter() - started:.2f} s."

    def _call(self, settings: Mapping[str, Any]) -> Figure:
        seed = settings["seed"]
        extras = {"seed": seed, "rng": np.random.default_rng(seed), "progress": self._progress}
        wanted = {name: value for name, value in extras.items() if name in self._parameters}
        try:
            with single_blas_thread():
                return self._draw(**{name: settings[name] for name in self.controls} | wanted)
        finally:
            self._bar.layout.display = "none"

    def _progress(self, steps: Iterable[Any]) -> Iterator[Any]:
        steps = list(steps)
        self._bar.layout.display = None
        for done, step in enumerate(steps):
            self._bar.value = done / len(steps)
            yield step

    def _save(self) -> str:
        stem = "_".join([self._name, *(f"{name}{value}" for name, value in self._shown.items())])
        stem = re.sub(r"[^\w.-]+", "-", stem)[:120]
        taken = {path.stem for path in Path(_SAVE_FOLDER).glob("*")}
        names = (stem, *(f"{stem}_{copy}" for copy in range(2, len(taken) + 2)))
        name = next(name for name in names if name not in taken)
        # A fresh figure, since a failed redraw may have emptied the one on show.
        save_figure(self._call(self._shown), Path(_SAVE_FOLDER), name)
        return f"Saved {_SAVE_FOLDER}/{name} as PNG, SVG and PDF."
