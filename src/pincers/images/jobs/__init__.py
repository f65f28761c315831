"""Paid work, from the first request to the last saved image."""
