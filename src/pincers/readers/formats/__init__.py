"""One reader for each format but HTML and PDF."""
