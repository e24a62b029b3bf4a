"""Runs a program in any language on a list of inputs, and compares what it prints."""
