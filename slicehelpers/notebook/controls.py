"""Choose the slider, drop-down or check box for a parameter's range."""

from collections.abc import Mapping
from inspect import Parameter
from numbers import Integral, Real
from typing import Any

import ipywidgets as widgets
import numpy as np

_LABELS = {"m": "size m", "n": "slices n", "r": "rank r"}


def make_control(
    name: str, spec: Any, parameters: Mapping[str, Parameter], label: str | None
) -> widgets.ValueWidget:
    if name not in parameters:
        raise ValueError(f"The draw function has no parameter {name!r}; it has {[*parameters]}.")
    values = _values(name, spec)
    start = parameters[name].default
    if start is Parameter.empty:
        start = values[len(values) // 2]
    elif start not in values:
        if not all(isinstance(value, Real) for value in [start, *values]):
            raise ValueError(f"The default of {name}, {start!r}, is not among {values}.")
        values = sorted([*values, start])
    look = {
        "value": start,
        "description": label or _LABELS.get(name, name.replace("_", " ")),
        "style": {"description_width": "9em"},
        "layout": {"width": "28em"},
    }
    if all(isinstance(value, bool) for value in values):
        return widgets.Checkbox(**look)
    if not all(isinstance(value, Real) for value in values):
        return widgets.Dropdown(options=[(str(value), value) for value in values], **look)
    options = [(f"{v:,}" if isinstance(v, int) else f"{v:.3g}", v) for v in values]
    return widgets.SelectionSlider(options=options, continuous_update=False, **look)


def _values(name: str, spec: Any) -> list[Any]:
    if isinstance(spec, tuple) and len(spec) in (2, 3) and all(isinstance(x, Real) for x in spec):
        low, high, *rest = spec
        whole = all(isinstance(x, Integral) for x in spec)
        step = rest[0] if rest else 1 if whole else (high - low) / 20
        if not 0 < step <= high - low:
            raise ValueError(f"{name}={spec} is not (low, high[, step]). For values, use a list.")
        count = int((high - low) / step + 1e-9) + 1
        spec = low + step * np.arange(count)
    if isinstance(spec, str) or not np.iterable(spec) or len(values := list(spec)) == 0:
        raise ValueError(
            f"Give {name} a list of values or (low, high[, step]); got {spec!r}. "
            "To hold an argument fixed, use functools.partial."
        )
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    return [float(f"{value:.12g}") if isinstance(value, float) else value for value in values]
