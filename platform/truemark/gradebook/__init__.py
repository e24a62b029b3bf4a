"""What staff read: scores by student and question."""
