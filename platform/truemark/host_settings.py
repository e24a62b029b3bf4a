"""Where things are on this host. Reading these settings writes nothing, so any command may."""

import os
from pathlib import Path

PACKAGE_DIR = Path(__file__).resolve().parent
IS_INSTALLED = (PACKAGE_DIR / "bundled").is_dir()
# Holds `templates` and `questions`.
CONTENT_DIR = PACKAGE_DIR / "bundled" if IS_INSTALLED else PACKAGE_DIR.parents[1]


def _data_dir() -> Path:
    if chosen := os.environ.get("TRUEMARK_DATA"):
        return Path(chosen).expanduser()
    if IS_INSTALLED:
        return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "truemark"
    return CONTENT_DIR / "data"


TRUEMARK_DATA = _data_dir().resolve()
TRUEMARK_QUESTIONS = Path(os.environ.get("TRUEMARK_QUESTIONS") or CONTENT_DIR / "questions").resolve()
TRUEMARK_PYTHON = os.environ.get("TRUEMARK_PYTHON") or "/usr/bin/python3"
