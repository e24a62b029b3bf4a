"""Runs a Python question's test file, and tells the worker what happened."""
