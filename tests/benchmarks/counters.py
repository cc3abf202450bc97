"""The simulator's counts against an NVIDIA GPU's own counters, on the same PTX. It needs Nsight Compute's ncu.

    python3 tests/benchmarks/counters.py FOLDER

FOLDER is one that explanations.py has filled. The counters are kept there, and only scored again if they are.
"""
import array
import csv
import ctypes
import json
import math
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

FOLDER = Path(sys.argv[1])
PAIRS = Path(__file__).resolve().parent / "pairs"
EXPLANATIONS = {file.stem: json.loads(file.read_text()) for file in sorted(FOLDER.glob("*.json"))}
FLOPS = {f"smsp__sass_thread_inst_executed_op_{kind}{name}_pred_on.sum": count
         for kind in "fd" for name, count in (("add", 1), ("mul", 1), ("fma", 2))}
TRAFFIC = "l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum"
LANES = "smsp__thread_inst_executed_per_inst_executed.ratio"
MEMORY = ["dram__bytes_read.sum", "dram__bytes_write.sum"]
ASKED = [f"smsp__sass_data_bytes_mem_global_op_{kind}.sum" for kind in ("ld", "st")]
METRICS = [*FLOPS, LANES, *MEMORY, *ASKED,
           *(TRAFFIC.format(unit, kind) for unit in ("sectors", "requests") for kind in ("ld", "st"))]
Pointer = ctypes.c_void_p


def ptx_of_pairs() -> dict[str, bytes]:
    """OpenCL keeps its offsets and its number of groups in registers that CUDA does not set."""
    cl = ctypes.CDLL("libOpenCL.so.1")
    cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = Pointer
    platform, device, found = Pointer(), Pointer(), {}
    cl.clGetPlatformIDs(1, ctypes.byref(platform), None)
    cl.clGetDeviceIDs(platform, ctypes.c_uint64(4), 1, ctypes.byref(device), None)
    context = Pointer(cl.clCreateContext(None, 1, ctypes.byref(device), None, None, None))
    for name in {one["file"] for one in EXPLANATIONS.values()}:
        source = ctypes.c_char_p((PAIRS / name).read_bytes())
        program = Pointer(cl.clCreateProgramWithSource(context, 1, ctypes.byref(source), None, None))
        cl.clBuildProgram(program, 0, None, f"-I{PAIRS}".encode(), None, None)
        binary = ctypes.create_string_buffer(1 << 22)
        cl.clGetProgramInfo(program, 0x1166, ctypes.c_size_t(8), ctypes.byref(ctypes.cast(binary, Pointer)), None)
        found[name] = re.sub(rb"%envreg\d+", b"0", binary.value.replace(b"%envreg6", b"%nctaid.x"))
    return found


def launch_all() -> None:
    cuda = ctypes.CDLL("libcuda.so.1")
    context, module, function = Pointer(), Pointer(), Pointer()
    cuda.cuInit(0)
    cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0)
    block, most = 1 << 22, 1 << 26
    buffers = [Pointer() for _ in range(4)]
    floats = array.array("f", (random.uniform(0.5, 1) for _ in range(block))).tobytes()
    words = array.array("I", (random.getrandbits(24) for _ in range(block))).tobytes()
    for buffer, data in zip(buffers, (floats, floats, words, floats)):
        cuda.cuMemAlloc_v2(ctypes.byref(buffer), ctypes.c_size_t(4 * most))
        for at in range(0, 4 * most, 4 * block):
            cuda.cuMemcpyHtoD_v2(Pointer((buffer.value or 0) + at), data, ctypes.c_size_t(4 * block))
    for one in EXPLANATIONS.values():
        assert cuda.cuModuleLoadData(ctypes.byref(module), (FOLDER / f"{one['file']}.ptx").read_bytes()) == 0
        cuda.cuModuleGetFunction(ctypes.byref(function), module, one["kernel"].encode())
        values = [*buffers, ctypes.c_int(one["size"] // 4), ctypes.c_int(math.isqrt(one["size"] // 4))]
        local = (one["local"] + [1, 1])[:3]
        grid = [size // side for size, side in zip(one["global"] + [1, 1], local)]
        arguments = (Pointer * len(values))(*map(ctypes.addressof, values))
        assert cuda.cuLaunchKernel(function, *grid, *local, 0, None, arguments, None) == 0
        assert cuda.cuCtxSynchronize() == 0


def counters() -> dict[str, dict[str, float]]:
    kept = FOLDER / "counters.csv"
    if not kept.exists():
        for name, ptx in ptx_of_pairs().items():
            (FOLDER / f"{name}.ptx").write_bytes(ptx)
        subprocess.run(["ncu", "--csv", "--print-units", "base", "--clock-control", "none", "--log-file", str(kept),
                        "--metrics", ",".join(METRICS), sys.executable, __file__, str(FOLDER), "launch"], check=True)
    found: dict[str, dict[str, float]] = {name: {} for name in EXPLANATIONS}
    for row in csv.DictReader(line for line in kept.read_text().splitlines() if line.startswith('"')):
        value = row["Metric Value"].replace(",", "").replace("n/a", "0")
        found[list(EXPLANATIONS)[int(row["ID"])]][row["Metric Name"]] = float(value)
    return found


def pairs_of(ours: dict[str, Any], theirs: dict[str, float]) -> dict[str, tuple[float, float]]:
    pairs = {"active lanes": (ours["totals"]["active_lanes"], theirs[LANES]),
             "bytes asked for": (sum(one["bytes"] for one in ours["accesses"]
                                     if one["space"] == "global" and one["kind"] != "atomic"),
                                 sum(theirs[name] for name in ASKED)),
             "bytes of memory": (ours["totals"]["memory_bytes"], sum(theirs[name] for name in MEMORY)),
             "flops": (ours["totals"]["fp32"] + ours["totals"]["fp64"],
                       sum(count * theirs[name] for name, count in FLOPS.items()))}
    for kind, short in ("load", "ld"), ("store", "st"):
        some = [one for one in ours["accesses"] if one["space"] == "global" and one["kind"] == kind]
        if some and theirs[TRAFFIC.format("requests", short)]:
            pairs[f"sectors a {kind}"] = (
                sum(one["requests"] * one["sectors_per_request"] for one in some)
                / sum(one["requests"] for one in some),
                theirs[TRAFFIC.format("sectors", short)] / theirs[TRAFFIC.format("requests", short)])
    return pairs


def main() -> None:
    hits: dict[str, list[bool]] = {}
    for name, theirs in counters().items():
        for what, (ours, real) in pairs_of(EXPLANATIONS[name], theirs).items():
            allowed = 0.05 if what.startswith(("sectors", "active")) else 0.1
            hits.setdefault(what, []).append(abs(ours - real) <= allowed * real)
            if not hits[what][-1]:
                print(f"{name:26} {what:16} {ours:10.4g}, really {real:10.4g}")
    for what, all_of_them in hits.items():
        print(f"{what}: {sum(all_of_them)} of {len(all_of_them)} agree")


launch_all() if len(sys.argv) > 2 else main()
