import shutil

import pytest

from testbed.site import CHECKOUT, Site


@pytest.fixture
def site(tmp_path):
    """Not yet started. Its default questions folder holds one example."""
    shutil.copytree(CHECKOUT / "questions/add-two-numbers", tmp_path / "questions/add-two-numbers")
    site = Site(tmp_path, environment={"TRUEMARK_QUESTIONS": str(tmp_path / "questions")})
    yield site
    site.stop()
