"""Slice learning: predict a rare behaviour from the common ones.

The names in ``__all__`` are the public API; the modules behind them are private. Each is imported
on first use, so that a script or a worker that only fits never loads a plotting library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slicehelpers.events.datasets import load_deskdrop, load_movielens
    from slicehelpers.events.evaluation import evaluate
    from slicehelpers.events.log import EventLog
    from slicehelpers.events.metrics import ranking_metrics
    from slicehelpers.events.reading import preview_events, read_events
    from slicehelpers.events.recommender import Recommender
    from slicehelpers.events.simulate import simulate_log, simulate_xiami
    from slicehelpers.events.splits import split
    from slicehelpers.form import event_form
    from slicehelpers.notebook.figures import full_size, show_figure, show_table
    from slicehelpers.notebook.panels import panels
    from slicehelpers.notebook.sliders import explore
    from slicehelpers.notebook.style import COLORS, plain, use_style
    from slicehelpers.notebook.sweeps import sweep
    from slicehelpers.tables import save_table
    from slicehelpers.tensors.bounds import (
        corollary_terms,
        delta,
        dof_mse,
        gamma,
        minimax_terms,
        theorem_terms,
    )
    from slicehelpers.tensors.completion import complete
    from slicehelpers.tensors.convex import ConvexFit, convex_oracle, convex_recover
    from slicehelpers.tensors.dense import unfold
    from slicehelpers.tensors.errors import mse, slice_mse, smse, subspace_distance
    from slicehelpers.tensors.estimator import slice_learn
    from slicehelpers.tensors.fit import SliceFit
    from slicehelpers.tensors.generators import low_cp_rank, low_slice_rank, low_tucker_rank
    from slicehelpers.tensors.noise import gaussian_noise, noise_variances

_EXPORTS = {
    "events.datasets": "load_deskdrop load_movielens",
    "events.evaluation": "evaluate",
    "events.log": "EventLog",
    "events.metrics": "ranking_metrics",
    "events.reading": "preview_events read_events",
    "events.recommender": "Recommender",
    "events.simulate": "simulate_log simulate_xiami",
    "events.splits": "split",
    "form": "event_form",
    "notebook.figures": "full_size show_figure show_table",
    "notebook.panels": "panels",
    "notebook.sliders": "explore",
    "notebook.style": "COLORS plain use_style",
    "notebook.sweeps": "sweep",
    "tables": "save_table",
    "tensors.bounds": "corollary_terms delta dof_mse gamma minimax_terms theorem_terms",
    "tensors.completion": "complete",
    "tensors.convex": "ConvexFit convex_oracle convex_recover",
    "tensors.dense": "unfold",
    "tensors.errors": "mse slice_mse smse subspace_distance",
    "tensors.estimator": "slice_learn",
    "tensors.fit": "SliceFit",
    "tensors.generators": "low_cp_rank low_slice_rank low_tucker_rank",
    "tensors.noise": "gaussian_noise noise_variances",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'slicehelpers' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"slicehelpers.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
