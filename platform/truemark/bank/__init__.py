"""Questions, their versions, and importing them."""
