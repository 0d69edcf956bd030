"""The tensor primitives of the nd dialect. Axes are never negative here."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from .builder import Builder, Shape, Size, names, tensor_type, types
from .rules import require
from .sizes import mixed, plain, plain_shape, product
from .tensor import Tensor, constant


def replaced(shape: Sequence[Size], axis: int, size: Size) -> Shape:
    return (*shape[:axis], plain(size), *shape[axis + 1 :])


def without(shape: Shape, axes: Sequence[int]) -> Shape:
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


def empty(builder: Builder, shape: Shape, dtype: torch.dtype) -> Tensor:
    text = f"nd.empty {mixed(builder, shape)} : {tensor_type(shape, dtype)}"
    return Tensor(builder, builder.define(text), shape, dtype)


def iota(builder: Builder, shape: Shape, axis: int) -> Tensor:
    text = f"nd.iota {axis} {mixed(builder, shape)} : {tensor_type(shape, torch.int64)}"
    return Tensor(builder, builder.define(text), shape, torch.int64)


def permute(x: Tensor, axes: Sequence[int]) -> Tensor:
    shape = tuple(x.shape[axis] for axis in axes)
    return x.derive(f"nd.permute {x} {list(axes)} : {x.type} -> ", shape)


def window(x: Tensor, starts: Sequence[Size], shape: Shape, steps: Sequence[Size]) -> Tensor:
    require(all(isinstance(step, int) for step in steps))
    first, extents, strides = (mixed(x.builder, part) for part in (starts, shape, steps))
    text = f"nd.slice {x} starts {first} sizes {extents} steps {strides} : {x.type} -> "
    return x.derive(text, plain_shape(shape))


def narrow(x: Tensor, axis: int, start: Size, size: Size, step: Size = 1) -> Tensor:
    starts, steps = replaced([0] * x.rank, axis, start), replaced([1] * x.rank, axis, step)
    return window(x, starts, replaced(x.shape, axis, size), steps)


def select(x: Tensor, axis: int, position: Size) -> Tensor:
    return narrow(x, axis, position, 1).reshape(without(x.shape, [axis]))


def update(base: Tensor, source: Tensor, axis: int, start: Size, step: Size = 1) -> Tensor:
    """`base`, with `source` in place of a slice along one axis."""
    require(isinstance(step, int))
    starts = mixed(base.builder, replaced([0] * base.rank, axis, start))
    steps = mixed(base.builder, replaced([1] * base.rank, axis, step))
    text = f"nd.update {base}, {source} starts {starts} steps {steps} : {types([base, source])}"
    return Tensor(base.builder, base.builder.define(text), base.shape, base.dtype)


def concat(parts: Sequence[Tensor], axis: int) -> Tensor:
    shape = replaced(parts[0].shape, axis, sum(part.shape[axis] for part in parts))
    return parts[0].derive(f"nd.concat {axis} {names(parts)} : {types(parts)} -> ", shape)


def pad(x: Tensor, value: float, low: Sequence[Size], high: Sequence[Size]) -> Tensor:
    shape = plain_shape(map(sum, zip(low, x.shape, high, strict=True)))
    amounts = f"low {mixed(x.builder, low)} high {mixed(x.builder, high)}"
    filler = constant(x.builder, value, x.dtype)
    return x.derive(f"nd.pad {x}, {filler} {amounts} : {x.type} -> ", shape)


def reduce(kind: str, x: Tensor, axes: Sequence[int]) -> Tensor:
    """Drops `axes`, which are increasing."""
    if not axes:
        return x
    if kind in ("max", "min"):
        kind = "u" + kind if x.dtype in (torch.uint8, torch.bool) else kind
    dtype = torch.int64 if kind.startswith("arg") else x.dtype
    text = f"nd.reduce {kind} {x} {list(axes)}{x.builder.attributes()} : {x.type} -> "
    return x.derive(text, without(x.shape, axes), dtype)


def restore(reduced: Tensor, axes: Sequence[int], shape: Shape) -> Tensor:
    """Broadcasts the result of a reduction over `axes` to a shape of the original rank."""
    return reduced.expand(shape, [axis for axis in range(len(shape)) if axis not in axes])


def mean(x: Tensor, axes: Sequence[int]) -> Tensor:
    return reduce("sum", x, axes) / product(x.shape[axis] for axis in axes)


def scan(kind: str, x: Tensor, axis: int) -> Tensor:
    return x.derive(f"nd.scan {kind} {x} {axis} : ", x.shape)


def gather(source: Tensor, indices: Sequence[Tensor | int]) -> Tensor:
    """An index is a tensor of the result's shape, or the result axis that is passed through."""
    tensors = [index for index in indices if isinstance(index, Tensor)]
    text = f"nd.gather {source} [{names(indices)}] : {types([source, *tensors])} -> "
    return source.derive(text, tensors[0].shape)


def scatter(kind: str, base: Tensor, indices: Sequence[Tensor | int], source: Tensor) -> Tensor:
    """The inverse of `gather`: indices have the shape of `source`."""
    tensors = [index for index in indices if isinstance(index, Tensor)]
    operands = f"{base} [{names(indices)}], {source}"
    text = f"nd.scatter {kind} {operands} : {types([base, *tensors, source])}"
    return Tensor(base.builder, base.builder.define(text), base.shape, base.dtype)


def matmul(a: Tensor, b: Tensor, bias: Tensor | None, tf32: bool) -> Tensor:
    operands = f"{a}, {b} bias {bias}" if bias else f"{a}, {b}"
    signature = types([a, b, bias] if bias else [a, b])
    attributes = a.builder.attributes(*["tf32"] * tf32)
    text = f"nd.matmul {operands}{attributes} : {signature} -> "
    return a.derive(text, (*a.shape[:-1], b.shape[-1]))
