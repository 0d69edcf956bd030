"""Tensor values, with elementwise arithmetic as Python operators.

Operands of an operator share a dtype. Their shapes broadcast, and a number takes the dtype of the
tensor beside it. Every op rounds to its dtype.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from typing import TypeAlias

import sympy
import torch

from . import sizes
from .builder import ELEMENT_TYPES, Builder, Shape, Value, names, tensor_type

Operand: TypeAlias = "Tensor | bool | int | float | sympy.Basic"
Method: TypeAlias = Callable[["Tensor", Operand], "Tensor"]

_HALVES = (torch.float16, torch.bfloat16)
_UNSIGNED = (torch.uint8, torch.bool)
_SCALAR_DTYPES = {"index": torch.int64, "f64": torch.float64, "i1": torch.bool}


def _arithmetic(floats: str, signed: str, unsigned: str = "", reflected: bool = False) -> Method:
    def method(self: Tensor, other: Operand) -> Tensor:
        op = "arith." + self.choose(floats, signed, unsigned or signed)
        return elementwise(op, other, self) if reflected else elementwise(op, self, other)

    return method


def _comparison(floats: str, signed: str, unsigned: str = "") -> Method:
    def method(self: Tensor, other: Operand) -> Tensor:
        op = self.choose(f"cmpf {floats}", f"cmpi {signed}", f"cmpi {unsigned or signed}")
        return elementwise(f"arith.{op},", self, other, dtype=torch.bool)

    return method


class Tensor(Value):
    __slots__ = ("builder", "dtype", "shape")

    def __init__(self, builder: Builder, name: str, shape: Shape, dtype: torch.dtype) -> None:
        self.builder = builder
        self.name = name
        self.shape = shape
        self.dtype = dtype
        self.type = tensor_type(shape, dtype)

    @property
    def rank(self) -> int:
        return len(self.shape)

    def choose(self, floats: str, signed: str, unsigned: str) -> str:
        """The spelling of an op that suits this dtype."""
        if self.dtype.is_floating_point:
            return floats
        return unsigned if self.dtype in _UNSIGNED else signed

    def derive(self, text: str, shape: Shape, dtype: torch.dtype | None = None) -> Tensor:
        """Emits `text`, followed by the type of the result."""
        result = Tensor(self.builder, "", shape, dtype or self.dtype)
        result.name = self.builder.define(text + result.type)
        return result

    __add__ = __radd__ = _arithmetic("addf", "addi")
    __mul__ = __rmul__ = _arithmetic("mulf", "muli")
    __sub__ = _arithmetic("subf", "subi")
    __rsub__ = _arithmetic("subf", "subi", reflected=True)
    __truediv__ = _arithmetic("divf", "divsi", "divui")  # Truncates integers.
    __rtruediv__ = _arithmetic("divf", "divsi", "divui", reflected=True)
    __and__ = _arithmetic("", "andi")
    __or__ = _arithmetic("", "ori")
    __xor__ = _arithmetic("", "xori")
    __lshift__ = _arithmetic("", "shli")
    __rshift__ = _arithmetic("", "shrsi", "shrui")
    fmod = _arithmetic("remf", "remsi", "remui")
    maximum = _arithmetic("maximumf", "maxsi", "maxui")
    minimum = _arithmetic("minimumf", "minsi", "minui")

    eq = _comparison("oeq", "eq")
    ne = _comparison("une", "ne")
    __lt__ = _comparison("olt", "slt", "ult")
    __le__ = _comparison("ole", "sle", "ule")
    __gt__ = _comparison("ogt", "sgt", "ugt")
    __ge__ = _comparison("oge", "sge", "uge")

    def __neg__(self) -> Tensor:
        return elementwise("arith.negf", self) if self.dtype.is_floating_point else 0 - self

    def __invert__(self) -> Tensor:
        return self ^ -1

    def __abs__(self) -> Tensor:
        op = self.choose("absf", "absi", "")
        return self.math(op) if op else self

    def math(self, function: str, *others: Operand) -> Tensor:
        return elementwise(f"math.{function}", self, *others)

    def to(self, dtype: torch.dtype) -> Tensor:
        """Converts as eager does."""
        if dtype == self.dtype:
            return self
        if dtype == torch.bool:
            return self.ne(0)
        if (dtype in _HALVES or self.dtype in _HALVES) and torch.float32 not in (dtype, self.dtype):
            return self.to(torch.float32).to(dtype)
        if self.dtype.is_floating_point and not dtype.is_floating_point and dtype.itemsize < 4:
            return self.to(torch.int64).to(dtype)
        if ELEMENT_TYPES[dtype] == ELEMENT_TYPES[self.dtype]:
            return Tensor(self.builder, self.name, self.shape, dtype)
        op = self._conversion(dtype)
        return self.derive(f"arith.{op} {self} : {self.type} to ", self.shape, dtype)

    def _conversion(self, dtype: torch.dtype) -> str:
        narrows = dtype.itemsize < self.dtype.itemsize
        if dtype.is_floating_point:
            return self.choose("truncf" if narrows else "extf", "sitofp", "uitofp")
        if narrows and not self.dtype.is_floating_point:
            return "trunci"
        return self.choose("fptosi", "extsi", "extui")

    def widen(self) -> Tensor:
        """In the dtype that eager computes this one in."""
        return self.to(compute_dtype(self.dtype))

    def expand(self, shape: Shape, axes: Sequence[int] | None = None) -> Tensor:
        """Broadcasts. `axes` places this tensor's axes in the result: by default, last."""
        if shape == self.shape:
            return self
        axes = range(len(shape) - self.rank, len(shape)) if axes is None else axes
        # A size may be a constant on one side only, if a run-time check equates them.
        kept = tuple(1 if size == 1 else shape[a] for size, a in zip(self.shape, axes, strict=True))
        source = self.reshape(kept)
        if kept == shape:
            return source
        extents = sizes.mixed(self.builder, shape)
        text = f"nd.broadcast {source} {list(axes)} to {extents} : {source.type} -> "
        return self.derive(text, shape)

    def reshape(self, shape: Shape) -> Tensor:
        if shape == self.shape:
            return self
        extents = sizes.mixed(self.builder, shape)
        return self.derive(f"nd.reshape {self} to {extents} : {self.type} -> ", shape)


def compute_dtype(dtype: torch.dtype) -> torch.dtype:
    return torch.float32 if dtype in _HALVES else dtype


def broadcast_shape(shapes: Sequence[Shape]) -> Shape:
    result = shapes[0]
    for shape in shapes[1:]:
        if shape != result:
            rank = max(len(shape), len(result))
            a, b = ((1,) * (rank - len(s)) + s for s in (result, shape))
            result = tuple(m if m != 1 else n for m, n in zip(a, b, strict=True))
    return result


def align(operands: Sequence[Operand], shape: Shape = ()) -> list[Tensor]:
    """The operands, at least one of them a tensor, at a common shape."""
    tensors = [x for x in operands if isinstance(x, Tensor)]
    first, shape = tensors[0], broadcast_shape([*(x.shape for x in tensors), shape])
    return [
        x.expand(shape) if isinstance(x, Tensor) else full(first.builder, x, shape, first.dtype)
        for x in operands
    ]


def elementwise(op: str, *operands: Operand, dtype: torch.dtype | None = None) -> Tensor:
    first, *rest = align(operands)
    text = f"{op} {names([first, *rest])}{first.builder.attributes()} : {first.type}"
    return Tensor(first.builder, first.builder.define(text), first.shape, dtype or first.dtype)


def where(condition: Tensor, a: Operand, b: Operand) -> Tensor:
    """At least one of `a` and `b` is a tensor."""
    a, b = align((a, b), condition.shape)
    condition = condition.expand(a.shape)
    return a.derive(f"arith.select {condition}, {a}, {b} : {condition.type}, ", a.shape)


def full(builder: Builder, x: Operand, shape: Shape, dtype: torch.dtype) -> Tensor:
    """A number, an expression or a tensor at the given shape and dtype."""
    if isinstance(x, Tensor):
        return x.to(dtype).expand(shape)
    if isinstance(x, sympy.Basic):
        return from_scalar(builder, sizes.scalar(builder, x)).to(dtype).expand(shape)
    key = (repr(x), shape, dtype)
    if key not in builder.known:
        builder.known[key] = _splat(builder, constant(builder, x, dtype), shape, dtype)
    return builder.known[key]


def scalar_type_of(dtype: torch.dtype) -> str:
    """The type that holds an element on the host."""
    return "f64" if dtype.is_floating_point else "i1" if dtype == torch.bool else "index"


def from_scalar(builder: Builder, value: Value) -> Tensor:
    """An index, f64 or i1 value as a tensor without axes."""
    element = sizes.to_i64(builder, value) if value.type == "index" else value
    return _splat(builder, element, (), _SCALAR_DTYPES[value.type])


def to_scalar(x: Tensor) -> Value:
    """The only element, read to the host as an index, f64 or i1 value."""
    x = x.to(_SCALAR_DTYPES[scalar_type_of(x.dtype)])
    value = x.builder.value(f"nd.item {x} : {x.type}", ELEMENT_TYPES[x.dtype])
    return sizes.to_index(x.builder, value) if x.dtype == torch.int64 else value


def _splat(builder: Builder, element: Value, shape: Shape, dtype: torch.dtype) -> Tensor:
    extents, type = sizes.mixed(builder, shape), tensor_type(shape, dtype)
    name = builder.define(f"nd.broadcast {element} [] to {extents} : {element.type} -> {type}")
    return Tensor(builder, name, shape, dtype)


def constant(builder: Builder, x: bool | int | float, dtype: torch.dtype) -> Value:
    """A number as a scalar of `dtype`. Integers wrap."""
    type = ELEMENT_TYPES[dtype]
    if dtype == torch.bool:
        return sizes.scalar(builder, bool(x))
    if dtype == torch.float64:
        return sizes.scalar(builder, float(x))
    if dtype in _HALVES:
        single = constant(builder, x, torch.float32)
        return builder.value(f"arith.truncf {single} : f32 to {type}", type)
    if dtype == torch.float32:
        bits = struct.pack(">f", ctypes.c_float(x).value).hex()
        return builder.value(f"arith.constant 0x{bits} : f32", type)
    half = 1 << (8 * dtype.itemsize - 1)
    return builder.value(f"arith.constant {(int(x) + half) % (2 * half) - half} : {type}", type)
