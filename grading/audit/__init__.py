"""Tests a question's tests: small wrong changes to the reference solution should fail them."""
