#!/usr/bin/env python3
"""Time weft-opt beside mlir-opt as whole processes, and check that weft-opt scales linearly."""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import workloads

Generator = Callable[[int], Iterator[str]]

WORKLOADS: dict[str, tuple[Generator, int]] = {
    "functions": (workloads.many_functions, 500_000),
    "block": (workloads.one_block, 200_000),
    "constants": (workloads.dense_constants, 8_000_000),
    "tiny": (workloads.one_block, 10),
}
GENERIC = ["--mlir-print-op-generic"]
SIMPLIFY = ["--canonicalize", "--cse"]
MODES = {"custom": [], "generic": GENERIC, "simplify": SIMPLIFY}
SCALED_WORKLOADS: dict[str, Generator] = {
    "functions": workloads.many_functions,
    "block": workloads.one_block,
    "wide": workloads.wide_ops,
    "ordered": workloads.ordered_twins,
}
SCALED_PASSES = ["roundtrip", "canonicalize", "cse", "inline", "symbol-dce"]
SCALED_OPS = 100_000

MIN_SPEEDUP, MAX_MEMORY_SHARE, MAX_OPS_SHARE, MAX_GROWTH = 5, 0.5, 1.05, 15


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float


@dataclass
class Bench:
    weft: str
    mlir: str
    folder: Path
    repeats: int

    def generate(self, name: str, size: int, generic: bool = False) -> Path:
        path = self.folder / f"{name}-{size}{'-generic' * generic}.mlir"
        if path.exists():
            return path
        if generic:
            subprocess.run([self.mlir, *GENERIC, self.generate(name, size), "-o", path], check=True)
        else:
            generator = SCALED_WORKLOADS.get(name) or WORKLOADS[name][0]
            with path.open("w") as file:
                file.writelines(f"{line}\n" for line in generator(size))
        return path

    def measure(self, command: list[str | Path]) -> Cost:
        """The best times of several runs, and the peak resident memory of one more."""
        wall, cpu = [], []
        for _ in range(self.repeats):
            start, cpu_start = time.perf_counter(), children_cpu_seconds()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            wall.append(time.perf_counter() - start)
            cpu.append(children_cpu_seconds() - cpu_start)
        # A direct child would inherit this process's peak, hence GNU time in between.
        report = self.folder / "peak"
        timed = ["time", "--format=%M", f"--output={report}", *command]
        subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
        return Cost(min(wall), min(cpu), int(report.read_text()) / 1024)

    def compare(self, name: str, mode: str) -> bool:
        path = self.generate(name, WORKLOADS[name][1], generic=mode == "generic")
        weft, mlir = (self.measure([tool, *MODES[mode], path]) for tool in (self.weft, self.mlir))
        speedup, memory = mlir.seconds / weft.seconds, weft.mebibytes / mlir.mebibytes
        met = speedup >= MIN_SPEEDUP and memory <= MAX_MEMORY_SHARE
        row = (
            f"{name + '/' + mode:<20}{weft.seconds * 1e3:>9.1f}{mlir.seconds * 1e3:>9.1f}"
            f"{speedup:>8.1f}x{weft.mebibytes:>10.1f}{mlir.mebibytes:>10.1f}{memory:>7.0%}"
        )
        if mode == "simplify":
            weft_ops, mlir_ops = (count_simplified(tool, path) for tool in (self.weft, self.mlir))
            met &= weft_ops <= MAX_OPS_SHARE * mlir_ops
            row += f"{weft_ops:>10}{mlir_ops:>10}"
        return report(row, met)

    def scale(self, name: str, step: str) -> bool:
        flags = [] if step == "roundtrip" else [f"--{step}"]
        small, large = (
            self.measure([self.weft, *flags, self.generate(name, size)])
            for size in (SCALED_OPS, 10 * SCALED_OPS)
        )
        slower, bigger = large.cpu_seconds / small.cpu_seconds, large.mebibytes / small.mebibytes
        row = (
            f"{f'scaling/{name}/{step}':<32}"
            f"{small.cpu_seconds * 1e3:>9.1f}{large.cpu_seconds * 1e3:>9.1f}"
            f"{slower:>7.1f}x{small.mebibytes:>9.1f}{large.mebibytes:>9.1f}{bigger:>7.1f}x"
        )
        return report(row, max(slower, bigger) <= MAX_GROWTH)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def count_simplified(tool: str, path: Path) -> int:
    text = subprocess.run([tool, *SIMPLIFY, *GENERIC, path], capture_output=True, check=True).stdout
    return len(re.findall(rb'^ *(?:%\S+ = )?"\w+\.[\w.]+"\(', text, re.MULTILINE))


def report(row: str, met: bool) -> bool:
    print(row if met else f"{row}  MISSES THE TARGET", flush=True)
    return met


def run(bench: Bench, wanted: str) -> bool:
    compared = [(n, m) for n in WORKLOADS for m in MODES if wanted in f"{n}/{m}"]
    scaled = [
        (name, step)
        for name in SCALED_WORKLOADS
        for step in SCALED_PASSES
        if wanted in f"scaling/{name}/{step}"
    ]
    if not compared and not scaled:
        sys.exit(f"no benchmark's name contains '{wanted}'")
    results = []
    if compared:
        print(f"{'':<20}  weft ms  mlir ms  speedup  weft MiB  mlir MiB  share  weft ops  mlir ops")
        results += [bench.compare(*case) for case in compared]
    if scaled:
        print(f"\n{f'{SCALED_OPS:,} ops, then 10x':<32}   CPU ms   CPU ms  growth", end="")
        print("      MiB      MiB  growth")
        results += [bench.scale(*case) for case in scaled]
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a part of a name, such as block/")
    parser.add_argument("--weft-opt", default=str(Path(__file__).parents[2] / "build/bin/weft-opt"))
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--inputs", type=Path, help="keep the generated files in this folder")
    args = parser.parse_args()
    for program in (args.weft_opt, args.mlir_opt, "time"):
        if not shutil.which(program):
            parser.error(f"cannot run {program}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.inputs or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        return (
            0 if run(Bench(args.weft_opt, args.mlir_opt, folder, args.repeats), args.filter) else 1
        )


if __name__ == "__main__":
    sys.exit(main())
