"""Ops that make, copy and convert tensors. Their dtype and layout are in the traced result."""

from __future__ import annotations

import functools
from typing import Any

import torch

from .. import nd
from ..rules import Result, require, rule
from ..tensor import Operand, Tensor, full, where


def filled(value: Operand, out: Result, *_: Any, **__: Any) -> Tensor:
    return full(out.builder, value, out.shape, out.dtype)


rule("zeros zeros_like new_zeros zero _efficientzerotensor")(functools.partial(filled, 0))
rule("ones ones_like new_ones")(functools.partial(filled, 1))
rule("scalar_tensor")(lambda out, value, **_: filled(value, out))
rule("full full_like fill.Scalar fill.Tensor")(lambda out, like, value, **_: filled(value, out))
rule("new_full")(lambda out, like, size, value, **_: filled(value, out))
rule("copy")(lambda out, to, source, non_blocking=False: source)


@rule("empty.memory_format empty_like empty_strided empty_permuted new_empty new_empty_strided")
def _empty(out: Result, *_: Any, **__: Any) -> Tensor:
    return nd.empty(out.builder, out.shape, out.dtype)


@rule("clone _to_copy lift_fresh lift_fresh_copy alias detach prims::convert_element_type")
@rule("alias_copy detach_copy")
def _same_values(out: Result, x: Tensor, *_: Any, **__: Any) -> Tensor:
    return x


@rule("arange.start arange.start_step")
def _arange(out: Result, start: Any, end: Any, step: Any = 1, **_: Any) -> Tensor:
    positions = nd.iota(out.builder, out.shape, 0)
    if out.dtype.is_floating_point:
        positions = positions.to(torch.float64)
    else:
        require(not any(isinstance(bound, float) for bound in (start, step)))
    return positions if (start, step) == (0, 1) else positions * step + start


rule("arange")(lambda out, end, **_: nd.iota(out.builder, out.shape, 0))


def _above_diagonal(out: Result) -> Tensor:
    rank = len(out.shape)
    return nd.iota(out.builder, out.shape, rank - 1) - nd.iota(out.builder, out.shape, rank - 2)


rule("eye eye.m")(lambda out, *_, **__: _above_diagonal(out).eq(0))
rule("tril")(lambda out, x, diagonal=0: where(_above_diagonal(out) <= diagonal, x, 0))
rule("triu")(lambda out, x, diagonal=0: where(_above_diagonal(out) >= diagonal, x, 0))
