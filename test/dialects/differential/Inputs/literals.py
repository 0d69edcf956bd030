"""Numbers and affine expressions must become the same attributes in both tools."""

import random
import re

from harness import FLOAT_WIDTHS, MLIR, WEFT, finish, float_bits, int_literal, start, transform


def decimal(rng: random.Random) -> str:
    digits = "".join(rng.choices("0123456789", k=rng.choice([1, 3, 6, 9, 17, 19, 20, 40, 900])))
    point = rng.randrange(1, min(len(digits), 12) + 1)
    exponent = rng.choice(["", "", f"e{rng.randrange(-30, 30)}", f"E{rng.randrange(-330, 310):+}"])
    return f"{rng.choice(['', '-'])}{digits[:point]}.{digits[point:]}{exponent}"


def affine(rng: random.Random, depth: int, leaves: list[str]) -> str:
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([*leaves, str(rng.choice([-4, -1, 0, 1, 2, 3, 4, 8]))])
    left, operator = affine(rng, depth - 1, leaves), rng.choice("+++--**%/^m")
    if operator in "+-":
        return f"({left} {operator} {affine(rng, depth - 1, leaves)})"
    right = rng.choice(["2", "4", "8", "3", affine(rng, min(depth - 1, 1), ["s0", "s1"])])
    if operator == "m":
        return f"({left} - ({left} floordiv {right}) * {right})"
    name = {"*": "*", "%": "mod", "/": "floordiv", "^": "ceildiv"}[operator]
    return f"({left} {name} {right})"


def literal(rng: random.Random) -> str:
    type, width = rng.choice([*FLOAT_WIDTHS, *["f32", "f64"] * 4]), rng.choice([7, 64, 65, 300])
    text = decimal(rng)
    # mlir-opt aborts on a value that its format has no way to overflow to, or to negate.
    if type in ("f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"):
        text = f"{rng.uniform(0, 6):.3f}"
    return rng.choice(
        [
            f"{text} : {type}",
            f"{float_bits(rng, type)} : {type}",
            f"{int_literal(rng, width)} : i{width}",
            f"0x{rng.getrandbits(width):X} : ui{width}",
            f"affine_map<(d0, d1)[s0, s1] -> ({affine(rng, 3, ['d0', 'd1', 's0', 's1'])})>",
        ]
    )


def main() -> None:
    rng, count = start(4000)
    ops = [f'"test.op"() {{value = {literal(rng)}}} : () -> ()' for _ in range(count)]

    def reprint(tool: str, lines: list[str]) -> list[str]:
        return transform(tool, ["\n".join(lines)], "--mlir-print-local-scope")[0].split("\n")[1:-1]

    printed = reprint(WEFT, ops)
    failures = []
    for op, theirs, ours, read_back in zip(
        ops, reprint(MLIR, ops), printed, reprint(MLIR, printed), strict=True
    ):
        # A float has several right spellings, so it is compared as mlir-opt reads it back.
        is_float = re.search(r": [bt]?f\d", op)
        if theirs != (read_back if is_float else ours):
            failures.append(f"input {op}\nmlir{theirs}\nweft{ours}")
    finish(failures, f"{count} literals")


main()
