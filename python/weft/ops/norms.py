"""Softmax and the normalizations, with their gradients."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch

from .. import nd
from ..builder import Shape, Size
from ..rules import Result, axes_of, require, rule
from ..sizes import floor_divide, product
from ..tensor import Tensor, where
from .reductions import center

Axes = Sequence[int]
Results = Sequence[Any]  # Each a Result, or None for a gradient that is not wanted.


def _spread(kind: str, x: Tensor, axes: Axes) -> Tensor:
    """A reduction, broadcast back to the shape of `x`."""
    reduced = nd.mean(x, axes) if kind == "mean" else nd.reduce(kind, x, axes)
    return nd.restore(reduced, axes, x.shape)


def softmax(x: Tensor, axes: Axes) -> Tensor:
    weights = (x - _spread("max", x, axes)).math("exp")
    return weights / _spread("sum", weights, axes)


def safe_softmax(x: Tensor, axes: Axes) -> Tensor:
    """A row that is masked in full gives zeros."""
    return where(_spread("max", x, axes).eq(-math.inf), 0, softmax(x, axes))


rule("_softmax")(lambda out, x, dim, half_to_float: softmax(x.widen(), axes_of(dim, x.rank)))


@rule("_safe_softmax")
def _safe_softmax(out: Result, x: Tensor, dim: int, dtype: Any = None) -> Tensor:
    return safe_softmax(x.to(out.dtype).widen(), axes_of(dim, x.rank))


@rule("_softmax_backward_data")
def _softmax_backward(out: Result, g: Tensor, y: Tensor, dim: int, dtype: Any) -> Tensor:
    g, y = g.widen(), y.widen()
    return y * (g - _spread("sum", g * y, axes_of(dim, g.rank)))


# What all normalizations share. Statistics lack the normalized axes; `other` are the axes that
# the weight and the bias lack.


def _stretch(x: Tensor, missing: Axes, like: Tensor) -> Tensor:
    """A statistic or a parameter, at the shape and dtype of `like`."""
    return nd.restore(
        x.to(like.dtype).reshape(nd.without(like.shape, missing)), missing, like.shape
    )


def _affine(x: Tensor, weight: Tensor | None, bias: Tensor | None, other: Axes) -> Tensor:
    x = x * _stretch(weight, other, x) if weight else x
    return x + _stretch(bias, other, x) if bias else x


def _standardize(x: Tensor, axes: Axes, eps: Any) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The standardized `x`, its mean, its variance and its reciprocal standard deviation."""
    require(0 not in x.shape)
    mean, deviation = center(x.widen(), axes)
    variance = nd.mean(deviation * deviation, axes)
    scale = (variance + eps).math("rsqrt")
    return deviation * _stretch(scale, axes, deviation), mean, variance, scale


def _restandardize(x: Tensor, mean: Tensor | None, scale: Tensor, axes: Axes) -> Tensor:
    x = x.widen()
    return (x - _stretch(mean, axes, x) if mean else x) * _stretch(scale, axes, x)


def _input_gradient(g: Tensor, unit: Tensor, scale: Tensor, axes: Axes, centered: bool) -> Tensor:
    """`g` is the gradient of `unit`, the standardized input."""
    gradient = g - unit * _spread("mean", g * unit, axes)
    return (gradient - _spread("mean", g, axes) if centered else gradient) * _stretch(
        scale, axes, g
    )


def _parameter_gradients(outs: Results, g: Tensor, unit: Tensor, other: Axes) -> list[Any]:
    terms = zip(outs, (g * unit, g), strict=False)
    return [out and nd.reduce("sum", term, other).reshape(out.shape) for out, term in terms]


def _split_axes(x: Tensor, normalized_shape: Shape) -> tuple[Axes, Axes]:
    first = x.rank - len(normalized_shape)
    return range(first), range(first, x.rank)


@rule("native_layer_norm")
def _layer_norm(outs: Results, x: Tensor, shape: Shape, weight: Any, bias: Any, eps: Any) -> Any:
    other, axes = _split_axes(x, shape)
    unit, mean, _, scale = _standardize(x, axes, eps)
    y = _affine(unit, weight, bias, other)
    return y, mean.reshape(outs[1].shape), scale.reshape(outs[2].shape)


@rule("native_layer_norm_backward")
def _layer_norm_backward(
    outs: Results,
    g: Tensor,
    x: Tensor,
    shape: Shape,
    mean: Any,
    scale: Tensor,
    weight: Any,
    *_: Any,
) -> Any:
    other, axes = _split_axes(x, shape)
    g, unit = g.widen(), _restandardize(x, mean, scale, axes)
    gradient = _input_gradient(_affine(g, weight, None, other), unit, scale, axes, bool(mean))
    return gradient, *_parameter_gradients(outs[1:], g, unit, other)


@rule("_fused_rms_norm")
def _rms_norm(outs: Results, x: Tensor, shape: Shape, weight: Any, eps: Any) -> Any:
    (other, axes), x = _split_axes(x, shape), x.widen()
    eps = torch.finfo(x.dtype).eps if eps is None else eps
    scale = (nd.mean(x * x, axes) + eps).math("rsqrt")
    y = _affine(x * _stretch(scale, axes, x), weight, None, other)
    return y, scale.reshape(outs[1].shape)


@rule("_fused_rms_norm_backward")
def _rms_norm_backward(outs: Results, g: Tensor, x: Tensor, shape: Shape, *rest: Any) -> Any:
    return _layer_norm_backward(outs, g, x, shape, None, *rest)


def _grouped(x: Tensor, groups: int, area: Size) -> Tensor:
    """[batch, group, channel in the group, position]."""
    return x.reshape((x.shape[0], groups, floor_divide(x.shape[1], groups), area))


@rule("native_group_norm")
def _group_norm(
    outs: Results,
    x: Tensor,
    weight: Any,
    bias: Any,
    n: Size,
    c: Size,
    area: Size,
    groups: int,
    eps: Any,
) -> Any:
    unit, mean, _, scale = _standardize(_grouped(x, groups, area), [2, 3], eps)
    return _affine(unit, weight, bias, [0, 3]).reshape(x.shape), mean, scale


@rule("native_group_norm_backward")
def _group_norm_backward(
    outs: Results, g: Tensor, x: Tensor, mean: Tensor, scale: Tensor, weight: Any, *rest: Any
) -> Any:
    _, _, area, groups, _ = rest
    g = _grouped(g.widen(), groups, area)
    unit = _restandardize(_grouped(x, groups, area), mean, scale, [2, 3])
    gradient = _input_gradient(_affine(g, weight, None, [0, 3]), unit, scale, [2, 3], True)
    return gradient.reshape(x.shape), *_parameter_gradients(outs[1:], g, unit, [0, 3])


def _all_but_channels(x: Tensor) -> Axes:
    return [0, *range(2, x.rank)]


def _running_statistics(x: Tensor, mean: Tensor, variance: Tensor, eps: Any) -> tuple[Any, Any]:
    dtype = x.widen().dtype
    return mean.to(dtype), (variance.to(dtype) + eps).math("rsqrt")


@rule("_native_batch_norm_legit_no_training")
def _batch_norm_inference(
    outs: Results,
    x: Tensor,
    weight: Any,
    bias: Any,
    mean: Tensor,
    variance: Tensor,
    _: Any,
    eps: Any,
) -> Any:
    axes, statistics = _all_but_channels(x), _running_statistics(x, mean, variance, eps)
    # The CPU saves empty statistics.
    saved = [
        nd.empty(out.builder, out.shape, out.dtype) if 0 in out.shape else statistic
        for out, statistic in zip(outs[1:], statistics, strict=True)
    ]
    return _affine(_restandardize(x, *statistics, axes), weight, bias, axes), *saved


@rule("_native_batch_norm_legit_functional")
def _batch_norm(outs: Results, x: Tensor, weight: Any, bias: Any, *rest: Any) -> Any:
    old_mean, old_variance, training, momentum, eps = rest
    require(training)
    axes = _all_but_channels(x)
    unit, mean, variance, scale = _standardize(x, axes, eps)
    count = product(x.shape[axis] for axis in axes)
    running = [
        new * momentum + old.to(new.dtype) * (1 - momentum)
        for new, old in ((mean, old_mean), (variance * count / (count - 1), old_variance))
    ]
    return _affine(unit, weight, bias, axes), mean, scale, *running


@rule("native_batch_norm_backward")
def _batch_norm_backward(outs: Results, g: Tensor, x: Tensor, weight: Any, *rest: Any) -> Any:
    running_mean, running_variance, mean, scale, training, eps, _ = rest
    if not training:
        mean, scale = _running_statistics(x, running_mean, running_variance, eps)
    axes, g = _all_but_channels(x), g.widen()
    unit = _restandardize(x, mean, scale, axes)
    gradient = (
        _input_gradient(g, unit, scale, axes, True) if training else g * _stretch(scale, axes, g)
    )
    return _affine(gradient, weight, None, axes), *_parameter_gradients(outs[1:], g, unit, axes)
