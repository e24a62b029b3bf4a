"""Breaks a whole site while students submit, then counts what became of their work."""
