def most_common(text, n):
    """Return the n most frequent words in text as (word, count) pairs."""
    counts = {}
