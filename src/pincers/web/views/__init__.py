"""The part of a document that a call asks for."""
