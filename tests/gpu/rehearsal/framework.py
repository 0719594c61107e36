"""Tells the driver's stand-in of the last work of jobs/torch_job.py, and computes nothing."""

import ctypes
import sys

import cuda_binding as cuda

launches, size = int(sys.argv[2]), 4 * int(sys.argv[3])
profiler = ctypes.CDLL("later_profiler.so")
cuda.init()
cuda.upload(size)
if "profiled" in sys.argv:
    print(profiler.start())
for _ in range(launches):
    cuda.kernel("sin")
cuda.download(size)
print(profiler.stop() if "profiled" in sys.argv else "done")
