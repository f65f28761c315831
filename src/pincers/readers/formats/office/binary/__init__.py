"""The old binary formats: .doc, .xls and .ppt."""
