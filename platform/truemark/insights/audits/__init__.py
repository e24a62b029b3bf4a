"""The test audit: which wrong changes to a reference solution its tests let through."""
