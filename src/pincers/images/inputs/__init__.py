"""The reference images of a call."""
