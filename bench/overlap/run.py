"""Compares the scheduler's predicted step with a measured one, on one GPU.

The link is simulated: a timed delay on the communication stream stands in for seven more ranks.
Unlike NCCL it takes no processors from the kernels, so the prediction assumes no slowdown.
"""

import argparse
import re
import shutil
import subprocess
from pathlib import Path

RANKS, MICROSECONDS, GB_PER_S = 8, 20, 200
LAYERS, WIDTH = 12, 8192
CASES = {"link-bound": 2048, "balanced": 3072, "compute-bound": 8192}  # tokens


def sharded_layers(tokens: int) -> str:
    """Each layer gathers its weight, multiplies and adds a residual."""
    x, weight = f"tensor<{tokens}x{WIDTH}xbf16>", f"tensor<{WIDTH}x{WIDTH}xbf16>"
    shard = f"tensor<{WIDTH // RANKS}x{WIDTH}xbf16>"
    future = f"!coll.future<{weight}>"
    small = '{weft.input = "random range [-0.01, 0.01]"}'
    shards = ", ".join(f"%shard{i}: {shard} {small}" for i in range(LAYERS))
    layers = "".join(
        f"""
  %future{i} = coll.all_gather_into_tensor %shard{i} group @world : {shard} -> {future}
  %weight{i} = coll.wait_tensor %future{i} : {future}
  %y{i} = nd.matmul %x{i}, %weight{i} : {x}, {weight} -> {x}
  %x{i + 1} = arith.addf %x{i}, %y{i} : {x}"""
        for i in range(LAYERS)
    )
    return f"""
coll.group @world {{size = {RANKS}, weft.latency = {MICROSECONDS}, weft.bandwidth = {GB_PER_S}}}
func.func @main(%x0: {x}, {shards}) -> {x} {{{layers}
  return %x{LAYERS} : {x}
}}"""


def measure(args: argparse.Namespace, name: str, reorder: str) -> str:
    trace = args.build / "bench" / f"overlap-{name}-reorder-{reorder}.json"
    command = [
        args.build / "bin" / "weft-run",
        "--device=cuda",
        f"--simulate={RANKS},{MICROSECONDS},{GB_PER_S}",
        f"--pass-options=schedule-overlap{{report slowdown=1 reorder={reorder}}}",
        f"--trace={trace}",
        "--benchmark=1",
        "--quiet",
    ]
    program = sharded_layers(CASES[name])
    run = subprocess.run(command, input=program, capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(run.stderr)
    predicted, measured, communication, exposed = (
        float(re.search(pattern, run.stderr + run.stdout)[1])
        for pattern in (
            r"predicted step ([\d.]+)",
            r"([\d.]+) us per call",
            r"([\d.]+) us of communication",
            r"([\d.]+) us are exposed",
        )
    )
    order = "scheduled" if reorder == "true" else "as traced"
    return (
        f"{name:14} {order:10} {predicted:10.0f} {measured:10.0f} {measured / predicted - 1:+7.1%}"
        f" {communication:14.0f} {exposed:8.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    args = parser.parse_args()
    if not shutil.which("nvidia-smi"):
        print("overlap: skipped, since it needs a GPU")
        return
    (args.build / "bench").mkdir(exist_ok=True)
    print(f"overlap, in microseconds; the link is simulated ({MICROSECONDS} us, {GB_PER_S} GB/s)")
    print(
        f"{'':25} {'predicted':>10} {'measured':>10} {'error':>7}"
        f" {'communication':>14} {'exposed':>8}"
    )
    for name in CASES:
        if args.filter in name:
            for reorder in ("false", "true"):
                print(measure(args, name, reorder), flush=True)


if __name__ == "__main__":
    main()
