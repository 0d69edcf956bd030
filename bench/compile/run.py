"""The time from IR to a loaded program, with a cold and a warm kernel cache: run.py [FILTER]

It compiles the examples, for the CPU and, where there is one, for the GPU.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def main(pattern: str = "") -> None:
    files = sorted(path for path in (ROOT / "examples").glob("*.mlir") if pattern in path.name)
    devices = ["cpu", "cuda"] if shutil.which("nvidia-smi") else ["cpu"]
    for device in devices if files else []:
        with tempfile.TemporaryDirectory() as cache:
            subprocess.run(
                [ROOT / "build" / "bin" / "bench-compile", device, cache, *files],
                env={**os.environ, "CUDA_CACHE_DISABLE": "1"},
                check=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
