"""Assignments: which questions count, when, and for how much."""
