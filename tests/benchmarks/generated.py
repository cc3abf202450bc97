"""Predicted against real savings on generated programs, and whether following the advice keeps their output.

    python3 tests/benchmarks/generated.py FIRST_SEED COUNT [FOLDER]

Each program is traced once. It then runs untraced as it is, with each finding's fix, and with all of them, in turns.
Traces and times are kept in FOLDER, and those that are there already are only scored again.
"""
import json
import random
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import BUILD, CLSCOPE, SCRATCH

PROGRAM = shutil.which("generated") or str(BUILD / "traced" / "generated")
FOLDER = Path(sys.argv[3] if len(sys.argv) > 3 else SCRATCH.name)
CURVES = FOLDER / "curves.json"
FIRST_ROUNDS = 2
MOST_ROUNDS = 30
SECONDS_EACH = 10
COUNTS_FROM = 0.05


@dataclass
class Saving:
    name: str
    predicted: float
    low: float
    high: float
    real: float = 0
    whole: float = 0
    repeats: bool = False  # the odd and the even rounds give gains within 20% of each other

    def error(self) -> float:
        return self.predicted / self.real - 1 if self.real > 0 else float("inf")

    def in_range(self) -> bool:
        return self.low <= self.real <= self.high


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


def add_rounds(runs: dict[str, Any], seed: int, variants: list[str], count: int) -> None:
    """In a new order each time, so that no variant always follows the same other."""
    order = [name for _ in range(count) for name in random.sample(variants, len(variants))]
    for name, line in zip(order, output(PROGRAM, seed, "none", *order).splitlines()[1:]):
        seconds, checksum, known = line.split()
        run = runs.setdefault(name, {"seconds": [], "checksums": [], "known": int(known)})
        run["seconds"].append(float(seconds))
        run["checksums"] = sorted({checksum, *run["checksums"]})


def real_runs(seed: int, savings: list[Saving]) -> dict[str, Any]:
    """For each variant: its seconds in each round, its checksums, and how many of its fixes the program knew.

    Those that are neither said nor first seen to come near counting get no further rounds.
    """
    kept = FOLDER / f"{seed}.json"
    if not kept.exists():
        runs: dict[str, Any] = {}
        add_rounds(runs, seed, sorted({"none", *(one.name for one in savings)}), FIRST_ROUNDS)
        whole = typical(runs["none"]["seconds"])
        near = sorted({one.name for one in savings if runs[one.name]["known"]
                       and max(one.predicted, whole - typical(runs[one.name]["seconds"])) > 0.6 * COUNTS_FROM * whole})
        rounds = min(MOST_ROUNDS, max(FIRST_ROUNDS, round(SECONDS_EACH / whole / (len(near) + 2))))
        add_rounds(runs, seed, ["none", "none", *near], rounds)
        kept.write_text(json.dumps(runs))
    return dict(json.loads(kept.read_text()))


def typical(seconds: list[float]) -> float:
    """The mean of all but the extremes. A host that changes between two speeds would make a median jump."""
    dropped = (len(seconds) + 2) // 6
    return statistics.mean(sorted(seconds)[dropped:len(seconds) - dropped])


def report(title: str, savings: list[Saving]) -> None:
    if savings:
        print(f"{title}: {sum(abs(one.error()) <= 0.2 for one in savings)} of {len(savings)} within 20%, "
              f"{sum(one.in_range() for one in savings)} in their range. Median error "
              f"{statistics.median(abs(one.error()) for one in savings):.0%}; median width of a range "
              f"{statistics.median((one.high - one.low) / max(one.predicted, 1e-9) for one in savings):.0%}. "
              f"Half of the rounds foresee the other half within 20% in {sum(one.repeats for one in savings)}.")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    if not CURVES.exists():
        output(CLSCOPE, "run", "transfer.h2d", "transfer.d2h", "transfer.duplex", "transfer.setup", "kernel.launch",
               "stream.throughput", "-d", "0:0", "--sizes", "4KiB..64MiB", "-o", CURVES)
    singles: list[Saving] = []
    wholes: list[Saving] = []
    replays, slowdowns, broken, unfollowed = [], [], [], []
    for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
        trace = FOLDER / f"{seed}.cltrace"
        if not trace.exists():
            if "pocl" in CURVES.read_text().lower():
                output(PROGRAM, seed)  # fills its cache of kernels
            trace.with_suffix(".txt").write_text(output(CLSCOPE, "trace", "-o", trace, "--", PROGRAM, seed))
        each, every, off = predictions(trace)
        replays.append(abs(off))
        runs = real_runs(seed, [*each, every])
        traced = float(trace.with_suffix(".txt").read_text().split()[0])
        slowdowns.append(traced / typical(runs["none"]["seconds"]) - 1)
        for one in [*each, every]:
            run = runs.get(one.name)
            if run and run["checksums"] != runs["none"]["checksums"]:
                broken.append(f"{seed} {one.name}")
            if not run or (one is not every and not run["known"]):
                unfollowed.append(f"{seed} {one.name if one is not every else 'all'}")
                continue
            # The machine drifts, so one that got only the first rounds is held against those alone.
            plain = runs["none"]["seconds"][:FIRST_ROUNDS if len(run["seconds"]) == FIRST_ROUNDS else None]
            one.whole = typical(plain)
            one.real = one.whole - typical(run["seconds"])
            even, odd = (typical(plain[i::2]) - typical(run["seconds"][i::2]) for i in (0, 1))
            one.repeats = abs(even - odd) <= 0.2 * odd
            if max(one.predicted, one.real) > COUNTS_FROM * one.whole:
                (wholes if one is every else singles).append(one)
                print(f"{seed:5} {'all fixes' if one is every else one.name:24} of {1e3 * one.whole:6.0f} ms: "
                      f"{1e3 * one.predicted:6.1f} ({1e3 * one.low:6.1f}-{1e3 * one.high:6.1f}), really "
                      f"{1e3 * one.real:6.1f} {one.error():+5.0%}{'' if one.in_range() else ' outside'}", flush=True)
    report("Savings over 5% of the run", singles)
    report("All fixes", wholes)
    print("Tracing added {1:+.1%}, with quartiles of {0:+.1%} and {2:+.1%}.".format(*statistics.quantiles(slowdowns)))
    print(f"The unedited replay is at most {max(replays):.2%} off.\nAdvice that changed the output: {broken}\n"
          f"Advice that the generator cannot follow: {unfollowed}")


main()
