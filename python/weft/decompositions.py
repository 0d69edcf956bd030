"""The few ops that are taken apart while tracing, which is slow, rather than by a rule.

The partitioner can only save or recompute whole nodes. With these in pieces, cross-entropy keeps
two numbers for each row of its logits instead of a second tensor as large as they are.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from torch._decomp import get_decompositions

from .ops.losses import MEAN

aten = torch.ops.aten


def _nll_loss_backward(
    g: Tensor,
    x: Tensor,
    target: Tensor,
    weight: Tensor | None,
    reduction: int,
    ignored: int,
    total_weight: Tensor,
) -> Tensor:
    """Unlike PyTorch's own, it has no scatter, so it fuses with its consumer."""
    axis, counts = min(x.dim() - 1, 1), target != ignored
    slopes = -(g / total_weight if reduction == MEAN else g)
    if weight is not None:
        slopes = slopes * aten.index(weight, [torch.where(counts, target, 0).long()])
    slopes = torch.where(counts, slopes, 0)
    if x.dim() > 1:
        target, slopes = target.unsqueeze(1), slopes.unsqueeze(1)
    classes = torch.arange(x.shape[axis], device=x.device).view(-1, *[1] * (x.dim() - 2))
    return torch.where(classes == target, slopes, 0)


DECOMPOSITIONS: dict[Any, Any] = {
    **get_decompositions([aten._log_softmax.default, aten._log_softmax_backward_data.default]),
    **get_decompositions([aten.nll_loss_forward.default, aten.nll_loss2d_forward.default]),
    aten.nll_loss_backward.default: _nll_loss_backward,
    aten.nll_loss2d_backward.default: _nll_loss_backward,
}
