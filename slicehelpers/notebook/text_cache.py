"""Paste text that was drawn before. Drawing it afresh is a third of a redraw."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties


def cache_text(renderer: Any) -> None:
    """Make a renderer reuse the pixels of horizontal and vertical text."""

    def draw_text(
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        **rest: Any,
    ) -> None:
        if angle not in (0, 90):
            return RendererAgg.draw_text(renderer, gc, x, y, s, prop, angle, ismath, **rest)
        pixels, left, below = _sprite(s, prop.copy(), angle, ismath, gc.get_rgb(), renderer.dpi)
        if pixels.size:
            gc.set_alpha(None)  # the pixels have it already
            # On whole pixels, a tick label that has moved is still the same picture.
            column, row = round(x), round(y)  # y counts from the top
            renderer.draw_image(gc, column + left, renderer.height - row - below, pixels)

    renderer.draw_text = draw_text


@lru_cache(maxsize=1024)
def _sprite(
    s: str, prop: FontProperties, angle: float, ismath: Any, color: Any, dpi: float
) -> tuple[np.ndarray, int, int]:
    """Return the text's pixels, bottom row first, and their lower left corner's offset."""
    margin = 2 * round(prop.get_size_in_points() * dpi / 72)
    length = margin * (len(s) // 2 + 4)
    width, height = (2 * margin, length) if angle else (length, 2 * margin)
    scratch = RendererAgg(width, height, dpi)
    gc = scratch.new_gc()
    gc.set_foreground(color, isRGBA=True)
    scratch.draw_text(gc, margin, height - margin, s, prop, angle, ismath)
    pixels = np.asarray(scratch.buffer_rgba())
    rows, columns = np.nonzero(pixels[..., 3])
    if rows.size == 0:
        return pixels[:0], 0, 0
    inked = pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    return inked[::-1].copy(), columns.min() - margin, rows.max() + 1 - (height - margin)
