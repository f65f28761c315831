"""Runs the readers where they cannot stall the event loop."""
