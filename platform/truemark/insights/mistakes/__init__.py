"""Where a class is stuck, and the hints that staff write for it."""
