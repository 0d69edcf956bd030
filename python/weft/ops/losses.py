"""Loss functions, with their gradients."""

from __future__ import annotations

from typing import Any

from .. import nd
from ..rules import Result, rule
from ..sizes import product
from ..tensor import Tensor, compute_dtype, where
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
