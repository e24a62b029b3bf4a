"""What a gradebook does not tell: common mistakes, weak tests and similar submissions."""
