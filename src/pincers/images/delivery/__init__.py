"""From what a provider sent to verified files."""
