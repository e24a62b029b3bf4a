def edit_distance(a, b):
    """Return the fewest insertions, deletions and replacements that turn a into b."""
    pass
