"""Prints programs for `--split-input-file`.

usage: programs.py schedules | samples | large | random SEED COUNT [ELEMENTS]
"""

import math
import random
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[4] / "bench" / "kernels"))

from tensors import Program, Size, Tensor, is_float, known, spell
from workloads import WORKLOADS

# For each schedule, shapes that reach it. A negative size is dynamic, and so is never judged tiny.
NORMS = ["residual_rms_norm", "softmax", "layer_norm_backward"]
SCHEDULES = [
    (["swiglu", "bias_add", "concat", "rope"], [(3, 5), (-9, 256), (-7, 197), (-5, -77), (-0, 8)]),
    (["misaligned_add"], [(-9, 256), (-9, 256), (-7, 197), (-7, 197)]),
    (["bias_add", "concat"], [(-300, 3), (-2, 5001), (-3, -4096)]),
    (NORMS, [(3, 5), (-70, 16), (-37, 197), (-11, 768), (-3, 4099), (-5, -40), (-5, -1001)]),
    (NORMS, [(-40, -3), (-21, -72), (-19, -77), (-9, -197)]),
    (NORMS, [(-2, 20000), (-2, 17001), (-1, -33000)]),
    (["rms_norm_backward"], [(-1200, 32), (-3000, 16), (-3, 5120), (-300, 515), (-3, -8200)]),
    (["cross_entropy", "cross_entropy_backward", "argmax"], [(4, 9), (-3, 1001), (-2, 20011)]),
    (["softmax", "full_sum", "argmax", "cumsum"], [(1, 300001)]),
    (["column_sum", "column_softmax"], [(30, 7), (-40, 264), (-1100, 24), (2100, 17), (-50, -33)]),
    (["column_sum", "column_softmax"], [(2104, 17), (-1031, 7), (1027, 131)]),
    (["transposed_add"], [(136, 128), (131, 129), (1100, 16), (1027, 17), (-70, -65), (-72, -80)]),
    (["cumsum"], [(5, 7), (-9, 100), (3, 2500), (-2, -1500)]),
    (["cumsum"], [(-300, 16), (-70, 24), (-50, -12), (-260, 520), (-3, 8200), (2, 300000)]),
    (["transpose", "transpose_back"], [(6001, 3), (2104, 8), (2801, 6), (1100, 16), (704, 24)]),
    (["layer_norm_backward"], [(2, 66000), (-3, -66001), (2, 132000)]),
    (["batch_norm", "interleaved_rope", "embedding"], [(512, 49), (9, 256)]),
    (["index_add"], [(300, 136), (-37, 64), (-9, -72), (-11, -40), (-5, 49), (700, 52)]),
    (["embedding_backward"], [(512, 49)]),  # in f32, where the order of atomics hardly shows
    (["adamw"], [(40, 300)]),
]
HINTED = [
    (NORMS, [(-33, -17), (-9, -48), (-19, -77), (-9, -197), (-5, -768)]),
    (["cumsum"], [(-40, -16), (-9, -100)]),
    (["layer_norm_backward"], [(-3, -5120), (-2, -4099), (-2, -20000), (-2, -33001)]),
    (["bias_add", "cross_entropy_backward"], [(-9, -197), (-3, -5001)]),
    (["column_sum", "column_softmax"], [(-1101, -17), (-1104, -33)]),
]
# Right, near enough for the variant that is planned for it, and too far off.
HINT_FACTORS = [1, 1.3, 0.4]


def schedules() -> Iterator[tuple[str, Program]]:
    hinted = [(*group, factor) for factor in HINT_FACTORS for group in HINTED]
    for names, shapes, hints in [(*group, 0) for group in SCHEDULES] + hinted:
        for name in names:
            for index, shape in enumerate(shapes):
                p = Program(hints)
                dtype = ("f32", "bf16")[(index + names.index(name)) % 2]
                sizes = [size if size > 0 else p.dynamic(-size) for size in shape]
                WORKLOADS[name](p, *sizes, dtype)
                yield f"{name}_{abs(shape[0])}x{abs(shape[1])}_{dtype}", p


def samples() -> Iterator[tuple[str, Program]]:
    """One program with a large case of each workload."""
    p = Program()
    for name, workload in WORKLOADS.items():
        workload(p, 4096, 50257 if "softmax" in name else 12288, "bf16")
    table, ids = p.input([9, 64], "bf16"), p.input([5, 64], "i64")
    p.output(*(table.scatter(kind, 0, ids, table.gather(0, ids)) for kind in ("add", "max")))
    yield "main", p


def stored(x: Tensor) -> Tensor:
    """`x` by way of memory: no kernel reaches into a branch that the compiler cannot decide."""
    other = x.program.emit(f"nd.empty {spell(x.shape)} : {x.type}")
    then, otherwise = (f"{{ scf.yield {name} : {x.type} }}" for name in (x.name, other))
    return x.program.define(f"scf.if %yes -> {x.type} {then} else {otherwise}", x.shape, x.dtype)


def large(rows: int = 32771, columns: int = 65552) -> Iterator[tuple[str, Program]]:
    """Programs past 2^31 elements. Each result counts wrong elements, by computing them anew."""
    for name, extra in ("static", 0), ("odd", 1), ("dynamic", 0):
        p = Program()
        p.arguments.append("%yes: i1 {weft.input = true}")
        shape: list[Size] = [rows, columns + extra]
        if name == "dynamic":
            shape = [p.input([p.dynamic(known(size))], "i8").shape[0] for size in shape]
        row, column = (p.iota(axis, shape, "i32") for axis in range(2))
        made = (row * 7 + column + row.apply("arith.shrui", 8)).to("i8")
        x = stored(made)
        for compute in (
            lambda t: t + t.program.iota(0, t.shape, "i8"),
            lambda t: t.permute(1, 0),
            lambda t: t.to("i32").reduce("sum", 0),
            lambda t: t - t.spread(t.reduce("sum", 1), 1),
        ):
            wrong = stored(compute(x)).compare("ne", compute(made)).to("i64")
            p.output(wrong.reduce("sum", *range(len(wrong.shape))))
        yield name, p


class Generator:
    """Strings random ops together. The values are small integers, even in floats, and so exact."""

    def __init__(self, seed: int, elements: int) -> None:
        self.random = random.Random(seed)
        self.program = Program(hints=(1, 0, 0, 1.3, 0, 0.7)[seed % 6])
        self.elements = elements
        self.dtype = self.random.choice(
            ["i32", "i32", "i64", "i16", "i8", "f16", "bf16", "f32", "f64"]
        )
        self.inputs: list[Tensor] = []
        self.values = [self.input(self.shape())]

    def size(self, limit: int) -> Size:
        sizes = [1, 2, 3, 4, 7, 8, 16, 17, 24, 33, 64, 72, 129, 256, 520, 1031, 4096, 20001]
        value = self.random.choice([size for size in sizes if size <= max(limit, 1)][-9:])
        if self.random.random() < 0.02:
            value = 0
        return self.program.dynamic(value) if self.random.random() < 0.3 else value

    def shape(self) -> list[Size]:
        shape: list[Size] = []
        for _ in range(self.random.choice([1, 2, 2, 2, 3, 3, 4])):
            shape.append(self.size(self.elements // max(math.prod(map(known, shape)), 1)))
        self.random.shuffle(shape)
        return shape

    def input(self, shape: list[Size] | tuple[Size, ...], limit: int | None = None) -> Tensor:
        strides = None
        if self.random.random() < 0.3:
            order = self.random.sample(range(len(shape)), len(shape))
            strides, stride = [0] * len(shape), self.random.choice([1, 1, 1, 2])
            for axis in order:
                strides[axis] = stride
                stride = stride * max(known(shape[axis]), 1) + self.random.choice([0, 0, 1, 8])
        integers = self.dtype if not is_float(self.dtype) else "i16"
        tensor = self.program.input(
            shape,
            self.random.choice(["i32", "i64"]) if limit else integers,
            strides=strides,
            hides_strides=self.random.random() < 0.3,
            offset=self.random.choice([0] * 9 + [1]),
            values=(0, limit) if limit else (-3, 4),
        )
        if limit:
            return tensor
        self.inputs.append(tensor)
        return tensor.to(self.dtype)

    def partner(self, x: Tensor) -> Tensor:
        alike = [value for value in self.values if value.shape == x.shape]
        if self.random.random() < 0.5 and alike:
            return self.random.choice(alike)
        dims = [axis for axis in range(len(x.shape)) if self.random.random() < 0.7]
        return self.input([x.shape[axis] for axis in dims]).broadcast(dims, x.shape)

    def kind(self) -> str:
        """Floats take only what stays exact."""
        exact = ["max", "min"] + ["sum"] * 3 * (self.dtype == "f64")
        return self.random.choice(exact if is_float(self.dtype) else [*exact, "sum", "sum", "prod"])

    def axes(self, x: Tensor) -> list[int]:
        rank = len(x.shape)
        if self.random.random() < 0.6:
            return self.random.choice([[rank - 1], list(range(max(rank - 1, 1)))])
        return sorted(self.random.sample(range(rank), self.random.randint(1, rank)))

    def elementwise(self, x: Tensor, _: int) -> Tensor:
        y = self.partner(x)
        if self.random.random() < 0.2:
            return x.compare("ogt" if is_float(x.dtype) else "sgt", y).select(y, self.partner(x))
        return x + y if self.random.random() < 0.5 else x - y

    def permute(self, x: Tensor, _: int) -> Tensor:
        return x.permute(*self.random.sample(range(len(x.shape)), len(x.shape)))

    def reshape(self, x: Tensor, axis: int) -> Tensor:
        size = x.shape[axis]
        if isinstance(size, int) and size > 1 and self.random.random() < 0.5:
            factor = self.random.choice([n for n in range(1, size + 1) if size % n == 0])
            return x.reshape(*x.shape[:axis], factor, size // factor, *x.shape[axis + 1 :])
        merged = self.program.multiply(*x.shape[axis : axis + 2])
        return x.reshape(*x.shape[:axis], merged, *x.shape[axis + 2 :])

    def window(self, x: Tensor, axis: int) -> tuple[int, int, int]:
        size, step = known(x.shape[axis]), self.random.choice([1, 1, 1, 2, 3])
        start = self.random.choice([0, size // 2, self.random.randrange(size + 1)])
        most = (size - start + step - 1) // step
        return start, self.random.choice([most, most // 2]), step

    def slice(self, x: Tensor, axis: int) -> Tensor:
        start, size, step = self.window(x, axis)
        if size and self.random.random() < 0.2:
            return x.slice(axis, start + (size - 1) * step, size, -step)
        return x.slice(axis, start, size, step)

    def update(self, x: Tensor, axis: int) -> Tensor:
        start, size, step = self.window(x, axis)
        window = x.slice(axis, self.random.choice([start, start, 0]), size, step)
        source = self.partner(window)
        return x.update(
            window + source if self.random.random() < 0.5 else source, axis, start, step
        )

    def concat(self, x: Tensor, axis: int) -> Tensor:
        count = self.random.choice([1, 1, 2, 5])
        return x.concat(axis, *(self.slice(self.partner(x), axis) for _ in range(count)))

    def pad(self, x: Tensor, axis: int) -> Tensor:
        return x.pad(axis, self.random.choice([0, 1, 8]), self.random.choice([0, 3, 8]))

    def iota(self, x: Tensor, axis: int) -> Tensor:
        return x + self.program.iota(axis, x.shape, "i32").to(self.dtype)

    def reduce(self, x: Tensor, _: int) -> Tensor:
        return x.reduce(self.kind(), *self.axes(x))

    def center(self, x: Tensor, _: int) -> Tensor:
        axes = self.axes(x)
        return x - x.spread(x.reduce(self.kind(), *axes), *axes)

    def vote(self, x: Tensor, _: int) -> Tensor:
        axes, kind = self.axes(x), self.random.choice(["and", "or", "max", "umin"])
        votes = x.compare("one" if is_float(x.dtype) else "ne", 3).reduce(kind, *axes)
        return x.spread(votes, *axes).select(x, self.partner(x))

    def argmax(self, x: Tensor, axis: int) -> Tensor:
        kind = self.random.choice(["argmax", "argmin"])
        return x.reduce(kind, axis).to(self.dtype) if known(x.shape[axis]) else x

    def scan(self, x: Tensor, axis: int) -> Tensor:
        return x.scan(self.kind(), axis)

    def gather(self, x: Tensor, axis: int) -> Tensor:
        size, count = known(x.shape[axis]), self.random.choice([1, 5, 16])
        if size and self.random.random() < 0.5:
            return x.gather(
                axis, self.input([count], size).broadcast([axis], x.resized(axis, count))
            )
        return x.gather(axis, self.input(x.resized(axis, count), size)) if size else x

    def scatter(self, x: Tensor, axis: int) -> Tensor:
        size, count = known(x.shape[axis]), self.random.choice([1, 1, 6])
        if not size:
            return x
        kinds = {"sum": "add", "prod": "mul", "max": "max", "min": "min"}
        kind = "set" if count == 1 and self.random.random() < 0.5 else kinds[self.kind()]
        index = self.input(x.resized(axis, count), size)
        return x.scatter(kind, axis, index, self.input(index.shape))

    def generate(self) -> Program:
        steps = [self.elementwise] * 5 + [self.center, self.reduce, self.permute, self.reshape] * 2
        steps += [self.slice, self.update, self.concat, self.pad, self.iota]
        steps += [self.vote, self.argmax, self.scan, self.gather, self.scatter]
        for _ in range(self.random.randint(1, 9)):
            usable = [
                value
                for value in self.values
                if value.shape and math.prod(map(known, value.shape)) <= 2 * self.elements
            ]
            x = usable[-1] if self.random.random() < 0.7 else self.random.choice(usable)
            self.values.append(self.random.choice(steps)(x, self.random.randrange(len(x.shape))))
        for value in self.values[1:]:
            if value is self.values[-1] or self.random.random() < 0.4:
                self.keep(value)
        return self.program

    def keep(self, value: Tensor) -> None:
        places = [x for x in self.inputs if (x.shape, x.dtype) == (value.shape, value.dtype)]
        if places and self.random.random() < 0.4:
            self.program.write(value, self.random.choice(places))
        else:
            self.program.output(value)


def random_programs(first: int, count: int, elements: int = 3000) -> Iterator[tuple[str, Program]]:
    for seed in range(first, first + count):
        yield f"seed_{seed}", Generator(seed, elements).generate()


if __name__ == "__main__":
    programs = {
        "schedules": schedules,
        "large": large,
        "samples": samples,
        "random": random_programs,
    }[sys.argv[1]]
    parts = (program.text(name) for name, program in programs(*map(int, sys.argv[2:])))
    print("// -----\n".join(parts), end="")
