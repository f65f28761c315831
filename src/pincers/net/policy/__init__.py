"""Which hosts and addresses may be contacted. Pure."""
