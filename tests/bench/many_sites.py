"""usage: many_sites.py torch|leaking|miniflow SITES. Loops over that many lines that build."""

import os
import resource
import sys
import time
from pathlib import Path

runtime, sites = sys.argv[1], int(sys.argv[2])
TORCH = "import torch; x, kept = torch.ones(2, requires_grad=True), []"
setup, line, steps = {
    "torch": (TORCH, "(x * 2).sum().backward()", 2),
    "leaking": (TORCH, "kept.append(x * 2)", 12),
    "miniflow": ("from miniflow_binding import add, one, run", "run(add(one, one))", 2),
}[runtime]
names = {}
exec(f"{setup}\n{line}", names)

source = Path("generated.py").resolve()
source.write_text(f"for step in range({steps}):\n" + f"    {line}\n" * sites)
os.utime(source, (0, 0))  # a file that is newer than its process is not quoted
code = compile(source.read_text(), source, "exec")

begin = time.process_time()
exec(code, names)
loop = time.process_time() - begin
usage = resource.getrusage(resource.RUSAGE_SELF)
print("loop", loop, "\nused", time.process_time(), usage.ru_maxrss * 1024, flush=True)
os._exit(0)  # so that nothing is used after that
