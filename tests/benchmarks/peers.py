"""Runs CLScope beside clpeak, and on NVIDIA beside CUDA (with nvcc), on the first device. Prints the ratios.

    python3 tests/benchmarks/peers.py [FOLDER_FOR_THE_STANDARD_RUN]
"""
import json
import re
import shutil
import subprocess
import sys
import time
from typing import Any

from common import CLSCOPE, HERE, MIB, SCRATCH, Results, ratio


def clpeak(device: dict[str, Any]) -> tuple[dict[str, float], float]:
    """Each section's best figure, and the time of the whole run."""
    # clpeak numbers platforms in the loader's order, which need not be ours.
    def output(platform: int, *arguments: str) -> str:
        return subprocess.run(["clpeak", "-p", str(platform), "-d", "0", *arguments],
                              capture_output=True, text=True).stdout
    platform = next((index for index in range(8) if device["name"] in output(index, "--kernel-latency")), None)
    if platform is None:
        sys.exit(f"clpeak's OpenCL loader does not list {device['name']}")
    start = time.monotonic()
    text = output(platform)
    sections = {block.strip().splitlines()[0]: re.findall(r": +([\d.]+)$", block, re.M)
                for block in text.split("\n\n") if block.strip()}
    return {name: max(map(float, found)) for name, found in sections.items() if found}, time.monotonic() - start


def against_cuda() -> None:
    program = f"{SCRATCH.name}/cuda_baseline"
    subprocess.run(["nvcc", "-O2", "-o", program, HERE / "cuda_baseline.cu"], check=True)
    cuda = json.loads(subprocess.run([program], capture_output=True, check=True).stdout)
    curves = {"upload": "transfer.h2d", "download": "transfer.d2h", "duplex": "transfer.duplex"}
    ours = Results(*(f"{id}/pinned-direct" for id in curves.values()), "-d", "0:0", "--sizes", "4KiB,512MiB")
    for name, experiment in curves.items():
        ratio(f"pinned {name}, 512 MiB", ours.last(f"{experiment}/pinned-direct"), cuda[name], "CUDA")
    print(f"a 4 KiB pinned write takes {4.096 / ours.values('transfer.h2d/pinned-direct')[4096]:.1f} us")


def staging_and_estimates(run: Results) -> None:
    for experiment in ("transfer.h2d", "transfer.d2h"):
        staged, direct = (run.values(f"{experiment}/paged-{route}") for route in ("staged", "direct"))
        size = max(staged.keys() & direct.keys())
        ratio(f"{experiment} staged, {size // MIB} MiB", staged[size], direct[size], "paged-direct")
        print("  lowest ratio, at size:", min((round(staged[x] / direct[x], 2), x) for x in staged if x in direct))
        pinned = run.values(f"{experiment}/pinned-direct")
        print("  of pinned, by MiB:", {x // MIB: round(staged[x] / pinned[x], 2) for x in staged if x >= 4 * MIB})
    sizes = [48 << 10, 768 << 10, 3 * MIB, 24 * MIB, 96 * MIB]
    fresh = Results("transfer.h2d", "-d", "0:0", "--preset", "standard", "--sizes", ",".join(map(str, sizes)))
    for size in sizes:
        advice = json.loads(subprocess.check_output([CLSCOPE, "advise", run.path, "--size", str(size), "--json"]))
        rates = {curve: fresh.values(curve)[size] * 1e9 for curve in fresh.curves()}
        errors = {choice["route"][13:]: f"{choice['seconds'] * rates[choice['route']] / size - 1:+.0%}"
                  for choice in advice["devices"][0]["ranking"] if choice["route"].startswith("transfer")}
        print(f"estimate against a fresh measurement, {size} bytes: {errors}")


def against_clpeak(standard: Results, peer: dict[str, float]) -> None:
    for name, figure in peer.items():
        for words, curve in {"Global memory": "memory.bandwidth/read", "Single-p": "compute.peak/fp32",
                             "Double-p": "compute.peak/fp64", "Integer compute (": "compute.peak/int32"}.items():
            if name.startswith(words):
                ratio(curve, standard.last(curve) if "memory" in curve else standard.best(curve), figure, "clpeak")


def repeatability(standard: Results) -> None:
    curves = [*(f"memory.bandwidth/{name}" for name in ("read", "write", "copy", "triad")), "compute.peak/fp32"]
    repeats = [Results(*curves, "-d", "0:0") for _ in range(5)]
    for curve in curves:
        figures = [run.last(curve) for run in repeats]
        print(f"{curve}: {standard.last(curve):.1f}; five runs span {max(figures) / min(figures) - 1:.2%}")


def main() -> None:
    cold = Results("-d", "0:0", CUDA_CACHE_PATH=SCRATCH.name, POCL_CACHE_DIR=SCRATCH.name)
    warm = Results("-d", "0:0", CUDA_CACHE_PATH=SCRATCH.name, POCL_CACHE_DIR=SCRATCH.name)
    device = warm.file["devices"][0]
    print(device["name"], f"quick: {cold.seconds:.1f} s cold, {warm.seconds:.1f} s warm")
    peer, seconds = clpeak(device)
    ratio("quick, warm, seconds", warm.seconds, seconds, "clpeak")
    standard = Results("-d", "0:0", "--preset", "standard")
    print(f"standard: {standard.seconds:.0f} s")
    if len(sys.argv) > 1:
        shutil.copy(standard.path, f"{sys.argv[1]}/standard.json")
    against_clpeak(standard, peer)
    repeatability(standard)
    staging_and_estimates(standard)
    if "NVIDIA" in device["name"]:
        against_cuda()


if __name__ == "__main__":
    main()
