"""What the host's side of a trace costs, and its shares beside perf's and py-spy's, where those are installed.

    python3 tests/benchmarks/host.py [sampling] [python] [shares] [sites] [ranks]
"""
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from common import BUILD, CLSCOPE, SCRATCH

FOLDER = Path(SCRATCH.name)
TRACE = FOLDER / "host.cltrace"
TRACER = [CLSCOPE, "trace", "-o", str(TRACE)]
TIMED = """
import time
start = time.monotonic()
work()
print(time.monotonic() - start)
"""
FUNCTIONS = """
import ctypes, json, re
ctypes.CDLL("libOpenCL.so.1").clUnloadCompiler()
def parse(): return [json.loads(json.dumps({"a": i})) for i in range(300)]
def add_up(): return sum([i * i % 7 for i in range(20000)])
def match(): return len(re.findall(r"[a-f]+\\d", "abc1 def2 " * 2000))
def work():
    for _ in range(2000): parse(), add_up(), match()
"""
ARRAYS = """
import os
os.sched_setaffinity(0, [0])  # or the scheduler's whims outweigh the cost
import numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
a = pyopencl.array.to_device(queue, numpy.ones(100_000, numpy.float32))
def work():
    for _ in range(1500): (a * 2 + a).get()
work()
"""


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], capture_output=True, check=True, text=True).stdout


def script(source: str) -> list[str]:
    (FOLDER / "script.py").write_text(source + TIMED)
    return ["/usr/bin/python3", str(FOLDER / "script.py")]


def cost(title: str, plain: list[str], dearer: list[str]) -> None:
    low, added, high = statistics.quantiles(float(output(*dearer)) / float(output(*plain)) - 1 for _ in range(15))
    print(f"{title}: {added:+.1%} (quartiles {low:+.1%} to {high:+.1%})", flush=True)


def sampling() -> None:
    for name, source in ("computing", FUNCTIONS), ("a PyOpenCL loop", ARRAYS):
        program = script(source)
        cost(f"Sampling, {name}", [*TRACER, "--no-host-samples", "--", *program], [*TRACER, "--", *program])


def python() -> None:
    program = script(ARRAYS)
    cost("Calls with their Python places", program, [*TRACER, "--no-host-samples", "--calls-only", "--", *program])
    cost("All of tracing", program, [*TRACER, "--", *program])


def hold_against(peer: str, theirs: Counter[str], program: list[str]) -> None:
    output(*TRACER, "--", *program)
    ours: Counter[str] = Counter()
    for one in json.loads(output(CLSCOPE, "summary", TRACE, "--json"))["host_functions"]:
        ours[one["function"].split(".")[-1]] += round(1e6 * one["seconds"])
    for name, count in theirs.most_common(3):
        print(f"{name:20} {ours[name] / ours.total():6.1%}, {peer} {count / theirs.total():6.1%}", flush=True)


def shares() -> None:
    if shutil.which("perf"):
        program = [str(BUILD / "traced" / "hosts"), "shares"]
        output(*program)  # fills the driver's cache
        output("perf", "record", "-e", "task-clock:u", "--no-inherit", "-o", FOLDER / "perf", *program)
        lines = output("perf", "script", "-i", FOLDER / "perf", "-F", "ip,sym").splitlines()
        hold_against("perf", Counter(line.split()[-1].split("::")[-1] for line in lines), program)
    if shutil.which("py-spy"):
        program = script(FUNCTIONS)
        subprocess.run(["py-spy", "record", "-f", "raw", "-r", "500", "-o", FOLDER / "spy", "--", *program],
                       capture_output=True)
        counts: Counter[str] = Counter()
        for name, count in re.findall(r"([^;\n]+) \([^;\n]*\) (\d+)\n", (FOLDER / "spy").read_text()):
            counts[name] += int(count)
        hold_against("py-spy", counts, program)


def sites() -> None:
    for count in 2_000, 20_000:
        functions = [f"void f{i}(void) {{\n" + "clUnloadCompiler();\n" * 20 + "}\n" for i in range(count // 20)]
        calls = "".join(f"f{i}();\n" for i in range(count // 20))
        (FOLDER / "sites.c").write_text(f"int clUnloadCompiler(void);\n{''.join(functions)}int main() {{{calls}}}")
        output("cc", "-g", FOLDER / "sites.c", "-lOpenCL", "-o", FOLDER / "sites")
        start = time.monotonic()
        output(*TRACER, "--", FOLDER / "sites")
        print(f"{count:,} call sites: traced and summarised in {time.monotonic() - start:.2f} s", flush=True)


def ranks() -> None:
    files = [FOLDER / f"{rank}.cltrace" for rank in range(256)]
    for rank in range(len(files)):
        output("env", f"PMI_RANK={rank}", Path(CLSCOPE).with_name("clscope-engine"), "trace", "--quiet", "-o",
               FOLDER / "{rank}.cltrace", "--", BUILD / "traced" / "scenes", "calls", 100_000)
    start = time.monotonic()
    output(CLSCOPE, "summary", *files)
    print(f"256 ranks of 100,000 calls: summarised in {time.monotonic() - start:.1f} s")


for part in sampling, python, shares, sites, ranks:
    if part.__name__ in sys.argv or len(sys.argv) == 1:
        part()
