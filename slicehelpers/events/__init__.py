"""Labelled interaction logs: reading, splitting, evaluating and recommending."""
