"""Seeded MLIR inputs for the benchmark, in upstream's dialects so that both tools read them."""

import random
import struct
from collections.abc import Iterator

INTEGER_OPS = ["addi", "subi", "muli", "andi", "ori", "xori"]
FLOAT_OPS = ["addf", "subf", "mulf"]


def arithmetic(rng: random.Random, count: int, indent: str) -> Iterator[str]:
    """Ops on %a: i32 and %x: f32 that end in %i and %f; some fold, repeat or are dead."""
    ints, floats = ["%a", "%b"], ["%x"]
    line = ""
    for n in range(count - 2):
        name, choice = f"%v{n}", rng.random()
        if choice < 0.10:
            line = f"arith.constant {rng.choice([0, 1, 2, rng.randrange(1000)])} : i32"
        elif choice < 0.15 and line:
            pass  # the previous op again
        elif choice < 0.75:
            line = f"arith.{rng.choice(INTEGER_OPS)} {ints[-1]}, {rng.choice(ints[-16:])} : i32"
            if rng.random() < 0.5:  # keeps the chain from folding to a constant
                line = f"arith.addi {ints[-1]}, {rng.choice(ints[-16:-1])} : i32"
        elif choice < 0.80:
            line = f"arith.sitofp {ints[-1]} : i32 to f32"
        else:
            line = f"arith.{rng.choice(FLOAT_OPS)} {floats[-1]}, {rng.choice(floats[-16:])} : f32"
        (floats if line.endswith("f32") else ints).append(name)
        yield f"{indent}{name} = {line}"
    yield f"{indent}%i = arith.addi {ints[-1]}, %a : i32"
    yield f"{indent}%f = arith.addf {floats[-1]}, %x : f32"


def one_block(ops: int) -> Iterator[str]:
    yield "func.func @block(%a: i32, %b: i32, %x: f32) -> (i32, f32) {"
    yield from arithmetic(random.Random(1), ops, "  ")
    yield "  return %i, %f : i32, f32"
    yield "}"


def many_functions(ops: int) -> Iterator[str]:
    """Functions of 100 ops, each with a loop and a call."""
    rng = random.Random(2)
    for n in range(ops // 100):
        yield f"func.func @f{n}(%n: index, %b: i32, %y: f32) -> (i32, f32) {{"
        yield "  %c0 = arith.constant 0 : index"
        yield "  %c1 = arith.constant 1 : index"
        yield "  %r:2 = scf.for %k = %c0 to %n step %c1 iter_args(%a = %b, %x = %y) -> (i32, f32) {"
        yield from arithmetic(rng, 93, "    ")
        yield "    scf.yield %i, %f : i32, f32"
        yield "  }"
        yield f"  %s:2 = call @f{n // 2}(%n, %r#0, %r#1) : (index, i32, f32) -> (i32, f32)"
        yield "  return %s#0, %s#1 : i32, f32"
        yield "}"


def dense_constants(elements: int) -> Iterator[str]:
    """Eight f32 weights: seven in hex, as tools write them, and one in decimal."""
    rng = random.Random(3)
    size = elements // 8
    tensor = f"tensor<{size}xf32>"
    for n in range(8):
        values = [rng.uniform(-1, 1) for _ in range(size)]
        if n:
            data = f'"0x{struct.pack(f"<{size}f", *values).hex().upper()}"'
        else:
            data = f"[{', '.join(f'{value:.6e}' for value in values)}]"
        yield f"func.func @weight{n}() -> {tensor} {{"
        yield f"  %w = arith.constant dense<{data}> : {tensor}"
        yield f"  return %w : {tensor}"
        yield "}"
