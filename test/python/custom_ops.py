"""The custom ops that the tests share."""

import torch
from torch import Tensor
from torch.library import custom_op


@custom_op("test::bump", mutates_args=["x"])
def bump(x: Tensor) -> Tensor:
    return x.add_(1).clone()


@custom_op("test::scale_", mutates_args=["x"])
def scale_(x: Tensor, factor: float) -> None:
    x.mul_(factor)


@custom_op("test::double_then_add_", mutates_args=["x"])
def double_then_add_(x: Tensor, y: Tensor) -> None:
    """Its result tells whether `y` is an alias of `x`."""
    x.mul_(2)
    x.add_(y.sum())


@custom_op("test::count_up_", mutates_args=["xs"])
def count_up_(xs: list[Tensor]) -> None:
    for position, x in enumerate(xs, 1):
        x.mul_(2).add_(position)


@custom_op("test::weigh_by_strides", mutates_args=[])
def weigh_by_strides(x: Tensor) -> Tensor:
    strides = [stride for size, stride in zip(x.shape, x.stride(), strict=True) if size > 1]
    return torch.empty_like(x).copy_(x * sum(i * s for i, s in enumerate(strides, 1)))


@custom_op("test::require_positive", mutates_args=[])
def require_positive(x: Tensor) -> Tensor:
    if (x <= 0).any():
        raise KeyError("not positive")
    return x.clone()


for op in (bump, weigh_by_strides, require_positive):
    op.register_fake(torch.empty_like)
