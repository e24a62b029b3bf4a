"""Writes folders of `type: io`."""

SUM = "print(sum(map(int, input().split())))\n"
FILES = {
    "solution.py": SUM,
    "tests/sample1.in": "1 2\n",
    "tests/sample1.out": "3\n",
    "tests/tricky.in": "70001 70002\n",
    "tests/tricky.out": "140003\n",
}
NO_SAMPLE = {"tests/sample1.in": None, "tests/sample1.out": None}


def write_io_folder(parent, settings="", files=None, *, type="type: io"):
    """A sound question with further front matter and files. A file given as None is left out."""
    index = f"---\nid: sum\ntitle: Sum\n{type}\n{settings}\n---\n\nAdd the numbers.\n"
    for path, content in {"index.md": index, **FILES, **(files or {})}.items():
        if content is not None:
            file = parent / "sum" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return parent / "sum"


def case(name, given="1 1\n", expected="2\n"):
    return {f"tests/{name}.in": given, f"tests/{name}.out": expected}
