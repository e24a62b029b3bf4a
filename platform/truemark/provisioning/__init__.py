"""Filling a course without a shell: from another course, or from a zip of question folders."""
