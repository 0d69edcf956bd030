"""What the differential tests share: running both tools on many inputs at once."""

import argparse
import os
import random
import subprocess
import sys

WEFT, MLIR = "weft-opt", "mlir-opt-22"
MARKER = "// -----"
FLOAT_WIDTHS = {
    **{"f16": 16, "bf16": 16, "tf32": 19, "f32": 32, "f64": 64, "f80": 80, "f128": 128},
    **dict.fromkeys(["f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ"], 8),
    **dict.fromkeys(["f8E4M3B11FNUZ", "f8E3M4", "f8E8M0FNU"], 8),
    **{"f6E2M3FN": 6, "f6E3M2FN": 6, "f4E2M1FN": 4},
}


def words(text: str) -> list[str]:
    return text.split()


def start(default_count: int) -> tuple[random.Random, int]:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=default_count)
    options = parser.parse_args()
    return random.Random(options.seed), options.count


def join(parts: list[str]) -> str:
    return f"\n{MARKER}\n".join(parts)


def run(command: list[str], text: str) -> subprocess.CompletedProcess[str]:
    env = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # which makes its crashes slow
    return subprocess.run(command, env=env, input=text, capture_output=True, text=True, timeout=300)


def transform(tool: str, parts: list[str], *flags: str) -> list[str]:
    """Return what `tool` prints for each of `parts`, all of which it must accept."""
    done = run([tool, "--split-input-file", "--allow-unregistered-dialect", *flags], join(parts))
    if done.returncode:
        sys.exit(f"{tool} failed with status {done.returncode}:\n{done.stderr[:3000]}")
    outputs = [part.strip() for part in done.stdout.split(MARKER)]
    assert len(outputs) == len(parts)
    return outputs


def finish(failures: list[str], summary: str) -> None:
    for failure in sorted(failures, key=len)[:12]:
        print(failure, end="\n\n")
    print(f"{summary}; {len(failures)} failures")
    sys.exit(1 if failures else 0)


def float_bits(rng: random.Random, type: str) -> str:
    """A hex literal. Zeros, infinities, NaNs and subnormals all come up."""
    width = FLOAT_WIDTHS[type]
    bits = rng.getrandbits(width) >> rng.choice([0, 0, 0, rng.randrange(width)])
    if rng.random() < 0.3:
        high = rng.randrange(1, min(width, 18))
        bits = rng.choice([rng.getrandbits(high), 2**high - 1, 2 ** (high - 1) - 1]) << width - high
    if type == "f80":  # its leading bit is stored, and must agree with the exponent
        bits = bits & ~(1 << 63) | (bits >> 64 & 0x7FFF != 0) << 63
    return f"0x{bits:X}"


def int_literal(rng: random.Random, width: int) -> int:
    edge = 2 ** (width - 1)
    value = rng.choice([0, 1, -1, 2, edge, edge - 1, rng.randrange(-9, 70), rng.getrandbits(width)])
    return (value + edge) % (2 * edge) - edge
