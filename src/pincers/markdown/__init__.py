"""The one place that writes, escapes and scans Markdown."""
