"""Builds a labelled set of real manuals. A generator's own content container is the right text."""
