"""Chooses a page's main content: blocks, their features, the model, and the rules that bind it."""
