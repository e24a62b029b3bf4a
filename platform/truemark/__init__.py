"""The Truemark web platform."""
