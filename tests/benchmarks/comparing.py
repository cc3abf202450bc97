"""How often compare raises a false alarm, whether it catches a slower link, and how it scales to a cluster.

    python3 tests/benchmarks/comparing.py
"""
import json
import subprocess
import time
from pathlib import Path

from common import BUILD, CLSCOPE, SCRATCH, Results


def regresses(*arguments: str) -> bool:
    return subprocess.run([CLSCOPE, "compare", *arguments], capture_output=True).returncode == 3


def false_alarms() -> None:
    def run() -> Results:
        return Results("transfer.h2d", "kernel.vector-add", "kernel.launch", "compute.peak/fp32", "-d", "0:0")
    print(sum(regresses(run().path, run().path) for _ in range(20)), "false alarms in 20 pairs of runs", flush=True)


def slower_link() -> None:
    def run(slowdown: float) -> Results:
        return Results("transfer.h2d/pinned-direct", "-d", "0:0", "--sizes", "64KiB..4MiB",
                       OPENCL_LAYERS=str(BUILD / "tests/libclscope_test_layer.so"),
                       CLSCOPE_LAYER=f"link=write latency={2e-4 * slowdown} rate={1e9 / slowdown}")
    print(sum(regresses(run(1).path, run(1.1).path) for _ in range(20)), "of 20 slowdowns of 10% caught", flush=True)


def cluster() -> None:
    results = Results("transfer", "-d", "0:0").file
    paths = [f"{SCRATCH.name}/node{node}.json" for node in range(200)]
    for node, path in enumerate(paths):
        results["devices"][0]["host"] = f"node{node}"
        Path(path).write_text(json.dumps(results))
    for count in (25, 50, 100, 200):
        start = time.monotonic()
        regresses("--outliers", *paths[:count])
        print(f"{count} files compare in {time.monotonic() - start:.2f} s")


if __name__ == "__main__":
    false_alarms()
    slower_link()
    cluster()
