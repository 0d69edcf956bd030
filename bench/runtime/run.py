"""Times calls of plans whose kernels do nothing, on the CPU and on a GPU if there is one."""

import shutil
import subprocess
import sys
from pathlib import Path

program = Path(__file__).parents[2] / "build" / "bin" / "bench-runtime"
for device in ["cpu", "cuda"] if shutil.which("nvidia-smi") else ["cpu"]:
    if "".join(sys.argv[1:]) in f"runtime-{device}":
        print(f"runtime on {device}, ", end="", flush=True)
        subprocess.run([program, device], check=True)
