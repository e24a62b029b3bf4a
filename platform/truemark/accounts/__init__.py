"""People and signing in."""
