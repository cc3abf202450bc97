"""Predicted against real savings on generated programs, and whether following the advice keeps their output.

    python3 tests/benchmarks/generated.py FIRST_SEED COUNT [FOLDER]

Each program is traced once. It then runs untraced as it is, with each finding's fix, and with all of them, in turns.
Traces and times are kept in FOLDER, and those that are there already are only scored again.
"""
import json
import math
import random
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import BUILD, CLSCOPE, SCRATCH

PROGRAM = shutil.which("generated") or str(BUILD / "traced" / "generated")
FOLDER = Path(sys.argv[3] if len(sys.argv) > 3 else SCRATCH.name)
CURVES = FOLDER / "curves.json"
LEAST_ROUNDS = 4
# Programs with paged transfers speed up by as much as a fifth as their process ages, and the traced one is young.
RUNS_IN_A_PROCESS = 8
WANTED_DOUBT = 0.04
SECONDS_EACH = 18
COUNTS_FROM = 0.05


@dataclass
class Saving:
    name: str
    predicted: float
    low: float
    high: float
    real: float = 0
    whole: float = 0
    doubt: float = 0  # the standard error of the real gain

    def error(self) -> float:
        return self.predicted / self.real - 1 if self.real > 0 else float("inf")

    def in_range(self, errors: float = 0) -> bool:
        return max(self.low - self.real, self.real - self.high) <= errors * self.doubt


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], capture_output=True, check=True, text=True).stdout


def predictions(trace: Path) -> tuple[list[Saving], Saving, float]:
    """Each fix, all of them, and how far the unedited replay is from the trace."""
    summary = json.loads(output(CLSCOPE, "summary", trace, "--json", "--with", CURVES))
    found = [one for one in summary["findings"] + summary["minor_findings"]
             if one["saving_seconds"] is not None and one["code"] != "slow-kernel"]
    # Fusing the steps takes another kernel, which the generator does not have.
    found = [one for one in found if not one["text"].startswith("launches of stir", one["text"].find(" ") + 1)]
    each = [Saving(f"{one['code']}@{one['where'].split(':')[-1]}", one["saving_seconds"], one["saving_low"],
                   one["saving_high"]) for one in found]
    replay = summary["replay"]
    every = Saving(",".join(sorted({one.name for one in each})) or "none",
                   *(replay["untraced_seconds"] - replay[f"all_fixes_{part}"] for part in ("seconds", "high", "low")))
    return each, every, replay["seconds"] / summary["seconds"] - 1


def real_runs(seed: int, savings: list[Saving], seconds: float) -> dict[str, Any]:
    """For each variant: its seconds and the plain program's in each round, its checksums, and the fixes that it knew.

    A variant drops out once its gain is known well, or is clearly too small to count. That leaves the time to the rest.
    """
    kept = FOLDER / f"{seed}.json"
    if kept.exists():
        return dict(json.loads(kept.read_text()))
    runs: dict[str, Any] = {name: {"seconds": [], "plain": [], "checksums": []}
                            for name in ["none", *(one.name for one in savings)]}

    def is_open(one: Saving) -> bool:
        run = runs[one.name]
        if not run["plain"] or not run["known"]:
            return not run["plain"]
        gain, doubt = gain_of(run)
        least = COUNTS_FROM * typical(run["plain"])
        if len(run["plain"]) < LEAST_ROUNDS:
            return max(one.high, gain) > least / 2
        return max(one.predicted, gain + 2 * doubt) > least and doubt > WANTED_DOUBT * max(gain, least)

    end = time.monotonic() + seconds
    while names := sorted({one.name for one in savings if is_open(one)}):
        plain = ["none"] * math.isqrt(len(names))
        # In a new order each time, so that no variant always follows the same other.
        rounds = [random.sample(names + plain, len(names + plain))
                  for _ in range(math.ceil(RUNS_IN_A_PROCESS / len(names + plain)))]
        lines = iter(output(PROGRAM, seed, "none", *sum(rounds, [])).splitlines())
        # A process's first run is cold, as the traced one is.
        runs["none"].setdefault("cold", []).append(float(next(lines).split()[0]))
        for order in rounds:
            for name in order:
                took, checksum, known = next(lines).split()
                runs[name]["seconds"].append(float(took))
                runs[name].update(known=int(known), checksums=sorted({checksum, *runs[name]["checksums"]}))
            for name in names:
                runs[name]["plain"].append(statistics.mean(runs["none"]["seconds"][-len(plain):]))
        if time.monotonic() > end and max(len(run["plain"]) for run in runs.values()) >= LEAST_ROUNDS:
            break
    kept.write_text(json.dumps(runs))
    return runs


def gain_of(run: dict[str, Any]) -> tuple[float, float]:
    """With its standard error. Each round is held against its own plain runs, for the machine drifts."""
    gains = sorted(plain - fixed for plain, fixed in zip(run["plain"], run["seconds"]))
    dropped = extremes_of(gains)
    clipped = [min(max(gain, gains[dropped]), gains[-1 - dropped]) for gain in gains]
    spread = statistics.stdev(clipped) if len(gains) > 1 else math.inf
    return typical(gains), spread * math.sqrt(len(gains)) / (len(gains) - 2 * dropped)


def extremes_of(values: list[float]) -> int:
    return len(values) // 8


def typical(seconds: list[float]) -> float:
    """The mean of all but the extremes. A host that changes between two speeds would make a median jump."""
    dropped = extremes_of(seconds)
    return statistics.mean(sorted(seconds)[dropped:len(seconds) - dropped])


def report(title: str, savings: list[Saving]) -> None:
    if savings:
        print(f"{title}: {sum(abs(one.error()) <= 0.2 for one in savings)} of {len(savings)} within 20%, "
              f"{sum(one.in_range() for one in savings)} in their range, "
              f"{sum(one.in_range(2) for one in savings)} within two standard errors of it. Median error "
              f"{statistics.median(abs(one.error()) for one in savings):.0%}; median width of a range "
              f"{statistics.median((one.high - one.low) / max(one.predicted, 1e-9) for one in savings):.0%}. "
              f"At the noise of the real gains, a perfect model would have "
              f"{sum(math.erf(0.2 * abs(one.real) / one.doubt / math.sqrt(2)) for one in savings):.0f} within 20%.")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    if not CURVES.exists():
        output(CLSCOPE, "run", "transfer.h2d", "transfer.d2h", "transfer.duplex", "transfer.setup", "kernel.launch",
               "stream.throughput", "-d", "0:0", "--sizes", "4KiB..64MiB", "-o", CURVES)
    singles: list[Saving] = []
    wholes: list[Saving] = []
    replays, slowdowns, broken, unfollowed = [], [], [], []
    due = time.monotonic()  # what one program leaves of its time goes to the next
    for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
        trace = FOLDER / f"{seed}.cltrace"
        due += 0 if trace.with_suffix(".json").exists() else SECONDS_EACH
        if not trace.exists():
            if "pocl" in CURVES.read_text().lower():
                output(PROGRAM, seed)  # fills its cache of kernels
            trace.with_suffix(".txt").write_text(output(CLSCOPE, "trace", "-o", trace, "--", PROGRAM, seed))
        each, every, off = predictions(trace)
        replays.append(abs(off))
        runs = real_runs(seed, [*each, every], max(SECONDS_EACH / 2, due - time.monotonic()))
        traced = float(trace.with_suffix(".txt").read_text().split()[0])
        slowdowns.append(traced / statistics.median(runs["none"]["cold"]) - 1)
        for one in [*each, every] if each else []:
            run = runs.get(one.name)
            if run and run["checksums"] != runs["none"]["checksums"]:
                broken.append(f"{seed} {one.name}")
            if not run or (one is not every and not run["known"]):
                unfollowed.append(f"{seed} {one.name if one is not every else 'all'}")
                continue
            one.whole = typical(run["plain"])
            one.real, one.doubt = gain_of(run)
            if max(one.predicted, one.real) > COUNTS_FROM * one.whole:
                (wholes if one is every else singles).append(one)
                print(f"{seed:5} {'all fixes' if one is every else one.name:24} of {1e3 * one.whole:6.0f} ms: "
                      f"{1e3 * one.predicted:6.1f} ({1e3 * one.low:6.1f}-{1e3 * one.high:6.1f}), really "
                      f"{1e3 * one.real:6.1f} ±{1e3 * one.doubt:4.1f} {one.error():+5.0%}"
                      f"{'' if one.in_range() else ' outside'}", flush=True)
    report("Savings over 5% of the run", singles)
    report("All fixes", wholes)
    print(f"Tracing added {statistics.median(slowdowns):+.1%}, from {min(slowdowns):+.1%} to {max(slowdowns):+.1%}.")
    print(f"The unedited replay is at most {max(replays):.2%} off.\nAdvice that changed the output: {broken}\n"
          f"Advice that the generator cannot follow: {unfollowed}")


main()
