"""The staff's pages for assignments, and the page where a student starts a clock."""
