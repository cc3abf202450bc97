"""Checks the C++ of a configured build: that every file compiles alone, and clang-tidy.

    python3 tests/lint.py BUILD

The build compiles files in batches, where one file can lean on its neighbour's includes. So each is parsed by itself
here. clang-tidy spends its time on the system's headers, so it gets each target as one batch.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(sys.argv[1]).resolve()
WORK = BUILD / "lint"
OF_GCC = re.compile(r"-O.|--param=.*|-Winvalid-pch|-Wno-(restrict|maybe-uninitialized)|-g|-fPI[CE]")
CLANG = ["-fPIC", "-Wno-deprecated-declarations", "-Wno-pragma-system-header-outside-header"]


@dataclass
class Target:
    flags: list[str]
    precompiled: str
    files: list[str] = field(default_factory=list)
    apart: list[str] = field(default_factory=list)


def targets() -> dict[str, Target]:
    """By name. Files that the build keeps out of batches stay apart."""
    found: dict[str, Target] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        name = re.findall(r"CMakeFiles/(.*?)\.dir/", words[-3])[0]
        flags = words[1:-4]
        precompiled = ""
        if "-include" in flags:
            at = flags.index("-include")
            precompiled = flags[at + 1]
            del flags[at:at + 2]
        flags = [flag for flag in flags if not OF_GCC.fullmatch(flag)]
        target = found.setdefault(name, Target([], ""))
        target.flags += [flag for flag in flags if flag.startswith("-D") and target.flags and flag not in target.flags]
        target.flags = target.flags or flags + CLANG
        target.precompiled = target.precompiled or precompiled
        if "/Unity/" in entry["file"]:
            target.files += re.findall(r'#include "(.*)"', Path(entry["file"]).read_text())
        else:
            target.apart.append(entry["file"])
    for target in found.values():
        for files in target.files, target.apart:
            files[:] = [file for file in files if not file.startswith(str(BUILD))]
    return found


def run(title: str, commands: list[list[str]]) -> bool:
    def passes(command: list[str]) -> bool:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode != 0:
            print(done.stdout, flush=True)
        return done.returncode == 0

    start = time.monotonic()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, commands))
    print(f"{title}: {sum(results)} of {len(results)} pass, in {time.monotonic() - start:.0f} s", flush=True)
    return all(results)


def pch_of(header: str) -> list[str]:
    return ["-include-pch", str(WORK / f"{Path(header).parent.name}.pch")] if header else []


def main() -> bool:
    WORK.mkdir(exist_ok=True)
    every = targets()
    headers = [["clang++-19", *one.flags, "-x", "c++-header", "-fpch-instantiate-templates", one.precompiled, "-o",
                pch_of(one.precompiled)[1]] for name, one in every.items() if name.endswith("_headers")]
    alone = [["clang++-19", *one.flags, *pch_of(one.precompiled), "-fsyntax-only", file]
             for one in every.values() if len(one.files) > 1 for file in one.files]
    tidy = []
    for name, one in sorted(every.items(), key=lambda item: -len(item[1].files)):
        batch = WORK / f"{name}.cpp"
        batch.write_text("".join(f'#include "{file}"\n' for file in one.files))
        tidy += [["clang-tidy-19", "-quiet", f"-config-file={ROOT}/.clang-tidy", file, "--", *one.flags, "-Wno-error"]
                 for file in [str(batch)] * bool(one.files) + one.apart]
    return run("Headers", headers) and all([run("Alone", alone), run("clang-tidy", tidy)])


sys.exit(0 if main() else 1)
