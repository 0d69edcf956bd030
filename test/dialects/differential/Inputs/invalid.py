"""On damaged programs, both tools must agree on whether there is an error, and on its line."""

import random
import re
from bisect import bisect
from itertools import accumulate
from pathlib import Path

from harness import MARKER, MLIR, WEFT, finish, join, run, start, transform, words

CRASH = (-1, "crash")
TYPE = r"\b(?:(?:tensor|vector|memref)<[^<>]*>|[su]?i\d+\b(?!:)|b?f\d+\w*|index\b)"
TYPES = words(
    "i1 i8 i32 i64 si32 index f16 f32 f64 tensor<4xi1> tensor<4xi32> tensor<?xi32> "
    "tensor<4xf32> tensor<?xf32> tensor<5xf32> vector<4xi1> vector<4xi32> vector<4xf32> "
    "vector<[4]xf32> memref<4xi32>"
)


def damage(rng: random.Random, text: str) -> str:
    def swap(pattern: str, choices: list[str]) -> str:
        matches = list(re.finditer(pattern, text))
        if not matches:
            return text
        match = rng.choice(matches)
        return text[: match.start()] + rng.choice(choices) + text[match.end() :]

    def swap_alike(pattern: str) -> str:
        return swap(pattern, re.findall(pattern, text))

    def retype() -> str:
        old = rng.choice(re.findall(TYPE, text) or [""])
        new = rng.choice(TYPES)
        return re.sub(TYPE, lambda match: new if match[0] == old else match[0], text)

    return rng.choice(
        [
            retype,
            retype,
            retype,
            lambda: swap(TYPE, TYPES),
            lambda: swap_alike(r"%\w+"),
            lambda: swap_alike(r"\^\w+"),
            lambda: swap_alike(r"@\w+"),
            lambda: swap(r"(?<=[ \[(])-?\d+\b", ["0", "1", "2", "-1"]),
            lambda: swap(r"(?m)^ +(?!.*[{}\[\]]).*\n", [""]),
            lambda: swap(r"(?<=[{ ])\w+ = (?:[^,{}<>()]|<[^<>]*>)*(?:, |(?=}))", [""]),
        ]
    )()


def first_errors(tool: str, parts: list[str]) -> list[tuple[int, str] | None]:
    """Return, for each part, the line within it and the text of its first error."""
    done = run([tool, "--split-input-file"], join(parts))
    if done.returncode not in (0, 1):
        half = len(parts) // 2
        return (
            first_errors(tool, parts[:half]) + first_errors(tool, parts[half:]) if half else [CRASH]
        )
    starts = list(accumulate((part.count("\n") + 2 for part in parts), initial=1))
    errors = [None] * len(parts)
    for line, message in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.MULTILINE):
        index = bisect(starts, int(line)) - 1
        errors[index] = errors[index] or (int(line) - starts[index] + 1, message)
    return errors


def read_cases(name: str) -> list[str]:
    folders = [
        Path(__file__).parents[2] / dialect for dialect in ("arith", "math", "func", "cf", "scf")
    ]
    return [
        part.strip() for folder in folders for part in (folder / name).read_text().split(MARKER)
    ]


def main() -> None:
    rng, count = start(2000)
    seeds = read_cases("ops.mlir")
    seeds = transform(MLIR, seeds) + transform(MLIR, seeds, "--mlir-print-op-generic")
    inputs = list(dict.fromkeys(damage(rng, rng.choice(seeds)) for _ in range(count)))
    inputs += read_cases("invalid.mlir")
    theirs, ours = first_errors(MLIR, inputs), first_errors(WEFT, inputs)
    failures = [
        f"{text}\nmlir {a}\nweft {b}"
        for text, a, b in zip(inputs, theirs, ours, strict=True)
        if b == CRASH or (a != CRASH and (a and a[0]) != (b and b[0]))
    ]
    rejected = sum(map(bool, theirs))
    assert len(inputs) / 4 < rejected < len(inputs)
    finish(failures, f"{len(inputs)} programs, of which mlir-opt rejects {rejected}")


main()
