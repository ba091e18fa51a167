"""One look for every figure."""

from types import MappingProxyType
from typing import Any

import matplotlib as mpl
from cycler import cycler

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol. Methods that share a
# figure differ in lightness as well as in hue.
COLORS = MappingProxyType(
    {
        "Slice": "#0072B2",
        "Naive": "#E69F00",
        "Matrix": "#56B4E9",
        "Convex": "#D55E00",
        "Slice, debiased": "#009E73",
        "Slice, refined": "#332288",
        "Slice, observed kept": "#88CCEE",
        "Slice, auto rank": "#AA4499",
        "Popularity": "#999999",
        "Own events": "#CC79A7",
        "Summed SVD": "#DDCC77",
        "Recommender": "#117733",
        "ALS": "#882255",
        "Posterior mean": "#A0522D",
        "Theory": "#000000",
        "Lower bound": "#777777",
    }
)

# For series that are not methods, such as the terms of a bound: none is a method's colour.
_OTHER_SERIES = ["#3B3B58", "#B8860B", "#44AA99", "#CC6677", "#9D8DF1", "#6B4226"]

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=_OTHER_SERIES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "axes.titley": 1.0,  # a fixed height spares a search for overlaps on every redraw
    "errorbar.capsize": 2,
    "font.size": 10,
    "image.cmap": "cividis",
    "image.interpolation": "nearest",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}


def use_style() -> None:
    """Apply the notebooks' colour-blind-safe style to every later Matplotlib figure."""
    mpl.rcParams.update(_STYLE)


def plain(text: object) -> str:
    r"""Escape a label from someone's data, so that a figure shows it as typed and not as maths.

    Examples
    --------
    >>> print(plain("$x^$"))
    \$x^\$
    """
    return str(text).replace("$", r"\$")
