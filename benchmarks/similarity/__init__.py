"""How well, and how fast, similar submissions are found."""
