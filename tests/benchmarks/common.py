"""What the benchmarks share: running clscope, and reading its results."""
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
CLSCOPE = shutil.which("clscope", path=f"{BUILD / 'bin'}:{os.environ['PATH']}") or "clscope"
SCRATCH = tempfile.TemporaryDirectory()
os.environ["XDG_DATA_HOME"] = SCRATCH.name  # keeps benchmarks out of the user's history
MIB = 1 << 20


class Results:
    """One run of clscope, with its wall-clock time."""

    def __init__(self, *arguments: str, command: str = "run", **environment: str) -> None:
        self.path = f"{SCRATCH.name}/{time.monotonic_ns()}.json"
        start = time.monotonic()
        done = subprocess.run([CLSCOPE, command, *arguments, "-o", self.path], capture_output=True, text=True,
                              env={**os.environ, **environment})
        self.seconds = time.monotonic() - start
        if done.returncode != 0:
            print(f"clscope exited with {done.returncode}: {done.stdout[done.stdout.rfind('Problems'):]}")
        self.file: dict[str, Any] = json.loads(Path(self.path).read_text())

    def curves(self) -> list[str]:
        return [f"{series['experiment']}/{series['variant']}" for series in self.file["series"]]

    def points(self, curve: str) -> dict[int, Any]:
        """The measured points of EXPERIMENT/VARIANT, by x."""
        return {point["x"] or 0: point for series in self.file["series"] for point in series["points"]
                if f"{series['experiment']}/{series['variant']}" == curve and point["value"]}

    def values(self, curve: str) -> dict[int, float]:
        return {x: point["value"] for x, point in self.points(curve).items()}

    def last(self, curve: str) -> float:
        return max(self.values(curve).items())[1]

    def best(self, curve: str) -> float:
        return max(self.values(curve).values())


def ratio(name: str, ours: float, theirs: float, whose: str) -> None:
    print(f"{name:32} {ours:10.1f}  {whose:16} {theirs:10.1f}  ratio {ours / theirs:.3f}", flush=True)
