"""A whole site in one file, which any later release can restore into either database."""
