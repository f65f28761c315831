"""Sockets, TLS, HTTP/1, HTTP/2 and content codings."""
