"""Build a static site."""
