import re
from urllib.request import ProxyHandler, build_opener

from testbed.site import CHECKOUT, Site
from tests.support.wheel import install_wheel

WHERE_AND_WHAT = """
import grading, truemark
from truemark.bank.models import Question
print(grading.__file__, truemark.__file__, *Question.objects.values_list("slug", flat=True), sep="\\n")
"""


def test_the_installed_command_serves_pages_static_files_and_examples(tmp_path):
    environment = install_wheel(tmp_path)
    site = Site(tmp_path, program=[str(environment / "bin/truemark")])
    web = build_opener(ProxyHandler({}))
    try:
        site.start()
        page = web.open(site.url).read().decode()
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert "Sign in" in page and assets
        assert all(web.open(site.url + asset).read() for asset in assets)
        grading, truemark, *questions = site.python(WHERE_AND_WHAT).splitlines()
    finally:
        site.stop()
    assert grading.startswith(str(environment)) and truemark.startswith(str(environment))
    assert set(questions) == {index.parent.name for index in CHECKOUT.glob("questions/*/index.md")}
    assert "add-two-numbers" in questions
