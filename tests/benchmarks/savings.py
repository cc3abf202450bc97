"""Predicted against real savings: each slow example traced, then it and its fixed form untraced. Medians of nine.

    python3 tests/benchmarks/savings.py [HABIT...]
"""
import json
import shutil
import statistics
import subprocess
import sys
from typing import Any

from common import BUILD, CLSCOPE, SCRATCH

HABITS = ["build-time", "unused-build", "paged-transfers", "small-transfers", "repeated-upload", "finish-per-launch",
          "buffer-churn", "kernel-churn", "tiny-kernels", "idle-device", "no-overlap", "round-trip"]
ROUNDS = 9


def findings(command: list[str], *pricing: str) -> list[Any]:
    trace = f"{SCRATCH.name}/example.cltrace"
    subprocess.run([CLSCOPE, "trace", "-o", trace, "--", *command], capture_output=True, check=True)
    summary = subprocess.run([CLSCOPE, "summary", trace, "--json", *pricing], capture_output=True, check=True)
    return list(json.loads(summary.stdout)["findings"])


def seconds(command: list[str]) -> float:
    return float(subprocess.run(command, capture_output=True, check=True).stderr.split()[-2])


def saving(found: list[Any], habit: str, part: str) -> float:
    return float(sum(one[f"saving_{part}"] or 0 for one in found if one["code"] == habit))


def main() -> None:
    curves = f"{SCRATCH.name}/curves.json"
    subprocess.run([CLSCOPE, "run", "transfer", "kernel.launch", "kernel.build", "stream.throughput", "-d", "0:0",
                    "-o", curves], capture_output=True, check=True)
    print("habit               slow ms  predicted (range)        real  error  other findings / of the fixed form")
    errors = []
    for habit in sys.argv[1:] or HABITS:
        name = habit.replace("-", "_")
        slow = [shutil.which(name) or str(BUILD / "examples" / name)]
        fixed = [*slow, "fixed"]
        seconds(slow), seconds(fixed)  # fills the caches
        rounds = [(findings(slow, "--with", curves), seconds(slow), seconds(fixed)) for _ in range(ROUNDS)]
        pairs = [(before, after) for _, before, after in rounds]
        real = statistics.median(before - after for before, after in pairs)
        predicted, low, high = (statistics.median(saving(found, habit, part) for found, _, _ in rounds)
                                for part in ("seconds", "low", "high"))
        others = sorted({one["code"] for found, _, _ in rounds for one in found} - {habit})
        left = [one["code"] for one in findings(fixed, "--with", curves)]
        slow_seconds = statistics.median(before for before, _ in pairs)
        # No finding is right where the fix gains next to nothing, and otherwise a miss.
        if predicted or real > slow_seconds / 10:
            errors.append(predicted / real - 1)
            error = f"{errors[-1]:+6.0%}"
        else:
            error = "     -"
        print(f"{habit:18} {1e3 * slow_seconds:8.1f} {1e3 * predicted:8.1f} ({1e3 * low:6.1f}-{1e3 * high:6.1f})"
              f" {1e3 * real:8.1f} {error}  {others} / {left}", flush=True)
    print(f"Within 25%: {sum(abs(error) <= 0.25 for error in errors)} of {len(errors)}")


main()
