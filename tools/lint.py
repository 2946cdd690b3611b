"""Run clang-format, clang-tidy, ruff and mypy; `tools/dev lint` calls this."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE_HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
# Holds an empty file for each input that clang-tidy has passed.
PASSED = CACHE_HOME / "tensorc-lint"
OUR_FOLDERS = "dialects|examples|include|lib|python|runtime|test|tools"
NEVER_EDITED = ROOT / "test/Compatibility/Released"
# A precompiled header is swapped for its text, which can be hashed.
PRECOMPILED = re.compile(r"-include-pch (-Xclang .*?\.hxx)\.pch")


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


def passes(tool: list[str], files: list[Path]) -> bool:
    return not files or subprocess.call([*tool, *files], cwd=ROOT) == 0


@functools.cache
def digest_of(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


class Tidy:
    """clang-tidy, which skips a source if it and all it reads have passed before."""

    def __init__(self, build: Path, scratch: Path, sources: list[Path]) -> None:
        self.build = build
        self.commands: dict[str, str] = {}
        entries = []
        for entry in json.loads((build / "compile_commands.json").read_text()):
            if Path(entry["file"]).resolve() in sources:
                entry["command"] = PRECOMPILED.sub(r"-include \1", entry["command"])
                self.commands[entry["file"]] = entry["command"]
                entries.append(entry)
        database = scratch / "compile_commands.json"
        database.write_text(json.dumps(entries))

        rules = output_of("clang-scan-deps", f"--compilation-database={database}")
        self.includes: dict[str, list[str]] = {}
        for rule in rules.replace("\\\n", " ").splitlines():
            _, source, *headers = shlex.split(rule)
            self.includes[source] = headers
        # Only the version's own line: the others name the processor.
        version = re.findall(r"version.*", output_of("clang-tidy", "--version"))
        self.settings = [*version, digest_of(f"{ROOT}/.clang-tidy"), OUR_FOLDERS]

    def stamp(self, source: str) -> Path:
        """Named by content alone, so that other checkouts find it."""
        command = self.commands[source].replace(str(ROOT), "")
        contents = map(digest_of, [source, *self.includes[source]])
        key = "\n".join([*self.settings, command, *contents])
        return PASSED / hashlib.sha256(key.encode()).hexdigest()

    def check(self, source: str) -> bool:
        headers = f"--header-filter=^{re.escape(str(ROOT))}/({OUR_FOLDERS})/"
        scope = f"--load={self.build.resolve()}/lib/libTidyScope.so"
        done = subprocess.run(
            ["clang-tidy", "--quiet", "-p", self.build, scope, headers, source],
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode == 0:
            self.stamp(source).touch()
        report = "" if done.returncode == 0 else f"\n{done.stdout}{done.stderr}"
        print(f"clang-tidy {os.path.relpath(source, ROOT)}{report}", flush=True)
        return done.returncode == 0

    def run(self) -> bool:
        PASSED.mkdir(parents=True, exist_ok=True)
        sources = [name for name in self.commands if not self.stamp(name).exists()]
        print(f"clang-tidy: {len(sources)} of {len(self.commands)} sources to check")
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return all(list(pool.map(self.check, sources)))


def list_files() -> list[Path]:
    names = output_of("git", "ls-files", "-z", "-co", "--exclude-standard")
    return [ROOT / name for name in names.split("\0") if (ROOT / name).is_file()]


def is_python(path: Path) -> bool:
    if path.suffix:
        return path.suffix in (".py", ".pyi")
    return path.read_bytes().startswith(b"#!/usr/bin/env python")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="*", help="by default, all")
    args = parser.parse_args()
    tools = ["git", "clang-format", "clang-tidy", "clang-scan-deps", "ruff", "mypy"]
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"lint: missing: {', '.join(missing)}")

    files = [path.resolve() for path in args.files] or list_files()
    files = [path for path in files if not path.is_relative_to(NEVER_EDITED)]
    native = [path for path in files if path.suffix in (".c", ".cpp", ".h", ".hpp")]
    python = [path for path in files if is_python(path)]
    typed = [path for path in python if "test" not in path.relative_to(ROOT).parts]
    with tempfile.TemporaryDirectory() as scratch:
        results = {
            "clang-format": passes(["clang-format", "--dry-run", "--Werror"], native),
            "ruff check": passes(["ruff", "check", "--quiet"], python),
            "ruff format": passes(["ruff", "format", "--quiet", "--diff"], python),
            "mypy": passes(["mypy", "--strict"], typed),
            "clang-tidy": Tidy(args.build, Path(scratch), native).run(),
        }
    failed = [tool for tool, passed in results.items() if not passed]
    print(f"lint: failed: {', '.join(failed)}" if failed else "lint: clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
