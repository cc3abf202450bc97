"""How long 200 configurations take. With a warm cache, that is more than their time beyond their builds."""
import json
import os
import subprocess
import time
from pathlib import Path

from common import CLSCOPE, SCRATCH

LOOP = """kernel void loop(global const float* in, global float* out) {
    const size_t i = get_global_id(0);
    float y = 0;
    for (int step = 0; step < STEPS * (1 + V * 7 % 40); ++step) y = y / 2 + in[i];
    out[i] = y > 1e30f ? 0 : 2 * in[i]; }"""
PRODUCT = """kernel void product(global const float* a, global const float* b, global float* c, int m, int k) {
    const int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < k; i += STEP)
        for (int j = i; j < i + STEP; ++j) sum += a[y * k + j] * b[j * m + x];
    c[y * m + x] = sum; }"""
FORTY = ["-D", "V=" + ",".join(map(str, range(1, 41))), "--local", "16..128"]
CASES = [("a copy", LOOP, ["-D", "STEPS=0", *FORTY]), ("a long loop", LOOP, ["-D", "STEPS=8", *FORTY]),
         ("a product of matrices", PRODUCT, ["-D", "STEP=1,2,4,8,16,32,64,128", "--local", "2..64x1..8"])]


def main() -> None:
    source = Path(SCRATCH.name, "kernel.cl")
    results = Path(SCRATCH.name, "results.json")
    caches = {"POCL_CACHE_DIR": f"{SCRATCH.name}/pocl", "CUDA_CACHE_PATH": f"{SCRATCH.name}/cuda"}
    for name, text, options in CASES:
        source.write_text(text)
        seconds = []
        for _ in range(4):
            start = time.monotonic()
            subprocess.run([CLSCOPE, "kernel", str(source), "-d", "0:0", "-o", str(results), *options],
                           env={**os.environ, **caches}, capture_output=True, check=True)
            seconds.append(time.monotonic() - start)
        series = json.loads(results.read_text())["series"]
        eliminated = sum(note["code"] == "eliminated" for one in series for note in one["notes"])
        print(f"{name}: {seconds[0]:.1f} s cold, then", ", ".join(f"{one:.1f}" for one in seconds[1:]),
              f"s; {eliminated} stopped early", flush=True)


main()
