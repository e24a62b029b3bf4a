"""Pairs of submissions that share uncommon code. Evidence for a person to read; no grade depends on it."""
