"""Agent hosts: how Pincers is put into each, and how much of a reply each shows its model."""
