"""Blends a signal towards fixed weights, step by step. The tutorial makes it faster."""
import numpy as np
import pyopencl as cl  # type: ignore[import]

SOURCE = """
kernel void blend(global float* signal, global const float* weights)
{
    const size_t i = get_global_id(0);
    signal[i] = 0.99f * signal[i] + 0.01f * weights[16 * i];
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
blend = cl.Program(context, SOURCE).build().blend

signal = np.zeros(1 << 18, np.float32)
weights = np.linspace(0, 1, 16 * signal.size, dtype=np.float32)
flags = cl.mem_flags
signal_buffer = cl.Buffer(context, flags.READ_WRITE | flags.COPY_HOST_PTR, hostbuf=signal)
weights_buffer = cl.Buffer(context, flags.READ_ONLY | flags.COPY_HOST_PTR, hostbuf=weights)

for step in range(500):
    cl.enqueue_copy(queue, weights_buffer, weights)
    blend(queue, signal.shape, None, signal_buffer, weights_buffer)

cl.enqueue_copy(queue, signal, signal_buffer)
print(f"sum {signal.sum():.1f}")
