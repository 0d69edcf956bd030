"""Seeded MLIR inputs for the benchmark. All but the last are in dialects that both tools read."""

import random
import struct
from collections.abc import Iterator

OPS = {"i32": ["addi", "subi", "muli", "andi", "ori", "xori"], "f32": ["addf", "subf", "mulf"]}


def arithmetic(rng: random.Random, count: int, indent: str) -> Iterator[str]:
    """Ops on %a, %b: i32 and %x: f32 that end in %i and %f; some fold, repeat or are dead."""
    values = {"i32": ["%a", "%b"], "f32": ["%x"]}
    totals = {"i32": "%a", "f32": "%x"}
    line = ""
    for n in range(count - 2):
        choice = rng.random()
        kind = "i32" if rng.random() < 0.75 else "f32"
        last, other = values[kind][-1], rng.choice(values[kind][-16:])
        if choice < 0.30:  # running totals keep most of the ops alive
            line = f"arith.add{kind[0]} {totals[kind]}, {last} : {kind}"
            totals[kind] = f"%v{n}"
        elif choice < 0.40:
            line = f"arith.constant {rng.choice([0, 1, 2, rng.randrange(1000)])} : i32"
        elif choice < 0.45:
            line = f"arith.sitofp {values['i32'][-1]} : i32 to f32"
        elif choice < 0.95 or not line:  # else the previous op again
            line = f"arith.{rng.choice(OPS[kind])} {last}, {other} : {kind}"
        values[line[-3:]].append(f"%v{n}")
        yield f"{indent}%v{n} = {line}"
    yield f"{indent}%i = arith.addi {totals['i32']}, %b : i32"
    yield f"{indent}%f = arith.addf {totals['f32']}, %x : f32"


def one_block(ops: int) -> Iterator[str]:
    yield "func.func @block(%a: i32, %b: i32, %x: f32) -> (i32, f32) {"
    yield from arithmetic(random.Random(1), ops, "  ")
    yield "  return %i, %f : i32, f32"
    yield "}"


def many_functions(ops: int) -> Iterator[str]:
    """Functions of 100 ops, each with a loop and a call. Inlining them adds half as much again."""
    rng = random.Random(2)
    yield "func.func private @external(index, i32, f32) -> (i32, f32)"
    for n in range(ops // 100):
        yield f"func.func @f{n}(%n: index, %b: i32, %y: f32) -> (i32, f32) {{"
        yield "  %c0 = arith.constant 0 : index"
        yield "  %c1 = arith.constant 1 : index"
        yield "  %r:2 = scf.for %k = %c0 to %n step %c1 iter_args(%a = %b, %x = %y) -> (i32, f32) {"
        yield from arithmetic(rng, 93, "    ")
        yield "    scf.yield %i, %f : i32, f32"
        yield "  }"
        callee = f"f{n - 1}" if n % 2 else "external"
        yield f"  %s:2 = call @{callee}(%n, %r#0, %r#1) : (index, i32, f32) -> (i32, f32)"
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


def wide_ops(ops: int) -> Iterator[str]:
    """A loop with many carried values, half of them needless, and a switch with many cases."""
    slots = range(ops // 4)
    types = ", ".join("i32" for _ in slots)
    carried = ", ".join(f"%a{n} = %c{n}" for n in slots)
    yielded = ", ".join(f"%b{n}" if n % 2 else f"%a{n}" for n in slots)
    yield "func.func @wide(%n: index, %m: index, %x: i32) -> i32 {"
    yield from (f"  %c{n} = arith.constant {n} : i32" for n in slots)
    yield f"  %r:{len(slots)} = scf.for %k = %n to %m step %n iter_args({carried}) -> ({types}) {{"
    yield from (f"    %b{n} = arith.muli %a{n}, %x : i32" for n in slots)
    yield f"    scf.yield {yielded} : {types}"
    yield "  }"
    yield from (f"  %dead{n} = arith.muli %r#{n}, %x : i32" for n in slots)
    yield "  cf.switch %x : i32, [default: ^exit(%x : i32)"
    yield from (f"    , {n}: ^exit(%r#{n} : i32)" for n in slots)
    yield "  ]"
    yield "^exit(%result: i32):"
    yield "  return %result : i32"
    yield "}"


def ordered_twins(ops: int) -> Iterator[str]:
    """Ops that repeat a distant one under an order edge, so that merging them must move it."""
    twins = range(ops // 10)
    yield "func.func private @gate() -> i32"
    yield "func.func @twins(%x: i32) -> i32 {"
    yield "  %sum0 = arith.muli %x, %x : i32"
    for n in twins:
        yield f"  %c{n} = arith.constant {n} : i32"
        yield f"  %first{n} = arith.xori %x, %c{n} : i32"
    for n in twins:
        yield f"  %gate{n} = func.call @gate() : () -> i32"
        yield f"  %twin{n}:2 = hop.control_deps after(%gate{n} : i32) {{"
        yield f"    %own = arith.xori %x, %c{n} : i32"
        yield "    %shared = arith.muli %x, %x : i32"
        yield "    hop.yield %own, %shared : i32, i32"
        yield "  } : i32, i32"
        yield f"  %part{n} = arith.muli %twin{n}#0, %twin{n}#1 : i32"
        yield f"  %both{n} = arith.subi %part{n}, %first{n} : i32"
        yield f"  %sum{n + 1} = arith.addi %sum{n}, %both{n} : i32"
    yield f"  return %sum{len(twins)} : i32"
    yield "}"
