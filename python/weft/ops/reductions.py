"""Reductions and scans."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch

from .. import nd
from ..rules import Result, axes_of, axis_of, require, rule
from ..sizes import product
from ..tensor import Tensor, full, where
from .pointwise import power


def _over_dims(
    reduction: Any, out: Result, x: Tensor, dim: Any = None, keepdim: bool = False, **_: Any
) -> Tensor:
    """Applies reduction(x, axes), which drops the axes, in the dtype to compute in."""
    return reduction(x.to(out.dtype).widen(), axes_of(dim, x.rank)).reshape(out.shape)


def _accumulate(kind: str, x: Tensor, axes: Sequence[int]) -> Tensor:
    return nd.reduce({"sum": "or", "prod": "and"}[kind] if x.dtype == torch.bool else kind, x, axes)


def _logsumexp(x: Tensor, axes: Sequence[int]) -> Tensor:
    peak = nd.reduce("max", x, axes)
    peak = where(abs(peak).eq(math.inf), 0, peak)
    return (
        nd.reduce("sum", (x - nd.restore(peak, axes, x.shape)).math("exp"), axes).math("log") + peak
    )


_REDUCTIONS = {
    "sum sum.dim_IntList": functools.partial(_accumulate, "sum"),
    "prod prod.dim_int": functools.partial(_accumulate, "prod"),
    "mean mean.dim": nd.mean,
    "amax max": functools.partial(nd.reduce, "max"),
    "amin min": functools.partial(nd.reduce, "min"),
    "logsumexp": _logsumexp,
}
for _overloads, _reduction in _REDUCTIONS.items():
    rule(_overloads)(functools.partial(_over_dims, _reduction))


def _quantify(kind: str, out: Result, x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    axes = [] if dim == [] else axes_of(dim, x.rank)
    return nd.reduce(kind, x.to(torch.bool), axes).reshape(out.shape)


rule("any any.dim any.dims")(functools.partial(_quantify, "or"))
rule("all all.dim all.dims")(functools.partial(_quantify, "and"))


def _position(kind: str, out: Result, x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
    x = x.reshape((product(x.shape),)) if dim is None or not x.shape else x
    x = x.to(torch.int16) if x.dtype in (torch.uint8, torch.bool) else x  # The IR compares signed.
    return nd.reduce(f"arg{kind}", x, [axis_of(dim or 0, x.rank)]).reshape(out.shape)


def _extreme(kind: str, outs: Sequence[Result], x: Tensor, dim: int, keepdim: bool = False) -> Any:
    value = nd.reduce(kind, x, axes_of(dim, x.rank)).reshape(outs[0].shape)
    return value, _position(kind, outs[1], x, dim)


for _kind in ("max", "min"):
    rule(f"arg{_kind}")(functools.partial(_position, _kind))
    rule(f"{_kind}.dim")(functools.partial(_extreme, _kind))


def center(x: Tensor, axes: Sequence[int]) -> tuple[Tensor, Tensor]:
    """The mean, and `x` less it."""
    mean = nd.mean(x, axes)
    return mean, x - nd.restore(mean, axes, x.shape)


def _moments(
    out: Result, x: Tensor, dim: Any = None, correction: Any = None, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    axes = axes_of(dim, x.rank)
    mean, deviation = center(x.widen(), axes)
    count = full(out.builder, product(x.shape[axis] for axis in axes), (), mean.dtype)
    freedom = (count - (1 if correction is None else correction)).maximum(0)
    variance = nd.reduce("sum", deviation * deviation, axes) / freedom
    return variance.reshape(out.shape), mean.reshape(out.shape)


rule("var.correction")(lambda *args, **kwargs: _moments(*args, **kwargs)[0])
rule("std.correction")(lambda *args, **kwargs: _moments(*args, **kwargs)[0].math("sqrt"))
rule("var_mean.correction")(lambda outs, *args, **kwargs: _moments(outs[0], *args, **kwargs))


@rule("linalg_vector_norm")
def _norm(out: Result, x: Tensor, order: Any = 2, dim: Any = None, *_: Any, **__: Any) -> Tensor:
    require(isinstance(order, int | float) and 0 not in x.shape)
    magnitude, axes = abs(x.to(out.dtype).widen()), axes_of(dim, x.rank)
    if math.isinf(order):
        norm = nd.reduce("max" if order > 0 else "min", magnitude, axes)
    elif order == 0:
        norm = nd.reduce("sum", magnitude.ne(0).to(magnitude.dtype), axes)
    else:
        norm = power(nd.reduce("sum", power(magnitude, order), axes), 1 / order)
    return norm.reshape(out.shape)


@rule("_foreach_norm.Scalar")
def _norms(outs: Sequence[Result], xs: Sequence[Tensor], order: Any = 2, dtype: Any = None) -> Any:
    return [_norm(out, x, order) for out, x in zip(outs, xs, strict=True)]


def _cumulative(kind: str, out: Result, x: Tensor, dim: int, dtype: Any = None) -> Tensor:
    require(out.dtype != torch.bool)
    return nd.scan(kind, x.to(out.dtype).widen(), axis_of(dim, x.rank)) if x.shape else x


rule("cumsum")(functools.partial(_cumulative, "sum"))
rule("cumprod")(functools.partial(_cumulative, "prod"))
