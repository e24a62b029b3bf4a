"""The question folder format: reading it, checking it and writing a new one."""
