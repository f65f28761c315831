"""The providers and models that there are, and the choice among them."""
