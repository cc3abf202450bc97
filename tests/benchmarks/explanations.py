"""Explanations of slow kernels against their fixed forms' real times, on the first GPU or else the first device.

    python3 tests/benchmarks/explanations.py developing|checking|all FOLDER [OPTIONS OF EXPLAIN]

The model was adjusted only on the pairs marked "developing". Explanations are kept in FOLDER, and those that are there
already are only scored again. counters.py holds the same folder against the hardware's counters.
"""
import json
import math
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from common import CLSCOPE, HERE

FOLDER = Path(sys.argv[2])
ARGUMENTS = ["--arg", "a=random", "--arg", "b=random", "--arg", "k=random", "--arg", "out=zero", "--arg", "n=n"]


def explanation(file: Path, form: str, options: str) -> dict[str, Any]:
    kept = FOLDER / f"{file.stem}.{form}.json"
    if not kept.exists():
        start = time.monotonic()
        size = int(options.partition("--sizes ")[2].removesuffix("MiB") or 64) << 20
        side = math.isqrt(size // 4)
        launch = re.sub(r"\bw\b", str(side), options.partition("--sizes")[0]).split()
        done = subprocess.run([CLSCOPE, "explain", str(file), "--name", form, "--json", *ARGUMENTS, *launch, "--arg",
                               f"w={side}", "--sizes", str(size), *sys.argv[3:]], stdout=subprocess.PIPE, check=True)
        kept.write_text(json.dumps({**json.loads(done.stdout), "took": time.monotonic() - start, "file": file.name}))
    return dict(json.loads(kept.read_text()))


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    first, blamed, near, took = [], [], [], []
    for file in sorted((HERE / "pairs").glob("*.cl")):
        about = dict(line[3:].split(": ") for line in file.read_text().splitlines()[:4])
        if sys.argv[1] not in (about["use"], "all"):
            continue
        slow, fixed = (explanation(file, form, about[form]) for form in ("slow", "fixed"))
        named = [one["code"] for one in slow["findings"]]
        gains = {one["code"]: one["speedup"] or 1 for one in slow["findings"] + slow["minor_findings"]}
        predicted, real = gains.get(about["cause"], 1), slow["seconds"] / fixed["seconds"]
        first.append(named[:1] == [about["cause"]])
        blamed.append(about["cause"] in [one["code"] for one in fixed["findings"]])
        near.append(abs(predicted / real - 1) <= 0.3)
        took += [slow["took"], fixed["took"]]
        print(f"{file.stem:18} {about['cause']:18} {'first' if first[-1] else f'MISSED {named}':7} predicted "
              f"{predicted:6.2f}, really {real:6.2f} {predicted / real - 1:+5.0%}{' BLAMED' * blamed[-1]}", flush=True)
    print(f"The true cause is first for {sum(first)} of {len(first)}, and {sum(blamed)} fixed forms are blamed.\n"
          f"The speed-up is within 30% for {sum(near)}.\n{sum(one <= 5 for one in took)} of {len(took)} explanations "
          f"take at most 5 s. The median is {statistics.median(took):.1f} s, and the longest {max(took):.1f} s.")


main()
