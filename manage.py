#!/usr/bin/env python3
"""Runs Truemark's commands from a checkout. The installed command `truemark` does the same."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent / "platform"))
    try:
        from truemark.cli import main
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Run scripts/start once, then use .venv/bin/python manage.py.")
    main()
