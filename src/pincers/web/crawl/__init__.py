"""Many URLs at once: a batch of those that are given, or a crawl that finds its own."""
