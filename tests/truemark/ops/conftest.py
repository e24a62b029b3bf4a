import shutil
from pathlib import Path

import pytest

from tests.support.site import CHECKOUT, Site


@pytest.fixture
def site(tmp_path):
    """Not yet started. Its default questions folder holds one example."""
    shutil.copytree(CHECKOUT / "questions/add-two-numbers", tmp_path / "questions/add-two-numbers")
    site = Site(tmp_path, environment={"TRUEMARK_QUESTIONS": str(tmp_path / "questions")})
    yield site
    site.stop()


@pytest.fixture
def path_without(tmp_path):
    """A PATH like ours that lacks some programs."""

    def make(*missing):
        folder = tmp_path / "bin"
        folder.mkdir()
        for program in Path("/usr/bin").iterdir():
            if program.name not in missing:
                (folder / program.name).symlink_to(program)
        return str(folder)

    return make
