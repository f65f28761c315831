"""Whether the Markdown says what the page says, on pages that real tools built."""
