"""Descent Lab in a notebook. `Lab(lesson="valley")` or `Lab(config)` shows a race."""

from .lab import Lab

__all__ = ["Lab"]
