"""Conjugate gradients with pyopencl.array, as a real program to trace."""
import numpy as np
import pyopencl as cl
import pyopencl.array as cla

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
diagonal = cla.to_device(queue, np.linspace(1, 900, 100_000))
residual = cla.to_device(queue, np.ones(100_000))
direction = residual.copy()
solution = cla.zeros_like(residual)
norm = float(cla.dot(residual, residual).get())
for _ in range(200):
    product = diagonal * direction
    step = norm / float(cla.dot(direction, product).get())
    solution = solution + step * direction
    residual = residual - step * product
    norm, before = float(cla.dot(residual, residual).get()), norm
    direction = residual + (norm / before) * direction
print(f"{solution.get().sum():.6f}")
