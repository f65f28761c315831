"""Tells a page from the wall in front of it."""

from pincers.web.walls.verdict import check

__all__ = ["check"]
