"""Measures how well fragments and `query` lead to a fact in real manuals."""
