"""Writes tensor programs as IR text, for the kernel benchmarks and the kernel tests."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

BYTES = {"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 8, "f16": 2, "bf16": 2, "f32": 4, "f64": 8}


@dataclass(frozen=True)
class Dynamic:
    """A size that the compiler does not know. `value` is what it will be."""

    value: int
    name: str


Size = int | Dynamic


def known(size: Size) -> int:
    return size.value if isinstance(size, Dynamic) else size


def is_float(dtype: str) -> bool:
    return not dtype.startswith("i")


def spell(sizes: Sequence[Size]) -> str:
    return "[" + ", ".join(s.name if isinstance(s, Dynamic) else str(s) for s in sizes) + "]"


def shaped(kind: str, shape: Sequence[Size], dtype: str, layout: str = "") -> str:
    sizes = "".join("?x" if isinstance(size, Dynamic) else f"{size}x" for size in shape)
    return f"{kind}<{sizes}{dtype}{layout}>"


@dataclass(frozen=True)
class Tensor:
    program: Program
    name: str
    shape: tuple[Size, ...]
    dtype: str

    @property
    def type(self) -> str:
        return shaped("tensor", self.shape, self.dtype)

    @property
    def bytes(self) -> int:
        return math.prod(map(known, self.shape)) * BYTES[self.dtype]

    def derive(self, text: str, shape: Sequence[Size], dtype: str | None = None) -> Tensor:
        """The result of the op `text`, which this completes with `: A -> B`."""
        dtype = dtype or self.dtype
        types = f"{self.type} -> {shaped('tensor', shape, dtype)}"
        return self.program.define(f"{text} : {types}", shape, dtype)

    def apply(self, op: str, *others: Tensor | float) -> Tensor:
        names = ", ".join(t.name for t in [self, *map(self.like, others)])
        return self.program.define(f"{op} {names} : {self.type}", self.shape, self.dtype)

    def like(self, other: Tensor | float) -> Tensor:
        """`other`, broadcast to this shape as NumPy would."""
        if not isinstance(other, Tensor):
            return self.program.full(self.shape, other, self.dtype)
        skipped = len(self.shape) - len(other.shape)
        return other.broadcast(range(skipped, len(self.shape)), self.shape)

    def arithmetic(self, stem: str, other: Tensor | float) -> Tensor:
        return self.apply(f"arith.{stem}{'f' if is_float(self.dtype) else 'i'}", other)

    def __add__(self, other: Tensor | float) -> Tensor:
        return self.arithmetic("add", other)

    def __sub__(self, other: Tensor | float) -> Tensor:
        return self.arithmetic("sub", other)

    def __mul__(self, other: Tensor | float) -> Tensor:
        return self.arithmetic("mul", other)

    def __truediv__(self, other: Tensor | float) -> Tensor:
        return self.apply("arith.divf", other)

    def to(self, dtype: str) -> Tensor:
        if dtype == self.dtype:
            return self
        widens = BYTES[dtype] > BYTES[self.dtype] or self.dtype == "i1"
        if is_float(self.dtype):
            op = "extf" if widens else "truncf"
        elif is_float(dtype):
            op = "sitofp"
        else:
            op = "extsi" if widens else "trunci"
        target = shaped("tensor", self.shape, dtype)
        text = f"arith.{op} {self.name} : {self.type} to {target}"
        return self.program.define(text, self.shape, dtype)

    def compare(self, predicate: str, other: Tensor | float) -> Tensor:
        op = f"arith.cmp{'f' if is_float(self.dtype) else 'i'} {predicate},"
        text = f"{op} {self.name}, {self.like(other).name} : {self.type}"
        return self.program.define(text, self.shape, "i1")

    def select(self, then: Tensor, other: Tensor) -> Tensor:
        text = f"arith.select {self.name}, {then.name}, {other.name} : {self.type}, {then.type}"
        return self.program.define(text, self.shape, then.dtype)

    def broadcast(self, dims: Sequence[int], shape: Sequence[Size]) -> Tensor:
        if tuple(shape) == self.shape:
            return self
        return self.derive(f"nd.broadcast {self.name} {spell(dims)} to {spell(shape)}", shape)

    def reshape(self, *shape: Size) -> Tensor:
        return self.derive(f"nd.reshape {self.name} to {spell(shape)}", shape)

    def permute(self, *dims: int) -> Tensor:
        return self.derive(f"nd.permute {self.name} {spell(dims)}", [self.shape[d] for d in dims])

    def window(self, axis: int, start: int, step: int) -> tuple[str, str]:
        axes = range(len(self.shape))
        starts = spell([start if a == axis else 0 for a in axes])
        return f"starts {starts}", f"steps {spell([step if a == axis else 1 for a in axes])}"

    def resized(self, axis: int, size: Size) -> tuple[Size, ...]:
        return (*self.shape[:axis], size, *self.shape[axis + 1 :])

    def slice(self, axis: int, start: int, size: Size, step: int = 1) -> Tensor:
        shape, (starts, steps) = self.resized(axis, size), self.window(axis, start, step)
        return self.derive(f"nd.slice {self.name} {starts} sizes {spell(shape)} {steps}", shape)

    def update(self, source: Tensor, axis: int, start: int, step: int = 1) -> Tensor:
        starts, steps = self.window(axis, start, step)
        text = f"nd.update {self.name}, {source.name} {starts} {steps} : {self.type}, {source.type}"
        return self.program.define(text, self.shape, self.dtype)

    def concat(self, axis: int, *others: Tensor) -> Tensor:
        pieces = [self, *others]
        shape = self.resized(axis, self.program.add(*(p.shape[axis] for p in pieces)))
        names, types = (", ".join(getattr(p, a) for p in pieces) for a in ("name", "type"))
        text = f"nd.concat {axis} {names} : {types} -> {shaped('tensor', shape, self.dtype)}"
        return self.program.define(text, shape, self.dtype)

    def pad(self, axis: int, low: int, high: int) -> Tensor:
        amounts = [spell([n * (a == axis) for a in range(len(self.shape))]) for n in (low, high)]
        shape = self.resized(axis, self.program.add(self.shape[axis], low + high))
        value = self.program.scalar(1, self.dtype)
        return self.derive(f"nd.pad {self.name}, {value} low {amounts[0]} high {amounts[1]}", shape)

    def reduce(self, kind: str, *axes: int) -> Tensor:
        shape = [size for axis, size in enumerate(self.shape) if axis not in axes]
        dtype = "i64" if kind.startswith("arg") else self.dtype
        return self.derive(f"nd.reduce {kind} {self.name} {spell(axes)}", shape, dtype)

    def spread(self, reduced: Tensor, *axes: int) -> Tensor:
        """Broadcasts a reduction over `axes` back to this shape."""
        return reduced.broadcast([a for a in range(len(self.shape)) if a not in axes], self.shape)

    def scan(self, kind: str, axis: int) -> Tensor:
        text = f"nd.scan {kind} {self.name} {axis} : {self.type}"
        return self.program.define(text, self.shape, self.dtype)

    def indices(self, axis: int, index: Tensor) -> str:
        entries = (index.name if a == axis else str(a) for a in range(len(self.shape)))
        return f"{self.name} [{', '.join(entries)}]"

    def gather(self, axis: int, index: Tensor) -> Tensor:
        types = f"{self.type}, {index.type} -> {shaped('tensor', index.shape, self.dtype)}"
        text = f"nd.gather {self.indices(axis, index)} : {types}"
        return self.program.define(text, index.shape, self.dtype)

    def scatter(self, kind: str, axis: int, index: Tensor, source: Tensor) -> Tensor:
        types = f"{self.type}, {index.type}, {source.type}"
        text = f"nd.scatter {kind} {self.indices(axis, index)}, {source.name} : {types}"
        return self.program.define(text, self.shape, self.dtype)


class Program:
    """One function. `traffic` counts the bytes of its inputs and outputs.

    With `hints`, it tells the compiler what its dynamic sizes will be, as torch.compile does.
    A hint is `hints` times the true size.
    """

    def __init__(self, hints: float = 0) -> None:
        self.hints = hints
        self.arguments: list[str] = []
        self.reads: list[str] = []
        self.lines: list[str] = []
        self.writes: list[str] = []
        self.results: list[Tensor] = []
        self.memrefs: dict[str, str] = {}
        self.sizes: set[Dynamic] = set()
        self.traffic = 0

    def emit(self, text: str) -> str:
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def define(self, text: str, shape: Sequence[Size], dtype: str) -> Tensor:
        return Tensor(self, self.emit(text), tuple(shape), dtype)

    def dynamic(self, value: int) -> Dynamic:
        """A size that the first input to have it defines."""
        size = Dynamic(value, f"%size{len(self.lines)}")
        self.lines.append("")
        return size

    def combine(self, op: str, sizes: Sequence[Size], value: int) -> Size:
        if not any(isinstance(size, Dynamic) for size in sizes):
            return value
        names = [s.name if isinstance(s, Dynamic) else self.scalar(s, "index") for s in sizes]
        total = names[0]
        for name in names[1:]:
            total = self.emit(f"{op} {total}, {name} : index")
        self.sizes.add(Dynamic(value, total))
        return Dynamic(value, total)

    def add(self, *sizes: Size) -> Size:
        return self.combine("arith.addi", sizes, sum(map(known, sizes)))

    def multiply(self, *sizes: Size) -> Size:
        return self.combine("arith.muli", sizes, math.prod(map(known, sizes)))

    def scalar(self, value: float, dtype: str) -> str:
        number = f"{value:e}" if is_float(dtype) else int(value)
        return self.emit(f"arith.constant {number} : {dtype}")

    def full(self, shape: Sequence[Size], value: float, dtype: str) -> Tensor:
        types = f"{dtype} -> {shaped('tensor', shape, dtype)}"
        text = f"nd.broadcast {self.scalar(value, dtype)} [] to {spell(shape)} : {types}"
        return self.define(text, shape, dtype)

    def iota(self, axis: int, shape: Sequence[Size], dtype: str) -> Tensor:
        text = f"nd.iota {axis} {spell(shape)} : {shaped('tensor', shape, dtype)}"
        return self.define(text, shape, dtype)

    def input(
        self,
        shape: Sequence[Size],
        dtype: str,
        *,
        strides: Sequence[int] | None = None,
        hides_strides: bool = False,
        offset: int = 0,
        values: tuple[float, float] | None = None,
    ) -> Tensor:
        name, layout = f"%arg{len(self.arguments)}", ""
        source = f"random sizes {list(map(known, shape))} offset {offset}"
        if strides is not None:
            spelled = ", ".join("?" if hides_strides else str(stride) for stride in strides)
            layout, source = f", strided<[{spelled}]>", f"{source} strides {list(strides)}"
        if values:
            source += f" range {list(values)}"
        memref = shaped("memref", shape, dtype, layout)
        attributes = f'weft.input = "{source}"'
        if self.hints and shape:
            hints = (s if isinstance(s, int) else round(known(s) * self.hints) for s in shape)
            attributes += f", weft.size_hint = array<i64: {', '.join(map(str, hints))}>"
        self.arguments.append(f"{name}: {memref} {{{attributes}}}")
        for axis, size in enumerate(shape):
            if isinstance(size, Dynamic) and size not in self.sizes:
                self.sizes.add(size)
                self.reads.append(f"{size.name} = nd.dim {name}, {axis} : {memref}")
        tensor = Tensor(self, f"%in{len(self.arguments)}", tuple(shape), dtype)
        self.reads.append(f"{tensor.name} = nd.read {name} : {memref}")
        self.memrefs[tensor.name] = f"{name} : {memref}"
        self.traffic += tensor.bytes
        return tensor

    def write(self, value: Tensor, input: Tensor) -> None:
        """Stores `value` where `input` was read from, once all else is done."""
        self.writes.append(f"nd.write {value.name} to {self.memrefs[input.name]}")
        self.traffic += value.bytes

    def output(self, *tensors: Tensor) -> None:
        self.results += tensors
        self.traffic += sum(tensor.bytes for tensor in tensors)

    def text(self, name: str = "main") -> str:
        names, types = (", ".join(getattr(r, a) for r in self.results) for a in ("name", "type"))
        end = f"return {names} : {types}" if names else "return"
        body = [*self.reads, *filter(None, self.lines), *self.writes, end]
        header = f"func.func @{name}({', '.join(self.arguments)}) -> ({types}) {{"
        return "\n  ".join([header, *body]) + "\n}\n"
