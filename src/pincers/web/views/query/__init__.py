"""Finds the passages of a document that answer a query."""
