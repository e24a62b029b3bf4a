"""Measures Truemark beside bare baselines. See docs/performance.md."""
