"""Runs the code in the manual, and follows its links.

A page's blocks run in order in a folder of their own, and see the files and the
names that those before them made. One that starts with a comment such as
`// layer.mlir` is first saved under that name.

    python      runs; those that import a library that is missing are skipped
    cpp         runs, as cpp_examples.py says
    c           is built and run, unless it is saved for a command to build
    mlir        is compiled; ops on their own are verified
    commands    run if they start with one of COMMANDS. After `$ `, the lines
                that follow are their output.

Two HTML comments can stand before a block:

    shows output, shows FILE    It is part of what the last example printed, or of
                                a file. `...` marks a cut, and `  //` a remark.
    not run: REASON
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import cpp_examples
import pytest
from manual import PAGES, ROOT

BUILD = Path(shutil.which("tensorc")).resolve().parents[1]
# Building and installing have tests of their own, and benchmarks need a GPU.
COMMANDS = re.compile(
    r"(?!.*benchmarks/)((build/bin/)?tensorc(-opt)? |cc |\./|cat |[A-Z]+=)"
)
OPTIONAL_LIBRARIES = {"cupy", "jax", "torch", "triton"}
ENVIRONMENT = {
    "CPATH": ROOT / "include",
    "LIBRARY_PATH": BUILD / "lib",
    "LD_LIBRARY_PATH": BUILD / "lib",
    "TENSORC_TARGET": "cpu",
    "TENSORC_CACHE_DIR": os.devnull,
}
every_page = pytest.mark.parametrize(
    "page", PAGES.values(), ids=lambda it: it.path.name
)


def execute(*command, may_fail=False):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert may_fail or done.returncode == 0, done.stdout
    return done.stdout


def assert_shows(shown, actual):
    """White space and the names of MLIR's values do not count."""

    def plain(text):
        return re.sub(r"%\w+", "%", " ".join(text.split()))

    rest = plain(actual)
    for piece in re.split(r"\.\.\.|  //.*|\n", shown):
        _, found, rest = (
            rest.partition(plain(piece)) if piece.strip() else ("", 1, rest)
        )
        assert found, f"'{piece.strip()}' is missing or out of order in:\n{actual}"


def verify_ops(text):
    """Declares the values that the ops use, with the types that errors ask for."""
    aliases = "".join(re.findall(r"^[#!].*\n", text, re.MULTILINE))
    ops, types = re.sub(r"^[#!].*\n", "", text, flags=re.MULTILINE), {}
    while True:
        values = "".join(
            f"{name} = builtin.unrealized_conversion_cast to {kind}\n"
            for name, kind in types.items()
        )
        Path("ops.mlir").write_text(
            f"{aliases}func.func @f() {{\n{values}{ops}return\n}}"
        )
        output = execute("tensorc-opt", "ops.mlir", may_fail=True)
        if new := re.search(r"undeclared SSA value name\n(.*)\n( *)\^", output):
            types[re.match(r"%\w+", new[1][len(new[2]) :])[0]] = "none"
        elif typed := re.search(r"value '(%\w+)' expects .*: '(.*)' vs 'none'", output):
            types[typed[1]] = typed[2]
        else:
            assert "error:" not in output, output
            return output


class Reader:
    """Does what the blocks of one page say. Each method gives what was printed."""

    def __init__(self, cpp_program):
        self.cpp_program, self.names = cpp_program, {"__name__": "__main__"}
        self.output, self.missing = "", set()

    def read(self, block):
        if block.note.startswith("shows "):
            source = block.note.removeprefix("shows ")
            actual = self.output if source == "output" else Path(source).read_text()
            assert_shows(block.text, actual)
        elif block.is_example:
            path = Path(
                block.file or f"{block.place.replace(':', '-')}.{block.language}"
            )
            path.write_text(block.text)
            if block.language not in ("json", "text"):
                self.output = getattr(self, block.language or "sh")(block, path)

    def python(self, block, path):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                exec(compile(block.text, path.resolve(), "exec"), self.names)
            except ModuleNotFoundError as error:
                if error.name not in OPTIONAL_LIBRARIES:
                    raise
                self.missing.add(f"{block.place} needs {error.name}")
        return printed.getvalue()

    def cpp(self, block, path):
        program, examples = self.cpp_program
        output = execute(program, str(examples.index(block)))
        return output.rpartition(cpp_examples.START)[2]

    def c(self, block, path):
        if block.file:
            return ""
        execute("cc", "-std=c99", "-Wall", "-Werror", path, "-ltensorc")
        return execute("./a.out")

    def mlir(self, block, path):
        if not re.search(
            r"^(func\.func|tile\.kernel|module)", block.text, re.MULTILINE
        ):
            return verify_ops(block.text)
        return execute("tensorc-opt", path, "--emit=ptx")

    def sh(self, block, path):
        if not block.text.startswith("$ "):
            runs = COMMANDS.match(block.text)
            return execute("bash", "-ec", block.text) if runs else self.output
        for step in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
            command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
            is_mistake = shown.startswith("tensorc: ") or "error: " in shown
            output = execute("bash", "-ec", command, may_fail=is_mistake)
            assert_shows(shown, output)
        return output


@pytest.fixture(autouse=True, scope="module")
def environment():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, str(value))
        yield


@pytest.fixture(scope="module")
def cpp_program(tmp_path_factory):
    source = tmp_path_factory.mktemp("cpp") / "examples.cpp"
    text, examples = cpp_examples.combine(PAGES.values())
    source.write_text(text)
    program = source.with_suffix("")
    compiler = os.environ.get("CXX", "c++")
    execute(compiler, "-std=c++20", source, "-ltensorc", "-o", program)
    return program, examples


@every_page
def test_examples(page, cpp_program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("build").symlink_to(BUILD)
    Path("examples").symlink_to(ROOT / "examples")
    reader = Reader(cpp_program)
    for block in page.blocks:
        try:
            reader.read(block)
        except Exception as error:
            error.add_note(f"in the block at {block.place}")
            raise
    if reader.missing:
        pytest.skip(f"the rest passed, but {', '.join(sorted(reader.missing))}")


@every_page
def test_links(page):
    broken = []
    for link in page.links:
        if not link.startswith("https://"):
            file, _, anchor = link.partition("#")
            target = (page.path.parent / file).resolve() if file else page.path
            if not target.exists() or (anchor and anchor not in PAGES[target].anchors):
                broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in PAGES[ROOT / "README.md"].links}
    assert set(PAGES) - listed == {ROOT / "README.md"}
