def main():
    """Read readings until "done", then print their average."""
    line = input()
