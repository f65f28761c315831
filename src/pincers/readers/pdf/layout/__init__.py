"""Finds lines, tables, paragraphs and headings in positioned text, from a PDF or from OCR."""
