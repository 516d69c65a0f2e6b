#!/usr/bin/env python3
"""Checks sources with clang-format, clang-tidy, ruff and mypy. What passed is remembered by content, across checkouts.

clang-tidy reads the compile commands of build/, or of LUTRA_BUILD_DIR. packaging/test.sh makes them.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LUTRA_BUILD_DIR") or ROOT / "build")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lutra"
INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
DIAGNOSTIC = re.compile(r"^(\S+?):\d+:\d+: (?:fatal )?error: ", re.MULTILINE)
PRIVATE_BLOCK = re.compile(rb"^namespace \{$(.*?)^\} // namespace$", re.MULTILINE | re.DOTALL)
# clang-format starts each declaration at the margin. Tests and namespace aliases may repeat.
DECLARED_NAME = re.compile(rb"^(?!TEST|template|namespace)[a-z_A-Z][^(={\n]*?\b(\w+)(?:\(| =| ?\{| : )", re.MULTILINE)
NAMESPACE_START = re.compile(r"namespace ?([\w:]*) \{$")
TYPE_DEFINITION = re.compile(r"(?:template <.+> )?(?:struct|class|union|enum class|enum) ([\w:]+)(?: final)? [:{]")
IDLE_FLAG = re.compile(r"-W|-O|-fPIE|-I.*_autogen/")
LARGEST_UNIT = 40

# Returns its findings, which are empty if all is well.
Check = Callable[[], str]
Flags = tuple[str, ...]


@cache
def tool(name: str) -> str:
    found = shutil.which(name, path=CACHE / "venv" / "bin") or shutil.which(name)
    if found is None:
        sys.exit(f"{name} is not installed; packaging/test.sh installs it")
    return found


def run(name: str, *arguments: str | Path) -> str:
    """A tool's output if it fails, and nothing if it succeeds."""
    result = subprocess.run([tool(name), *arguments], cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    return result.stdout + result.stderr or f"{name} ended with status {result.returncode}\n"


@cache
def version(name: str) -> str:
    return subprocess.check_output([tool(name), "--version"], text=True).splitlines()[0]


@cache
def content(path: Path) -> bytes:
    return (ROOT / path).read_bytes()


def stamp(name: str, files: Iterable[Path], flags: Flags = ()) -> Path:
    """The file whose existence says that a tool has passed these contents."""
    digest = hashlib.sha256(repr((name, version(name), flags)).replace(str(ROOT), "").encode())
    for path in sorted(files):
        digest.update(hashlib.sha256(bytes(path) + b"\0" + content(path)).digest())
    return CACHE / "lint" / digest.hexdigest()


def check_once(passed: Path, name: str, *arguments: str | Path) -> str:
    findings = "" if passed.exists() else run(name, *arguments)
    if not findings:
        passed.touch()
    return findings


def tracked_files(paths: list[Path]) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *map(str, paths)]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted({Path(name) for name in names if (ROOT / name).is_file()})


def format_checks(files: list[Path]) -> list[Check]:
    name = "clang-format-19"
    return [
        partial(check_once, stamp(name, [path, Path(".clang-format")]), name, "--dry-run", "--Werror", path)
        for path in files
        if path.suffix in {".cpp", ".hpp", ".h"}
    ]


def shared_type_names(path: Path) -> set[str]:
    """The full names of the types that a file defines outside anonymous namespaces."""
    names = set()
    namespaces: list[str] = []
    for line in content(path).decode().splitlines():
        if start := NAMESPACE_START.match(line):
            namespaces.append(start[1])
        elif line.startswith("} // namespace"):
            del namespaces[-1:]
        elif (definition := TYPE_DEFINITION.match(line)) and all(namespaces):
            names.add("::".join([*namespaces, definition[1]]))
    return names


def find_clashing_types() -> str:
    """Two types of one name compile and link without a word, and then run each other's inline code."""
    owners: dict[str, list[str]] = defaultdict(list)
    for path in tracked_files([]):
        if path.suffix in {".cpp", ".hpp"}:
            for name in shared_type_names(path):
                owners[name].append(str(path))
    return "".join(f"{name} is defined in {' and '.join(paths)}\n" for name, paths in owners.items() if len(paths) > 1)


def python_checks(files: list[Path]) -> list[Check]:
    scripts = [path for path in files if path.suffix in {".py", ".pyi"}]
    if not scripts:
        return []
    checks: list[Check] = [
        partial(run, "ruff", "check", "--no-cache", *scripts),
        partial(run, "ruff", "format", "--no-cache", "--diff", *scripts),
    ]
    # Scripts import only their neighbours and the package, and names repeat between folders.
    package = tracked_files([Path("app/python/*.py*")])
    for folder in sorted({path.parent for path in scripts}):
        modules = sorted(path.relative_to(ROOT) for path in (ROOT / folder).glob("*.py*") if path.is_file())
        in_tests = folder.parts[:1] == ("tests",)
        flags = ("--allow-untyped-defs", "--allow-incomplete-defs", "--allow-untyped-calls") if in_tests else ()
        passed = stamp("mypy", [*modules, *package, Path("pyproject.toml")], flags)
        checks.append(partial(check_once, passed, "mypy", f"--cache-dir={CACHE / 'mypy' / folder}", *flags, *modules))
    return checks


def with_headers(source: Path) -> set[Path]:
    """A source file and all of the project's headers that it includes."""
    found = {source}
    pending = [source]
    while pending:
        for name in INCLUDE.findall(content(pending.pop())):
            header = Path(name.decode())
            if header not in found and (ROOT / header).is_file():
                found.add(header)
                pending.append(header)
    return found


def sources_of(compiled: Path) -> list[Path]:
    """The project's source files behind a file that the build compiles."""
    if compiled.parent == (BUILD / "units").resolve():
        return [Path(name.decode()) for name in INCLUDE.findall(compiled.read_bytes())]
    return [compiled.relative_to(ROOT)] if compiled.is_relative_to(ROOT) else []


def compile_flags() -> dict[Path, Flags]:
    """Each source file's flags, without those that matter only to the compiler or to generated files."""
    database = BUILD / "compile_commands.json"
    if not database.is_file():
        sys.exit(f"{database} is missing; packaging/test.sh makes it")
    # Lists the files that were added since the last build.
    run("cmake", "--build", BUILD, "--target", "build.ninja")
    flags = {}
    for entry in json.loads(database.read_text()):
        words = shlex.split(entry["command"])
        for source in sources_of(Path(entry["file"]).resolve()):
            flags[source] = tuple(w for w in words[1 : words.index("-o")] if not IDLE_FLAG.match(w))
    return flags


def tidy_stamp(source: Path, flags: Flags) -> Path:
    return stamp("clang-tidy-19", with_headers(source) | {Path(".clang-tidy")}, flags)


def run_tidy(sources: list[Path], flags: Flags, *options: str) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{ROOT / path}" // NOLINT(bugprone-suspicious-include)\n' for path in sources)
        unit.flush()
        main_file = unit.name if len(sources) > 1 else ROOT / sources[0]
        options = ("--quiet", "--config-file=.clang-tidy", *options)
        return run("clang-tidy-19", *options, main_file, "--", *flags, "-w", "-ferror-limit=0")


def blamed_files(findings: str) -> set[Path]:
    return {Path(os.path.relpath(path, ROOT)) for path in DIAGNOSTIC.findall(findings)}


def tidy(sources: list[Path], flags: Flags) -> str:
    """Checks sources as one translation unit, since nearly all of clang-tidy's time goes into system headers."""
    # With one cheap check, it only finds out whether they compile together.
    if len(sources) > 1 and (clashes := run_tidy(sources, flags, "--checks=-*,misc-unused-alias-decls")):
        apart = [path for path in sources if path in blamed_files(clashes)]
        if len(apart) in {0, len(sources)}:
            apart = sources[::2]
        return tidy([path for path in sources if path not in apart], flags) + tidy(apart, flags)
    findings = run_tidy(sources, flags)
    blamed = blamed_files(findings)
    if not findings or (blamed and blamed <= set(sources)):
        for path in set(sources) - blamed:
            tidy_stamp(path, flags).touch()
    return findings


def private_names(source: Path) -> set[bytes]:
    return {name for block in PRIVATE_BLOCK.findall(content(source)) for name in DECLARED_NAME.findall(block)}


def units_of(sources: list[Path]) -> list[list[Path]]:
    """Few groups, in each of which no two files have a private name in common."""
    units: list[tuple[list[Path], set[bytes]]] = []
    for path in sources:
        names = private_names(path)
        unit = next((unit for unit in units if len(unit[0]) < LARGEST_UNIT and unit[1].isdisjoint(names)), None)
        if unit is None:
            units.append(([path], names))
        else:
            unit[0].append(path)
            unit[1].update(names)
    return [members for members, _ in units]


def tidy_checks(files: list[Path]) -> list[Check]:
    sources = [path for path in files if path.suffix == ".cpp" and path.parts[0] != "resources"]
    flags = compile_flags() if sources else {}
    groups: dict[tuple[Path | None, Flags], list[Path]] = defaultdict(list)
    for path in sources:
        if path not in flags:
            print(f"{path} is not in this build, so clang-tidy skips it", file=sys.stderr)
        elif not tidy_stamp(path, flags[path]).exists():
            # Highway includes such a file again for each instruction set.
            stands_alone = b"foreach_target.h" in content(path)
            groups[path if stands_alone else None, flags[path]].append(path)
    units = [(unit, unit_flags) for (_, unit_flags), members in groups.items() for unit in units_of(members)]
    return [partial(tidy, *unit) for unit in sorted(units, key=lambda unit: -len(unit[0]))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders; all sources if none is given")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="tools to run at once")
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.exists():
            parser.error(f"{path} does not exist")

    (CACHE / "lint").mkdir(parents=True, exist_ok=True)
    files = tracked_files([path.resolve() for path in arguments.paths])
    checks = [*format_checks(files), find_clashing_types, *python_checks(files), *tidy_checks(files)]
    failures = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for findings in pool.map(lambda check: check(), checks):
            print(findings, end="", flush=True)
            failures += bool(findings)
    print(f"lint: {failures} checks failed" if failures else "lint: all checks passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
