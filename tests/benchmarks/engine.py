"""On the first device: how soon Ctrl-C ends a run, what an engine holds, and a user's vector add beside ours.

    python3 tests/benchmarks/engine.py
"""
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from common import CLSCOPE, MIB, SCRATCH, Results, ratio

TRANSFERS = [CLSCOPE, "run", "transfer.h2d", "transfer.d2h", "transfer.duplex", "-d", "0:0", "--sizes", "512MiB"]


def start_transfers() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(TRANSFERS, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def stopping() -> None:
    waits = []
    for delay in (0.3, 1.2, 2.1):
        run = start_transfers()
        time.sleep(delay)
        sent = time.monotonic()
        run.send_signal(signal.SIGINT)
        run.wait()
        waits.append(time.monotonic() - sent)
    print(f"Ctrl-C during 512 MiB transfers takes at most {max(waits):.2f} s", flush=True)


def memory() -> None:
    run = start_transfers()
    peak = 0
    while run.poll() is None:
        for path in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):  # the process has gone
                if re.search(rf"^PPid:\s+{run.pid}$", status := path.read_text(), re.M):
                    peak = max([peak, *map(int, re.findall(r"^Vm(?:HWM|RSS):\s+(\d+)", status, re.M))])
        time.sleep(0.05)
    ratio("engine's peak, MiB", peak * 1024 / MIB, 4 * 512 + 300, "allowed")


def own_kernel() -> None:
    Path(f"{SCRATCH.name}/add.cl").write_text(
        "kernel void add(global const float* a, global const float* b, global float* c, int n)\n"
        "{ const int i = get_global_id(0); if (i < n) c[i] = a[i] + b[i]; }\n")
    run = Results(f"{SCRATCH.name}/add.cl", "user.add", "kernel.vector-add", "--local", "256", "-d", "0:0",
                  "--sizes", "16MiB,128MiB", command="kernel")
    for own, ours in (("auto", "auto"), ("256", "fixed")):
        for size, value in run.values(f"user.add/{own}").items():
            ratio(f"user's add, {own}, {size // MIB} MiB", value, run.values(f"kernel.vector-add/{ours}")[size], "ours")


if __name__ == "__main__":
    stopping()
    memory()
    own_kernel()
