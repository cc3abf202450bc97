"""What tracing costs a program, and what reading a trace costs. Traced and untraced runs take turns."""
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time

from common import BUILD, CLSCOPE, HERE, SCRATCH

SCENES = shutil.which("scenes") or str(BUILD / "traced" / "scenes")
TRACE = f"{SCRATCH.name}/benchmark.cltrace"
PYTHON = f"/usr/bin/python3 {HERE.parent}/trace/traced"
PROGRAMS = {
    "ffmpeg": "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc2=s=320x180 "
              "-frames:v 50 -vf format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,sobel_opencl,hwdownload,"
              "format=yuv420p -f md5 -",
    "PyOpenCL": f"{PYTHON}/gradients.py",
    "OpenCV": f"env OPENCV_OPENCL_DEVICE=:CPU:0 {PYTHON}/filters.py",
    "clpeak": "clpeak --global-bandwidth --kernel-latency"}


def tracer(*options: str) -> list[str]:
    return [CLSCOPE, "trace", "-o", TRACE, *options, "--"]


def nanoseconds(command: list[str]) -> float:
    return float(subprocess.run(command, capture_output=True, check=True).stderr.split()[0])


def step_costs() -> None:
    modes: list[list[str]] = [[], ["--time-all"], ["--calls-only"]]
    for scene, count in [("calls", 2_000_000), ("launches", 50_000), ("round-trips", 10_000)]:
        command = [SCENES, scene, str(count)]
        for options in modes[:1] if scene == "calls" else modes:
            pairs = [(nanoseconds(command), nanoseconds(tracer(*options) + command)) for _ in range(9)]
            low, added, high = statistics.quantiles(traced - plain for plain, traced in pairs)
            print(f"{scene:12} {''.join(options):13} {statistics.median(plain for plain, _ in pairs):8.0f} ns, "
                  f"{added:+6.0f} ns (quartiles {low:+.0f} to {high:+.0f}), "
                  f"{os.path.getsize(TRACE) / count:.0f} bytes a step", flush=True)


def wall(command: list[str]) -> float:
    """Until the program's last output, which leaves out the tracer's summary."""
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        return max(time.monotonic() for _ in process.stdout) - start


def program_costs(names: list[str]) -> None:
    for name in names:
        command = shlex.split(PROGRAMS[name])
        wall(command)
        pairs = [(wall(command), wall(tracer() + command)) for _ in range(3 if name == "clpeak" else 11)]
        low, added, high = statistics.quantiles(traced / plain - 1 for plain, traced in pairs)
        print(f"{name:9} {statistics.median(plain for plain, _ in pairs):6.2f} s, {added:+.1%} "
              f"(quartiles {low:+.1%} to {high:+.1%})", flush=True)


def reading_costs() -> None:
    for scene, count in [("calls", 1_000_000), ("calls", 10_000_000), ("launches", 5_000_000),
                         ("round-trips", 3_333_334)]:
        subprocess.run([*tracer(), SCENES, scene, str(count)], capture_output=True, check=True)
        # With no curves, a finding that needs them would not be priced.
        subprocess.run([CLSCOPE, "summary", TRACE, "--measure"], capture_output=True, check=True)
        start = time.monotonic()
        reader = subprocess.Popen([CLSCOPE, "summary", TRACE, "--json"], stdout=subprocess.DEVNULL)
        peak = os.wait4(reader.pid, 0)[2].ru_maxrss * 1024
        print(f"{count:,} {scene}: summarised in {time.monotonic() - start:.2f} s and {peak / 1e6:.0f} MB", flush=True)


parts = sys.argv[1:] or ["steps", *PROGRAMS, "reading"]
if "steps" in parts:
    step_costs()
program_costs([part for part in parts if part in PROGRAMS])
if "reading" in parts:
    reading_costs()
