"""Check that mlir-opt reads weft-opt's custom printing of each file as it reads the file."""

import subprocess
import sys
from pathlib import Path

MARKER = "// -----"
FLAGS = ["--allow-unregistered-dialect", "--split-input-file"]


def parts(command: list[str], texts: list[str]) -> list[str]:
    text = f"\n{MARKER}\n".join(texts)
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.split(MARKER)


paths = sorted(Path(sys.argv[1]).glob("*.mlir"))
originals = [path.read_text() for path in paths]
reprinted = parts(["weft-opt", *FLAGS], originals)
expected, found = (
    parts(["mlir-opt-22", *FLAGS, "--mlir-print-op-generic"], texts)
    for texts in (originals, reprinted)
)
assert paths
changed = [str(path) for path, a, b in zip(paths, expected, found, strict=True) if a != b]
sys.exit("changed in meaning:\n" + "\n".join(changed) if changed else 0)
