"""Many URLs at once."""
