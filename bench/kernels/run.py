"""Times memory-bound kernels through weft-run, as a share of the bandwidth of a plain copy.

Each case counts the bytes of its inputs and outputs once. Its results are checked against the
reference interpreter, which is slow, at the same row length but with fewer rows.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tensors import BYTES, Program
from workloads import WORKLOADS

CHECKED_ELEMENTS = 1 << 18


@dataclass(frozen=True)
class Case:
    workload: str
    columns: int
    dtype: str = "bf16"
    dynamic: str = ""  # "rows"; "both" for the columns too; "hinted" for both, with typical sizes

    @property
    def name(self) -> str:
        return "_".join(filter(None, [self.workload, str(self.columns), self.dtype, self.dynamic]))

    def program(self, elements: int) -> Program:
        p, rows = Program(hints=self.dynamic == "hinted"), max(elements // self.columns, 1)
        if self.columns % 2 == 0 and rows > 64:
            rows -= rows % 8
        WORKLOADS[self.workload](
            p,
            p.dynamic(rows) if self.dynamic else rows,
            p.dynamic(self.columns) if self.dynamic in ("both", "hinted") else self.columns,
            self.dtype,
        )
        return p


def cases(workload: str, *columns: int, dtype: str = "bf16", dynamic: str = "") -> list[Case]:
    return [Case(workload, count, dtype, dynamic) for count in columns]


COPY = Case("copy", 4096)
CASES = [
    *cases("swiglu", 14336),
    *cases("swiglu", 11008, dtype="f32", dynamic="both"),
    *cases("residual_rms_norm", 768, 4096, 5120, 16384),
    *cases("rms_norm", 16, 128, 4096, 4099),
    *cases("rms_norm", 1024, 5120, 32768, dynamic="both"),
    *cases("rms_norm_backward", 1024, 4096, 16384),
    *cases("layer_norm", 768, 4096),
    *cases("layer_norm", 4096, dtype="f32", dynamic="rows"),
    *cases("layer_norm_backward", 64, 768, 4096, 4099, 5120, 131072),
    *cases("layer_norm_backward", 4096, dtype="f32", dynamic="rows"),
    *cases("softmax", 17, 77, 197, 1021, 8192, 32000, 50257, 128256, 262144),
    *cases("softmax", 197, 50257, 262144, dtype="f32"),
    *cases("softmax", 17, 64, 197, 2000, 50257, dynamic="both"),
    *cases("softmax", 17, 48, 77, 197, 768, dynamic="hinted"),
    *cases("cross_entropy", 50257, 128256),
    *cases("cross_entropy_backward", 50257, 128256),
    *cases("rope", 4096),
    *cases("interleaved_rope", 4096),
    *cases("dropout", 4096),
    *cases("misaligned_add", 4096),
    *cases("embedding", 768),
    *cases("embedding_backward", 768, dtype="f32"),
    *cases("index_add", 768),
    *cases("batch_norm", 49, 3136),
    *cases("channels_last_batch_norm", 256),
    *cases("column_softmax", 4096),
    *cases("transpose", 3, 8, 16, 24),
    *cases("transpose_back", 3),
    *cases("bias_add", 4096, 50257),
    *cases("transposed_add", 8192, 5003),
    *cases("transposed_add", 8192, dtype="f32"),
    *cases("column_sum", 64, 4096, 4099, 131072),
    *cases("row_sum", 4096, 262144),
    *cases("full_sum", 4096),
    *cases("argmax", 50257),
    *cases("cumsum", 16, 77, 4096, dtype="f32"),
    *cases("concat", 20, 1001, 2048),
    *cases("adamw", 4096, dtype="f32"),
]


def weft_run(options: argparse.Namespace, programs: dict[str, Program], *flags: str) -> str:
    command = [options.weft_run, "-", "--split-input-file", "-q", f"--device={options.device}"]
    text = "// -----\n".join(program.text(name) for name, program in programs.items())
    run = subprocess.run([*command, *flags], input=text, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{run.stdout}{run.stderr}weft-run failed")
    return run.stdout


def check(options: argparse.Namespace, chosen: list[Case]) -> None:
    def check_share(share: list[Case]) -> None:
        weft_run(options, {case.name: case.program(CHECKED_ELEMENTS) for case in share}, "--check")

    workers = min(os.cpu_count() or 1, len(chosen))
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(check_share, (chosen[i::workers] for i in range(workers))))


def measure(options: argparse.Namespace, chosen: list[Case]) -> None:
    size = int(options.megabytes * 1e6)
    programs = {case.name: case.program(size // BYTES[case.dtype]) for case in [COPY, *chosen]}
    report = weft_run(options, programs, "--benchmark")
    times = {name: float(us) for name, us in re.findall(r"benchmark @(\w+): ([\d.]+) us", report)}
    speeds = {name: program.traffic / times[name] / 1e3 for name, program in programs.items()}
    print(f"{'case':<42}{'us':>10}{'GB/s':>9}{'of copy':>9}")
    for name, speed in speeds.items():
        print(f"{name:<42}{times[name]:>10.1f}{speed:>9.1f}{speed / speeds[COPY.name]:>9.0%}")


def main() -> None:
    built = Path(__file__).parents[2] / "build" / "bin" / "weft-run"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression for names")
    parser.add_argument("--device", default="cuda" if shutil.which("nvidia-smi") else "cpu")
    parser.add_argument("--megabytes", type=float, default=256, help="the size of each matrix")
    parser.add_argument("--weft-run", default=str(built))
    options = parser.parse_args()
    chosen = [case for case in CASES if re.search(options.filter, case.name)]
    if not chosen:
        sys.exit(f"no case matches '{options.filter}'")
    check(options, chosen)
    measure(options, chosen)


if __name__ == "__main__":
    main()
