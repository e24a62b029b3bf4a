"""From a click on Submit to the result on screen, in Chromium, on an idle site."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, Limit, WrongResult, milliseconds
from benchmarks.rush import warm_up
from benchmarks.workloads import PYTHON_TESTS
from testbed.browser import chromium
from testbed.stack import running_stack

# Timed inside the page. A task that is queued from an animation frame runs once that frame is drawn.
_SUBMIT = """async (code) => {
  const panel = document.getElementById("result");
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  ace.edit(document.querySelector(".ace_editor")).setValue(code, 1);
  await new Promise((resolve) => setTimeout(resolve, 200));
  const started = performance.now();
  await new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`No result came: ${document.body.innerText}`)), 60000);
    const watcher = new MutationObserver(() => {
      if (!panel.querySelector(".result-score")) return;
      watcher.disconnect();
      resolve();
    });
    watcher.observe(panel, { childList: true });
    document.querySelector("[data-sends][value=submit]").click();
  });
  await drawn();
  return [performance.now() - started, panel.querySelector(".result-score").textContent];
}"""


def latency(scratch: Path, quick: bool) -> Iterator[Figure]:
    folder = PYTHON_TESTS.write(scratch / "questions")
    times = []
    with running_stack(folder) as stack:
        warm_up(stack, PYTHON_TESTS)
        (student,) = stack.enrol(1)
        with chromium() as browser:
            page = browser.new_page()
            page.context.add_cookies(
                [{"name": "sessionid", "value": student.session_key, "url": stack.site.url}]
            )
            page.goto(f"{stack.site.url}/c/default/q/{PYTHON_TESTS.slug}/")
            page.wait_for_selector("#answer[data-ready]")
            for number in range(5 if quick else 30):
                right = number % 2 == 0
                took, score = page.evaluate(_SUBMIT, PYTHON_TESTS.answer(right=right))
                if (score == "Score 100%") != right:
                    raise WrongResult(f"A {'right' if right else 'wrong'} answer was shown {score!r}.")
                times.append(took)
    bare = median(milliseconds(PYTHON_TESTS.run_bare, folder) for _ in times)
    limit, notes = Limit(150, on_ratio=False), f"longest of {len(times)}: {max(times):.0f} ms"
    yield Figure("Submit to result on screen, Python", median(times), "ms", bare, limit, notes)
