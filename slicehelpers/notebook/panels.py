"""Figures that a widget can redraw without building them again."""

from collections.abc import Callable
from contextvars import ContextVar
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from PIL import Image

from slicehelpers.notebook.text_cache import cache_text

DPI = 100
_PAD_INCHES = 0.1


class PanelFigure(Figure):
    """A figure whose axes, ticks, colour bars and layout outlive what is plotted in it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        FigureCanvasAgg(self)
        self.request: str | None = None
        self.grid: Any = None
        self._bars: list[Colorbar] = []
        self._bars_drawn = 0
        self._for_widget = _previous.get(None) is not None
        self._margins: list[float] = []

    def colorbar(self, mappable: Any, *args: Any, **kwargs: Any) -> Colorbar:
        if self._bars_drawn == len(self._bars):
            self._bars.append(super().colorbar(mappable, *args, **kwargs))
        else:
            bar = self._bars[self._bars_drawn]
            mappable.autoscale_None()
            bar.update_normal(mappable)
            bar.set_label(kwargs.get("label", ""))
            if kwargs.get("ticks") is not None:
                bar.set_ticks(kwargs["ticks"])
        self._bars_drawn += 1
        return self._bars[self._bars_drawn - 1]

    def can_be_wiped(self) -> bool:
        """False once the figure has axes that `wipe` does not know, such as twins."""
        return len(self.axes) == np.size(self.grid) + len(self._bars)

    def wipe(self) -> None:
        for ax in np.ravel(self.grid):
            _wipe(ax)
        self.legends.clear()
        titles = (self._suptitle, self._supxlabel, self._supylabel)  # type: ignore[attr-defined]
        self.texts[:] = [text for text in self.texts if text in titles]
        for text in self.texts:
            text.set_text("")
        self._bars_drawn = 0

    def paint(self) -> None:
        """Draw, computing the layout only the first time or when labels outgrow it."""
        for position, bar in enumerate(self._bars):
            bar.ax.set_visible(position < self._bars_drawn)
        if self._margins:
            self.canvas.draw()
            growth = np.subtract(self._measure_margins()[: len(self._margins)], self._margins)
            if growth.max() < _PAD_INCHES * DPI:
                return
        self.lay_out()
        if self._for_widget:
            cache_text(self.canvas.get_renderer())  # type: ignore[attr-defined]
        self.canvas.draw()
        self.set_layout_engine("none")
        self._margins = self._measure_margins()

    def lay_out(self) -> None:
        self.set_layout_engine("constrained", w_pad=_PAD_INCHES, h_pad=_PAD_INCHES / 2)

    def _measure_margins(self) -> list[float]:
        """How far each y label, and the legends beside the panels, reach out, in pixels."""
        reach = [abs(ax.yaxis.label.get_position()[0] - ax.bbox.x0) for ax in self.axes]
        sizes = sum((legend.get_window_extent().size for legend in self.legends), np.zeros(2))
        return [*sizes, *reach]

    def _repr_png_(self) -> bytes:
        return render(self)


# Holds the figure that the widget now drawing may reuse. Widgets can redraw in threads.
_previous: ContextVar[list[Figure]] = ContextVar("previous")


def panels(
    columns: int = 1, rows: int = 1, *, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Return a figure and its axes, as ``pyplot.subplots`` does, but columns first.

    Under `explore`, later calls get the same figure back, emptied, which is several times faster
    than building one. `size` is the whole figure's, in inches; `options` go to
    ``Figure.subplots``.
    """
    size = size or default_size(columns, rows)
    request = repr((columns, rows, size, options))
    offered = _previous.get([])
    figure = offered.pop() if offered else None
    if isinstance(figure, PanelFigure) and figure.request == request and figure.can_be_wiped():
        figure.wipe()
    else:
        figure = PanelFigure(figsize=size, dpi=DPI)
        figure.lay_out()
        figure.request, figure.grid = request, figure.subplots(rows, columns, **options)
    return figure, figure.grid


def default_size(columns: int, rows: int) -> tuple[float, float]:
    return min(10.0, 2.6 + 3.7 * columns), 0.5 + 3.1 * rows


def draw_reusing(previous: Figure | None, draw: Callable[[], Figure]) -> Figure:
    """Call `draw`, whose first call of `panels` may take over the previous figure."""
    token = _previous.set([previous] if previous else [])
    try:
        figure = draw()
    finally:
        _previous.reset(token)
    if not isinstance(figure, Figure):
        raise ValueError(f"The draw function must return its Figure; got {type(figure).__name__}.")
    return figure


def render(figure: Figure, *, compression: int = 6) -> bytes:
    """Return the figure as a PNG, and release it from pyplot if that made it."""
    buffer = BytesIO()
    if isinstance(figure, PanelFigure):
        figure.paint()
        pixels = np.asarray(figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
        Image.fromarray(pixels).convert("RGB").save(buffer, "png", compress_level=compression)
    else:
        from matplotlib import pyplot

        figure.savefig(buffer, format="png", dpi=DPI)
        pyplot.close(figure)
    return buffer.getvalue()


def _wipe(ax: Axes) -> None:
    """Like ``ax.clear()``, which is slow because it also throws the ticks away."""
    if ax.have_units() or ax.child_axes:
        ax.clear()
        return
    plotted = (ax.lines, ax.collections, ax.images, ax.patches, ax.texts, ax.artists, ax.tables)
    for artist in [artist for kind in plotted for artist in kind]:
        artist.remove()
    ax.containers.clear()
    ax.legend_ = None
    ax.set_prop_cycle(None)
    ax.set_axis_on()
    for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
        text.set_text("")
    for axis, set_scale, set_limits in (
        (ax.xaxis, ax.set_xscale, ax.set_xlim),
        (ax.yaxis, ax.set_yscale, ax.set_ylim),
    ):
        if not (axis.get_scale() == "linear" and axis.isDefault_majloc and axis.isDefault_majfmt):
            set_scale("linear")
        set_limits(0, 1, auto=True)
    ax.relim()
