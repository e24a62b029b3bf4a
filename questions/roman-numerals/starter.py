def to_roman(number):
    """Return the Roman numeral for a number from 1 to 3999."""
    return ""
