"""Runs a page in Chromium. Only `finder` may be imported without the `browser` extra."""
