"""Firecrawl's API."""
