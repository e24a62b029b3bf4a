def is_leap(year):
    """Return True if year is a leap year, and False if it is not."""
    pass
