"""Calls OpenCL through ctypes, so that any Python can run it. Tests find lines by their comments."""
import ctypes
import threading

cl = ctypes.CDLL("libOpenCL.so.1")


def größe():
    count = ctypes.c_uint()
    cl.clGetPlatformIDs(  # ASK
        0, None, ctypes.byref(count))
    return count.value


def spin():
    total = 0
    for i in range(6_000_000): total += i * i % 7  # noqa: E701 SPIN


def held():
    ctypes.PyDLL("libOpenCL.so.1").clUnloadCompiler()  # HELD


print(sum(größe() for _ in range(3)))
for work in spin, held:
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
