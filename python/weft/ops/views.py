"""Views, their inverses, and other ops that only move elements.

A view that has no rule here, such as diagonal or unfold, is read from memory by its strides.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import sympy
import torch
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols, guard_or_false
from torch.utils._sympy.functions import Max, Min

from .. import memory, nd
from ..builder import Size
from ..memory import Traced
from ..rules import Result, Rule, axis_of, from_end, require, rule
from ..sizes import bind, is_bound, plain, plain_shape, scalar
from ..tensor import Tensor
from .creation import filled


def _view_rule(overloads: str) -> Callable[[Rule], Rule]:
    """Also registers the twins that copy, such as slice_copy.Tensor."""
    twins = re.sub(r"(?<!\S)\w+", r"\g<0>_copy", overloads)
    return rule(f"{overloads} {twins}")


rule("_unsafe_view")(lambda out, x, size: x.reshape(out.shape))
_view_rule("view squeeze squeeze.dim squeeze.dims unsqueeze")(
    lambda out, x, *_: x.reshape(out.shape)
)
_view_rule("expand")(lambda out, x, *_, **__: x)
_view_rule("permute")(lambda out, x, dims: nd.permute(x, [axis_of(dim, x.rank) for dim in dims]))


@_view_rule("transpose.int t")
def _transpose(out: Result, x: Tensor, dim0: int = 0, dim1: int = -1) -> Tensor:
    a, b = axis_of(dim0, x.rank), axis_of(dim1, x.rank)
    return x if a == b else nd.permute(x, [{a: b, b: a}.get(i, i) for i in range(x.rank)])


@rule("view.dtype")
def _view_as_dtype(out: Result, x: Traced, dtype: torch.dtype) -> Tensor:
    if x.dtype.itemsize != dtype.itemsize or torch.bool in (x.dtype, dtype):
        return memory.read_view(x, out.fake)
    return x.derive(f"arith.bitcast {x} : {x.type} to ", x.shape, dtype)


def _slice_start(start: Size | None, size: Size) -> Size:
    first = from_end(start or 0, size)
    if isinstance(first, int) and isinstance(size, int):
        return min(max(first, 0), size)
    if free_unbacked_symbols(sympy.sympify(first + size) * sympy.sympify(size)):
        return plain(Min(Max(first, 0), size))
    return _positive_part(first)  # Past the end, the slice would be empty, and guarded so.


def _define_offset(out: Result, x: Traced, axis: int, first: Size) -> None:
    """If data decide where a view starts, PyTorch makes up a symbol for its storage offset."""
    offset, actual = plain(out.fake.storage_offset()), x.offset + first * x.strides[axis]
    if isinstance(offset, sympy.Symbol) and free_unbacked_symbols(offset):
        require(is_bound(x.builder, actual))
        if not is_bound(x.builder, offset):
            bind(x.builder, offset, scalar(x.builder, actual))


@_view_rule("slice.Tensor")
def _slice(
    out: Result, x: Traced, dim: int = 0, start: Any = None, end: Any = None, step: Size = 1
) -> Tensor:
    axis = axis_of(dim, x.rank)
    if out.shape == x.shape:
        return x
    first = _slice_start(start, x.shape[axis]) if out.shape[axis] != 0 else 0
    _define_offset(out, x, axis, first)
    return nd.narrow(x, axis, first, out.shape[axis], step)


@rule("slice_scatter")
def _slice_scatter(
    out: Result,
    x: Tensor,
    part: Tensor,
    dim: int = 0,
    start: Any = None,
    end: Any = None,
    step: Size = 1,
) -> Tensor:
    axis = axis_of(dim, x.rank)
    if part.shape == x.shape or 0 in part.shape:
        return part if part.shape == x.shape else x
    return nd.update(x, part.to(x.dtype), axis, _slice_start(start, x.shape[axis]), step)


@_view_rule("select.int")
def _select(out: Result, x: Traced, dim: int, index: Size) -> Tensor:
    axis = axis_of(dim, x.rank)
    position = from_end(index, x.shape[axis])
    _define_offset(out, x, axis, position)
    return nd.select(x, axis, position)


@rule("select_scatter")
def _select_scatter(out: Result, x: Tensor, part: Tensor, dim: int, index: Size) -> Tensor:
    axis = axis_of(dim, x.rank)
    part = part.to(x.dtype).reshape(nd.replaced(x.shape, axis, 1))
    return nd.update(x, part, axis, from_end(index, x.shape[axis]))


rule("slice_backward")(lambda out, g, sizes, *where: _slice_scatter(out, filled(0, out), g, *where))
rule("select_backward")(lambda out, g, _, *where: _select_scatter(out, filled(0, out), g, *where))


def _last_offset(x: torch.Tensor) -> Any:
    return x.storage_offset() + memory.reach(x)


@rule("as_strided")
def _as_strided(out: Result, x: Traced, *_: Any, **__: Any) -> Tensor:
    """An input's storage may reach beyond the input, but only PyTorch can address that part."""
    whole = memory.owner(x).fake
    require(not guard_or_false(out.fake.storage_offset() < whole.storage_offset()))
    require(not guard_or_false(_last_offset(out.fake) > _last_offset(whole)))
    return memory.read_view(x, out.fake)


def _scatter_into_view(x: Traced, part: Tensor, offset: Size, strides: Sequence[Size]) -> Tensor:
    copy = memory.materialize(x, x.strides)
    view = memory.view(x.builder, copy, offset, part.shape, plain_shape(strides), x.dtype)
    memory.write(part.to(x.dtype), view)
    return memory.read(x.builder, copy, x.fake)


@rule("as_strided_scatter")
def _as_strided_scatter(
    out: Result, x: Traced, part: Tensor, size: Any, strides: Any, offset: Size | None = None
) -> Tensor:
    require(x.base is None)  # Otherwise the offset may lie outside x.
    return _scatter_into_view(x, part, 0 if offset is None else offset - x.offset, strides)


@rule("diagonal_scatter")
def _diagonal_scatter(
    out: Result, x: Traced, part: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Tensor:
    require(0 not in x.strides and 0 not in part.shape)
    rows, columns = axis_of(dim1, x.rank), axis_of(dim2, x.rank)
    strides = (*nd.without(x.strides, [rows, columns]), x.strides[rows] + x.strides[columns])
    return _scatter_into_view(
        x, part, abs(offset) * x.strides[columns if offset > 0 else rows], strides
    )


@_view_rule("split.Tensor split_with_sizes")
def _split(outs: Sequence[Result], x: Tensor, sizes: Any, dim: int = 0) -> list[Tensor]:
    axis, parts = axis_of(dim, x.rank), []
    start: Size = 0
    for out in outs:
        parts.append(nd.narrow(x, axis, start, out.shape[axis]))
        start += out.shape[axis]
    return parts


@_view_rule("unbind.int")
def _unbind(outs: Sequence[Result], x: Tensor, dim: int = 0) -> list[Tensor]:
    return [nd.select(x, axis_of(dim, x.rank), i) for i in range(len(outs))]


@rule("cat")
def _cat(out: Result, tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    axis = axis_of(dim, len(out.shape))
    parts = [
        x.to(out.dtype).reshape(nd.replaced(out.shape, axis, x.shape[axis]))
        for x in tensors
        if 0 not in x.shape
    ]
    return nd.concat(parts, axis) if parts else filled(0, out)


@rule("stack")
def _stack(out: Result, tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    shape = nd.replaced(out.shape, axis_of(dim, len(out.shape)), 1)
    return _cat(out, [x.reshape(shape) for x in tensors], dim)


@rule("constant_pad_nd")
def _pad(out: Result, x: Tensor, amounts: Sequence[Size], value: Any = 0) -> Tensor:
    """The amounts come in pairs from the last axis backwards, and negative ones crop."""
    require(isinstance(value, int | float))
    low, high = ([0] * (x.rank - len(amounts) // 2) + [*amounts[i::2]][::-1] for i in (0, 1))
    cropped_low, cropped_high = ([_positive_part(-n) for n in side] for side in (low, high))
    shape = plain_shape(
        n - a - b for n, a, b in zip(x.shape, cropped_low, cropped_high, strict=True)
    )
    require(not any(isinstance(size, int) and size < 0 for size in shape))
    if shape != x.shape:
        x = nd.window(x, cropped_low, shape, [1] * x.rank)
    return nd.pad(x, value, [*map(_positive_part, low)], [*map(_positive_part, high)])


def _positive_part(n: Size) -> Size:
    return max(n, 0) if isinstance(n, int) else plain(Max(n, 0))


@rule("flip")
def _flip(out: Result, x: Tensor, dims: Sequence[int]) -> Tensor:
    if not x.shape or 0 in x.shape:
        return x
    axes = [axis_of(dim, x.rank) for dim in dims]
    starts = [size - 1 if axis in axes else 0 for axis, size in enumerate(x.shape)]
    return nd.window(x, starts, x.shape, [-1 if axis in axes else 1 for axis in range(x.rank)])


@rule("roll")
def _roll(out: Result, x: Tensor, shifts: Sequence[Size], dims: Sequence[int] = ()) -> Tensor:
    require(dims and x.shape and 0 not in x.shape)
    for shift, dim in zip(shifts, dims, strict=True):
        axis = axis_of(dim, x.rank)
        size = x.shape[axis]
        tail = plain(shift % size)
        x = nd.concat(
            [nd.narrow(x, axis, size - tail, tail), nd.narrow(x, axis, 0, size - tail)], axis
        )
    return x


@rule("repeat")
def _repeat(out: Result, x: Tensor, counts: Sequence[Size]) -> Tensor:
    x = x.reshape((1,) * (len(counts) - x.rank) + x.shape)
    tiled = tuple(size for pair in zip(counts, x.shape, strict=True) for size in pair)
    return x.expand(tiled, range(1, len(tiled), 2)).reshape(out.shape)
