"""Gathers, scatters and embeddings. An index out of range is an error when the program runs."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch

from .. import nd
from ..builder import Shape
from ..rules import Result, axis_of, require, rule
from ..tensor import Operand, Tensor, broadcast_shape, full, where
from .pointwise import scaled

Indices = list[Tensor | int]


def _at_least_one_axis(x: Tensor) -> Tensor:
    return x.reshape(x.shape or (1,))


def _along(axis: int, index: Tensor) -> Indices:
    """`index` for one axis, and the position itself for the others."""
    return [index if i == axis else i for i in range(index.rank)]


def _scatter(kind: str, x: Tensor, indices: Indices, source: Tensor) -> Tensor:
    if x.dtype in (torch.bool, torch.uint8):
        require(kind in ("set", "mul") or (kind == "add" and x.dtype == torch.uint8))
    # On a GPU, duplicate indices meet in any order.
    require(not torch.are_deterministic_algorithms_enabled())
    return nd.scatter(kind, x, indices, source)


@rule("gather")
def _gather(out: Result, x: Tensor, dim: int, index: Tensor, sparse_grad: bool = False) -> Tensor:
    x, index = _at_least_one_axis(x), _at_least_one_axis(index)
    require(index.rank == x.rank and 0 not in index.shape)
    return nd.gather(x, _along(axis_of(dim, x.rank), index)).reshape(out.shape)


def _scatter_along(kind: str, out: Result, x: Tensor, dim: int, index: Tensor, source: Any) -> Any:
    if 0 in index.shape:
        return x
    x, index = _at_least_one_axis(x), _at_least_one_axis(index)
    if isinstance(source, Tensor) and source.shape not in (index.shape, ()):
        source = nd.window(source, [0] * index.rank, index.shape, [1] * index.rank)
    source = full(out.builder, source, index.shape, x.dtype)
    return _scatter(kind, x, _along(axis_of(dim, x.rank), index), source).reshape(out.shape)


rule("scatter.src scatter.value")(functools.partial(_scatter_along, "set"))
rule("scatter_add")(functools.partial(_scatter_along, "add"))

_SCATTER_KINDS = {"sum": "add", "prod": "mul", "amax": "max", "amin": "min"}


@rule("scatter_reduce.two")
def _scatter_reduce(
    out: Result,
    x: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduce: str,
    include_self: bool = True,
) -> Tensor:
    require(reduce in _SCATTER_KINDS and include_self)
    return _scatter_along(_SCATTER_KINDS[reduce], out, x, dim, index, source)


def _advanced(x: Tensor, given: Sequence[Tensor | None]) -> tuple[Indices, Shape]:
    """NumPy's indexing of `x` by tensors, where None keeps an axis, and the shape selected."""
    indexed = {axis: index for axis, index in enumerate(given) if index}
    kept = [axis for axis in range(x.rank) if axis not in indexed]
    block = broadcast_shape([index.shape for index in indexed.values()])
    # The indices' axes replace the indexed ones if those are adjacent, and else come first.
    first = min(indexed) if max(indexed) - min(indexed) < len(indexed) else 0
    sizes = [x.shape[axis] for axis in kept]
    shape, end = (*sizes[:first], *block, *sizes[first:]), first + len(block)
    entries: dict[int, Tensor | int] = {
        axis: i if i < first else i + len(block) for i, axis in enumerate(kept)
    }
    for axis, index in indexed.items():
        entries[axis] = index.expand(shape, range(end - index.rank, end))
    return [entries[axis] for axis in range(x.rank)], shape


def _wrapping(x: Tensor, given: Sequence[Tensor | None]) -> list[Tensor | None]:
    """Counts negative indices from the end. Masks select a number of elements that data decide."""
    require(any(given) and all(i.dtype in (torch.int32, torch.int64) for i in given if i))
    wide = [index and index.to(torch.int64) for index in given]
    return [i and where(i < 0, i + size, i) for i, size in zip(wide, x.shape, strict=False)]


@rule("index.Tensor _unsafe_index.Tensor")
def _index(out: Result, x: Tensor, given: Sequence[Tensor | None]) -> Tensor:
    return nd.gather(x, _advanced(x, _wrapping(x, given))[0])


def _put(kind: str, x: Tensor, given: Sequence[Tensor | None], values: Tensor) -> Tensor:
    indices, shape = _advanced(x, given)
    values = values.reshape(values.shape[max(values.rank - len(shape), 0) :])
    return _scatter(kind, x, indices, values.to(x.dtype).expand(shape))


@rule("index_put _unsafe_index_put")
def _index_put(
    out: Result, x: Tensor, given: Sequence[Tensor | None], values: Tensor, accumulate: bool = False
) -> Tensor:
    mask = given[0]
    if len(given) == 1 and mask and mask.dtype == torch.bool and not (values.shape or accumulate):
        return where(mask.expand(x.shape, range(mask.rank)), values.to(x.dtype), x)
    return _put("add" if accumulate else "set", x, _wrapping(x, given), values)


def _one_axis(x: Tensor, dim: int, index: Tensor) -> list[Tensor | None]:
    require(x.shape)
    return [*[None] * axis_of(dim, x.rank), _at_least_one_axis(index)]


@rule("index_select")
def _index_select(out: Result, x: Tensor, dim: int, index: Tensor) -> Tensor:
    return nd.gather(x, _advanced(x, _one_axis(x, dim, index))[0])


@rule("index_copy")
def _index_copy(out: Result, x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    return _put("set", x, _one_axis(x, dim, index), source)


@rule("index_add")
def _index_add(
    out: Result, x: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Operand = 1
) -> Tensor:
    return _put("add", x, _one_axis(x, dim, index), scaled(source, alpha))


@rule("index_fill.int_Scalar index_fill.int_Tensor")
def _index_fill(out: Result, x: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    given = _wrapping(x, _one_axis(x, dim, index))
    return _put("set", x, given, full(out.builder, value, (), x.dtype))


@rule("embedding")
def _embedding(out: Result, table: Tensor, index: Tensor, *_: Any) -> Tensor:
    return nd.gather(table, _advanced(table, [index])[0])


@rule("embedding_dense_backward")
def _embedding_backward(
    out: Result, g: Tensor, index: Tensor, rows: Any, padding: Any, scale_by_frequency: bool
) -> Tensor:
    require(not scale_by_frequency)
    g = g.widen()
    if padding != -1:
        g = where(index.ne(padding).expand(g.shape, range(index.rank)), g, 0)
    return _put("add", full(out.builder, 0, out.shape, g.dtype), [index], g)
