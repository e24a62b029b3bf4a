"""The same input/output work through DMOJ's judge, where `dmoj-cli` is on PATH."""

import shutil
import subprocess
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

import yaml

from benchmarks.workloads import SYSTEM_PYTHON, Workload

_EXECUTORS = {"python": "PY3", "c": "C", "cpp": "CPP20"}


def describe(workload: Workload, scratch: Path, rounds: int) -> str:
    """Its median time, in words. Empty without DMOJ, or for a test file, which it does not take."""
    program = shutil.which("dmoj-cli")
    if program is None or not workload.cases:
        return ""
    folder = scratch / f"dmoj-{workload.slug}"
    executor = _EXECUTORS[workload.language]
    _write_judge(workload, folder)
    commands = folder / "commands"
    with commands.open("w") as file:
        for number in range(rounds + 1):
            source = folder / f"answer{number}.{workload.extension}"
            source.write_text(workload.answer())
            file.write(f"submit squares {executor} {source}\n")

    command = [program, "--no-ansi", "--skip-self-test", "-c", "judge.yml", "-e", executor]
    environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1", "HOME": str(folder)}
    accepted, finishes = 0, []
    with (
        commands.open() as given,
        subprocess.Popen(
            command, cwd=folder, env=environment, stdin=given, stdout=subprocess.PIPE, text=True
        ) as judge,
    ):
        for line in judge.stdout or ():
            accepted += " AC " in line
            if "Done grading" in line:
                finishes.append(time.perf_counter())
    if accepted != (rounds + 1) * len(workload.cases):
        return "DMOJ did not accept the answers"
    return f"DMOJ {median(end - start for start, end in pairwise(finishes)) * 1000:,.0f} ms"


def _write_judge(workload: Workload, folder: Path) -> None:
    problem = folder / "problems" / "squares"
    problem.mkdir(parents=True)
    cases = []
    for number, (given, wanted) in enumerate(workload.cases.items()):
        (problem / f"{number}.in").write_text(given)
        (problem / f"{number}.out").write_text(wanted)
        cases.append({"in": f"{number}.in", "out": f"{number}.out", "points": 1})
    (problem / "init.yml").write_text(yaml.safe_dump({"test_cases": cases}))
    runtime = {"python3": SYSTEM_PYTHON, "gcc": shutil.which("gcc"), "g++20": shutil.which("g++")}
    settings = {"problem_storage_root": [str(problem.parent)], "runtime": runtime}
    (folder / "judge.yml").write_text(yaml.safe_dump(settings))
