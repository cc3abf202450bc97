"""Sends a table again for each step, and the grid back and forth. Tests find lines by their comments."""
import numpy as np
import pyopencl as cl
import pyopencl.array as cla

queue = cl.CommandQueue(cl.create_some_context(interactive=False))  # START
cool = cl.Program(queue.context, """kernel void cool(global float* grid, global const float* rates) {
    grid[get_global_id(0)] *= pow((double)rates[get_global_id(0)], 0.3); }""").build().cool
grid = np.ones(1 << 18, "f4")
rates = np.linspace(0.9, 1, grid.size, dtype="f4")
for _ in range(30):
    on_device = cla.to_device(queue, grid)  # GRID
    table = cla.to_device(queue, rates)  # TABLE
    cool(queue, grid.shape, None, on_device.data, table.data)
    grid = on_device.get()
