"""Getting links to people: by mail, or through their instructor."""
