"""Changes values in a settings file, and leaves its comments and layout as they were."""
