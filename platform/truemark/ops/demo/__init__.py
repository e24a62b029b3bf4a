"""A course of plainly fake students, whose answers are really graded."""
