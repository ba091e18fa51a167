"""Turn a draw function and parameter ranges into sliders and a picture."""

import html
import inspect
import re
import time
import warnings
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
        self._notes: list[str] = []
        self.png = b""
        self.error: Exception | None = None
        self.controls = {
            name: make_control(name, values, self._parameters, labels.get(name))
            for name, values in ranges.items()
        }
        for control in self.controls.values():
            control.observe(self._moved, "value")
        actions: dict[str, Callable[[], None]] = {"run": self._redraw} if manual else {}
        if {"rng", "seed"} & self._parameters.keys():
            actions["new random draw"] = self._draw_again
        self._buttons = {
            text: self._button(text, action)
            for text, action in (actions | {"save figure": self._save}).items()
        }
        self._bar = widgets.FloatProgress(max=1, layout={"display": "none", "width": "10em"})
        self._status = widgets.HTML(layout={"min_height": "2.2em"})

    def _show(self) -> None:
        # The picture is a plain output beside the widgets, so it survives without a kernel.
        self._update(compression=6)
        if self.error:
            raise self.error
        sliders = widgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        buttons = widgets.HBox([*self._buttons.values(), self._bar])
        display(widgets.VBox([sliders, buttons, self._status]))
        bundle, options = picture(self.png, self._description)
        self._handle = display(bundle, **options, display_id=True)

    def _ipython_display_(self) -> None:
        """Already shown, so as a cell's last value it adds nothing."""

    def _button(self, text: str, action: Callable[[], None]) -> widgets.Button:
        def clicked(_: object) -> None:
            try:
                action()
            except Exception as error:  # a callback's exceptions are otherwise invisible
                self._fail(error)

        button = widgets.Button(description=text, button_style="primary" if text == "run" else "")
        button.on_click(clicked)
        return button

    def _moved(self, _: object) -> None:
        if self._manual:
            self._say("Press “run” to redraw with these settings.")
        else:
            self._redraw()

    def _draw_again(self) -> None:
        self._seed += 1
        self._redraw()

    def _redraw(self) -> None:
        self._update(compression=1)
        if self._handle and not self.error:
            bundle, options = picture(self.png, self._description)
            self._handle.update(bundle, **options)

    def _update(self, compression: int) -> None:
        settings = {name: control.value for name, control in self.controls.items()}
        settings["seed"] = self._seed
        started = time.perf_counter()
        self._say("Drawing…")
        try:
            with single_blas_thread(), warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                self._figure = draw_reusing(self._figure, lambda: self._call(settings))
                self.png = render(self._figure, compression=compression)
        except Exception as error:
            self._fail(error)
        else:
            self.error, self._shown = None, settings
            self._notes = list(dict.fromkeys(str(warning.message) for warning in caught))
            draw = f"Random draw {self._seed}. " if "new random draw" in self._buttons else ""
            took = f"Drawn in {time.perf_counter() - started:.2f} s."
            self._say(" ".join([draw + took, *self._notes]))
        finally:
            self._bar.layout.display = "none"

    def _call(self, settings: Mapping[str, Any]) -> Figure:
        seed = settings["seed"]
        extras = {"seed": seed, "rng": np.random.default_rng(seed), "progress": self._progress}
        wanted = {name: value for name, value in extras.items() if name in self._parameters}
        return self._draw(**{name: settings[name] for name in self.controls} | wanted)

    def _progress(self, steps: Iterable[Any]) -> Iterator[Any]:
        steps = list(steps)
        self._bar.layout.display = None
        for done, step in enumerate(steps):
            self._bar.value = done / len(steps)
            yield step

    def _save(self) -> None:
        stem = "_".join([self._name, *(f"{name}{value}" for name, value in self._shown.items())])
        stem = re.sub(r"[^\w.-]+", "-", stem)[:120]
        taken = {path.stem for path in Path(_SAVE_FOLDER).glob("*")}
        names = (stem, *(f"{stem}_{copy}" for copy in range(2, len(taken) + 2)))
        name = next(name for name in names if name not in taken)
        # A fresh figure, since a failed redraw may have emptied the one on show.
        save_figure(self._call(self._shown), Path(_SAVE_FOLDER), name)
        self._bar.layout.display = "none"
        self._say(f"Saved {_SAVE_FOLDER}/{name} as PNG, SVG and PDF.")

    def _fail(self, error: Exception) -> None:
        self.error = error
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        self._say(f"{kind}{error} The picture shows the last settings that worked.", problem=True)

    def _say(self, text: str, problem: bool = False) -> None:
        color = "--jp-error-color1" if problem else "--jp-ui-font-color2"
        self._status.value = f'<span style="color: var({color})">{html.escape(text)}</span>'
