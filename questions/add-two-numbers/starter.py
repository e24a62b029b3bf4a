def add(a, b):
    """Return the sum of a and b."""
    pass
