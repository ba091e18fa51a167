"""Notebook plumbing: sliders, sweeps, plot style and figure export."""
