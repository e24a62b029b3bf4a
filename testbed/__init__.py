"""Real servers and simulated students, for tests and benchmarks."""
