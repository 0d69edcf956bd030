"""Loss functions, with their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from .. import nd
from ..rules import Result, require, rule
from ..sizes import product
from ..tensor import Tensor, align, compute_dtype, full, where
from .pointwise import sign

NONE, MEAN, SUM = range(3)  # ATen's reductions.


def _total(x: Tensor) -> Tensor:
    return nd.reduce("sum", x, range(x.rank))


def _reduce(losses: Tensor, reduction: int) -> Tensor:
    if reduction == NONE:
        return losses
    return _total(losses) / product(losses.shape) if reduction == MEAN else _total(losses)


def _unreduce(g: Tensor, slopes: Tensor, reduction: int) -> Tensor:
    g = g.to(slopes.dtype)
    return slopes * (g / product(slopes.shape) if reduction == MEAN else g)


def _error(out: Result, x: Tensor, target: Tensor) -> Tensor:
    return x.to(compute_dtype(out.dtype)) - target.to(compute_dtype(out.dtype))


@rule("mse_loss")
def _mse_loss(out: Result, x: Tensor, target: Tensor, reduction: int = MEAN) -> Tensor:
    error = _error(out, x, target)
    return _reduce(error * error, reduction)


@rule("mse_loss_backward")
def _mse_loss_backward(out: Result, g: Tensor, x: Tensor, target: Tensor, reduction: int) -> Tensor:
    return _unreduce(g, 2 * _error(out, x, target), reduction)


@rule("smooth_l1_loss")
def _smooth_l1_loss(
    out: Result, x: Tensor, target: Tensor, reduction: int = MEAN, beta: float = 1.0
) -> Tensor:
    size = abs(_error(out, x, target))
    return _reduce(where(size < beta, 0.5 * size * size / beta, size - 0.5 * beta), reduction)


@rule("smooth_l1_loss_backward")
def _smooth_l1_loss_backward(
    out: Result, g: Tensor, x: Tensor, target: Tensor, reduction: int, beta: float
) -> Tensor:
    error = _error(out, x, target)
    return _unreduce(g, where(abs(error) < beta, error / beta, sign(error)), reduction)


@rule("binary_cross_entropy_with_logits")
def _binary_cross_entropy_with_logits(
    out: Result,
    x: Tensor,
    target: Tensor,
    weight: Any = None,
    positive: Any = None,
    reduction: int = MEAN,
) -> Tensor:
    dtype = compute_dtype(out.dtype)
    x, target = x.to(dtype), target.to(dtype)
    log_sigmoid = x.minimum(0) - (-abs(x)).math("exp").math("log1p")
    if positive:
        log_sigmoid = log_sigmoid * ((positive.to(dtype) - 1) * target + 1)
    losses = (1 - target) * x - log_sigmoid
    return _reduce(losses * weight.to(dtype) if weight else losses, reduction)


def _targets(x: Tensor, target: Tensor, weight: Any, ignored: Any) -> tuple[Tensor, Tensor, Tensor]:
    """For each sample: whether it counts, a class that is safe to look up, and its weight."""
    require(0 not in x.shape)
    target = target.to(torch.int64).reshape(nd.without(x.shape, [_class_axis(x)]))
    counts, dtype = target.ne(ignored), compute_dtype(x.dtype)
    safe = where(counts, target, 0)
    weights = nd.gather(weight, [safe]).to(dtype) if weight else full(x.builder, 1, (), dtype)
    return counts, safe, where(counts, weights, 0)


def _class_axis(x: Tensor) -> int:
    return min(x.rank - 1, 1)


@rule("nll_loss_forward nll_loss2d_forward")
def _nll_loss(
    outs: Sequence[Result], x: Tensor, target: Tensor, weight: Any, reduction: int, ignored: Any
) -> tuple[Tensor, Tensor]:
    counts, safe, weights = _targets(x, target, weight, ignored)
    indices: list[Tensor | int] = list(range(safe.rank))
    indices.insert(_class_axis(x), safe)
    losses = where(counts, -nd.gather(x, indices).widen() * weights, 0)
    total_weight = _total(weights)
    if reduction == NONE:
        return losses, full(x.builder, 0, (), x.dtype) if safe.shape else total_weight
    return _total(losses) / total_weight if reduction == MEAN else _total(losses), total_weight


@rule("nll_loss_backward nll_loss2d_backward")
def _nll_loss_backward(out: Result, g: Tensor, x: Tensor, target: Tensor, *rest: Any) -> Tensor:
    weight, reduction, ignored, total_weight = rest
    counts, safe, weights = _targets(x, target, weight, ignored)
    g = g.widen() / total_weight.widen() if reduction == MEAN else g.widen()
    slopes, safe = align([where(counts, -g * weights, 0), safe])
    axis = _class_axis(x)
    is_target = nd.iota(x.builder, x.shape, axis).eq(nd.restore(safe, [axis], x.shape))
    return where(is_target, nd.restore(slopes, [axis], x.shape), 0)
