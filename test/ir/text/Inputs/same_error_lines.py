"""Check that mlir-opt rejects each part of a split file at the line that weft-opt does."""

import itertools
import re
import subprocess
import sys
from pathlib import Path


def first_error_lines(tool: str, path: str, starts: list[int]) -> list[int | None]:
    command = [tool, "--allow-unregistered-dialect", "--split-input-file", path]
    errors = subprocess.run(command, capture_output=True, text=True, errors="replace").stderr
    lines = [
        int(line) + int(offset or 1) - 1
        for offset, line in re.findall(r"^(?:.*:(\d+) offset )?\S*:(\d+):\d+: error", errors, re.M)
    ]
    parts = itertools.pairwise([*starts, sys.maxsize])
    return [next((n for n in lines if a <= n < b), None) for a, b in parts]


for path in sys.argv[1:]:
    text = Path(path).read_text().splitlines()
    starts = [1] + [n for n, line in enumerate(text, 1) if line == "// -----"]
    ours, theirs = (first_error_lines(tool, path, starts) for tool in ("weft-opt", "mlir-opt-22"))
    for start, our, their in zip(starts, ours, theirs, strict=True):
        if our is None or our != their:
            sys.exit(f"{path}:{start}: weft-opt fails at line {our}, mlir-opt at line {their}")
