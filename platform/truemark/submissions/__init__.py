"""Students' work and the queue that grades it."""
