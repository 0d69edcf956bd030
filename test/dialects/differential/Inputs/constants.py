"""Where mlir-opt folds an op on constants, weft must fold it to the same bits."""

import random
import re

from harness import (
    FLOAT_WIDTHS,
    MLIR,
    WEFT,
    finish,
    float_bits,
    int_literal,
    start,
    transform,
    words,
)

INT_WIDTHS = {"i1": 1, "i5": 5, "i8": 8, "i32": 32, "i64": 64, "i65": 65, "i128": 128}
# In the other formats, mlir-opt aborts on some results.
FLOATS = ["f16", "bf16", "f32", "f64", "f80", "f128", "tf32", "f8E5M2", "f8E4M3FN", "f8E5M2FNUZ"]
WIDTHS = INT_WIDTHS | FLOAT_WIDTHS | {"index": 64}

INT_BINARY = words(
    "arith.addi arith.subi arith.muli arith.divsi arith.divui arith.ceildivsi arith.ceildivui "
    "arith.floordivsi arith.remsi arith.remui arith.andi arith.ori arith.xori arith.shli "
    "arith.shrsi arith.shrui arith.maxsi arith.maxui arith.minsi arith.minui math.ipowi"
)
FLOAT_BINARY = words(
    "arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf arith.minimumf "
    "arith.maxnumf arith.minnumf math.copysign"
)
EXACT_UNARY = words(
    "arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc"
)
# mlir-opt takes these from libm too, but for f32 from its single-precision functions.
LIBM_UNARY = words(
    "acos acosh asin asinh atan atanh cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 sin "
    "sinh sqrt tan tanh"
)
CMPI = words("eq ne slt sle sgt sge ult ule ugt uge")
CMPF = words("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")


def constant(rng: random.Random, type: str) -> str:
    if type not in FLOAT_WIDTHS:
        return f"{int_literal(rng, WIDTHS[type])} : {type}"
    small = f"{rng.choice([rng.uniform(-3, 3), rng.randrange(-40, 40) / 2]):.9f}"
    return f"{rng.choice([small, float_bits(rng, type)])} : {type}"


def choose_op(rng: random.Random) -> tuple[str, str, list[str]]:
    """Return an op on %a and %b, the type of those, and the types of its results."""
    i, j = sorted(rng.sample(list(INT_WIDTHS), 2), key=WIDTHS.get)
    f, g = rng.choice(FLOATS), rng.choice(FLOATS)
    sign, narrow = rng.choice("su"), rng.choice(FLOATS[:4])
    resize = "extf" if WIDTHS[f] < WIDTHS[g] else "truncf" if WIDTHS[f] > WIDTHS[g] else "bitcast"
    return rng.choice(
        [
            *[(f"{rng.choice(INT_BINARY)} %a, %b : {t}", t, [t]) for t in (i, j, "index")],
            *[(f"{rng.choice(FLOAT_BINARY)} %a, %b : {t}", t, [t]) for t in (f, g)],
            (f"{rng.choice(EXACT_UNARY)} %a : {narrow}", narrow, [narrow]),
            (f"math.{rng.choice(LIBM_UNARY)} %a : f64", "f64", ["f64"]),
            (f"math.{rng.choice(['atan2', 'powf'])} %a, %b : f64", "f64", ["f64"]),
            (f"math.{rng.choice(['absi', 'ctlz', 'cttz', 'ctpop'])} %a : {j}", j, [j]),
            (f"math.is{rng.choice(['finite', 'inf', 'nan', 'normal'])} %a : {f}", f, ["i1"]),
            (f"arith.cmpi {rng.choice(CMPI)}, %a, %b : {i}", i, ["i1"]),
            (f"arith.cmpf {rng.choice(CMPF)}, %a, %b : {f}", f, ["i1"]),
            (f"arith.mul{sign}i_extended %a, %b : {j}", j, [j, j]),
            (f"arith.addui_extended %a, %b : {j}, i1", j, [j, "i1"]),
            (f"arith.ext{sign}i %a : {i} to {j}", i, [j]),
            (f"arith.trunci %a : {j} to {i}", j, [i]),
            (f"arith.index_cast{rng.choice(['', 'ui'])} %a : {j} to index", j, ["index"]),
            (f"arith.{resize} %a : {f} to {g}", f, [g]),
            (f"arith.{sign}itofp %a : {j} to {f}", j, [f]),
            (f"arith.fpto{sign}i %a : {f} to {j}", f, [j]),
        ]
    )


def function(rng: random.Random) -> str:
    op, type, results = choose_op(rng)
    names = ", ".join(f"%r{i}" for i in range(len(results)))
    lines = [f"%{name} = arith.constant {constant(rng, type)}" for name in "ab"]
    lines.append(f"{names} = {op}")
    if results[0] in FLOAT_WIDTHS:  # which NaN an op gives is left open
        lines += [
            f"%nan = arith.cmpf uno, %r0, %r0 : {results[0]}",
            f"%stand_in = arith.constant 3.0 : {results[0]}",
            f"%r = arith.select %nan, %stand_in, %r0 : {results[0]}",
        ]
        names, results = "%r, %nan", [*results, "i1"]
    types = ", ".join(results)
    return "\n  ".join([f"func.func @f() -> ({types}) {{", *lines, f"return {names} : {types}\n}}"])


def folded_values(output: str) -> list[str] | None:
    constants = dict(re.findall(r"(%\S+) = arith.constant (.*)", output))
    returned = re.search(r"return (.*) :", output)[1].split(", ")
    return [constants[name] for name in returned] if set(returned) <= set(constants) else None


def main() -> None:
    rng, count = start(2500)
    inputs = [function(rng) for _ in range(count)]
    theirs = map(folded_values, transform(MLIR, inputs, "--canonicalize"))
    # Passing weft's output through mlir-opt gives equal values one spelling.
    ours = map(folded_values, transform(MLIR, transform(WEFT, inputs, "--canonicalize")))
    compared = [case for case in zip(inputs, theirs, ours, strict=True) if case[1]]
    assert len(compared) > count / 2
    failures = [f"{text}\nmlir {a}\nweft {b}" for text, a, b in compared if a != b]
    finish(failures, f"{len(compared)} folds")


main()
