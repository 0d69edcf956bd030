"""On random programs, weft must print what mlir-opt reads back as the same program, simplify as far
as mlir-opt does, and change no result by simplifying."""

import re
import sys

from generator import RESULTS, Generator
from harness import MLIR, WEFT, finish, join, run, start, transform

GENERIC = "--mlir-print-op-generic"
SIMPLIFY = ["--canonicalize", "--cse", GENERIC]


def count_ops(generic: str) -> int:
    return len(re.findall(r'"\w+\.[\w.]+"\(', generic))


def interpret(programs: list[str], seed: int) -> list[list[str]]:
    command = ["weft-run", "-", "--interpret", "--split-input-file", f"--seed={seed}"]
    done = run(command, join(programs))
    # Which NaN an op gives is left open, and nothing else that is not finite has these digits.
    any_nan = re.sub(r"0x[7F](?!C00\b|F800000\b|FF0{13}\b)[0-9A-F]+", "NaN", done.stdout)
    values = re.findall(r"^result \d+: (.*)", any_nan, re.MULTILINE)
    if done.returncode or len(values) != RESULTS * len(programs):
        sys.exit(f"weft-run failed:\n{done.stderr[:3000]}")
    return [values[i : i + RESULTS] for i in range(0, len(values), RESULTS)]


def main() -> None:
    rng, count = start(300)
    inputs = [Generator(rng).function(rng.choice([6, 20, 60])) for _ in range(count)]
    failures = []

    # mlir-opt cannot read a result number in a switch's default, even in what it prints itself.
    printed = zip(inputs, transform(WEFT, inputs), strict=True)
    readable = {text: output for text, output in printed if not re.search(r"default: .*#", output)}
    meant, read = (transform(MLIR, list(each), GENERIC) for each in (readable, readable.values()))
    failures += [
        f"printing changes\n{text}"
        for text, a, b in zip(readable, meant, read, strict=True)
        if a != b
    ]

    ours, theirs = transform(WEFT, inputs, *SIMPLIFY), transform(MLIR, inputs, *SIMPLIFY)
    for seed in range(3):
        for text, a, b in zip(inputs, interpret(inputs, seed), interpret(ours, seed), strict=True):
            if a != b:
                failures.append(f"with --seed={seed}, simplifying changes {a} to {b}\n{text}")

    left, goal = (list(map(count_ops, each)) for each in (ours, theirs))
    over = [i for i in range(count) if left[i] > 1.05 * goal[i]]
    if sum(left) > sum(goal) or len(over) > count // 50:
        failures += [f"{left[i]} ops against {goal[i]}\n{ours[i]}\n{theirs[i]}" for i in over]
    summary = (
        f"weft leaves {sum(left)} ops, mlir-opt {sum(goal)}; over by 5% in {len(over)} of {count}"
    )
    finish(failures, summary)


main()
