"""Attention that is too small to repay a call into PyTorch, which also splits a CUDA graph."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from torch import fx

from .. import nd
from ..calls import used_items
from ..memory import Traced
from ..rules import node_rule, require
from ..sizes import product
from ..tensor import Tensor, where
from .norms import safe_softmax

if TYPE_CHECKING:
    from ..translator import Translator

# The multiply-adds that plain kernels get through in about the time that a call costs the host.
_MOST_WORK = {"cuda": 1 << 21, "cpu": 1 << 14}


def _contract(a: Tensor, b: Tensor, axis: int) -> Tensor:
    return nd.reduce("sum", a * b, [axis])


def _attend(q: Tensor, k: Tensor, v: Tensor, mask: Any, causal: bool, scale: Any) -> Tensor:
    """The axes are batch, key head, query head in its group, query, key, and channel."""
    batch, heads, queries, width = q.shape
    groups, keys = k.shape[1:3]
    outer = (batch, groups, heads // groups, queries)
    k, v = (x.widen().reshape((batch, groups, 1, 1, keys, x.shape[3])) for x in (k, v))
    scores = _contract(q.widen().reshape((*outer, 1, width)), k, 5)
    scores = scores * (width**-0.5 if scale is None else scale)
    if mask:
        scores += mask.to(scores.dtype).expand((batch, heads, queries, keys)).reshape(scores.shape)
    if causal:
        query, key = (nd.iota(q.builder, scores.shape, axis) for axis in (3, 4))
        scores = where(key <= query, scores, -math.inf)
    # With a softmax for each channel, it and the product that follows are one kernel.
    scores = scores.reshape((*outer, 1, keys)).expand((*outer, v.shape[5], keys))
    result = _contract(safe_softmax(scores, [5]), nd.permute(v, [0, 1, 2, 3, 5, 4]), 5)
    return result.reshape((batch, heads, queries, v.shape[5]))


@node_rule(
    "_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu "
    "_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention"
)
def _attention(tr: Translator, node: fx.Node, q: Any, k: Any, v: Any, *args: Any, **kw: Any) -> Any:
    op: Any = node.target
    given = kw | {a.name: x for a, x in zip(op._schema.arguments[3:], args, strict=False)}
    mask, causal = given.get("attn_bias") or given.get("attn_mask"), given.get("is_causal", False)
    require(all(isinstance(x, Traced) for x in (q, k, v, mask or q)) and q.rank == 4)
    require(used_items(node) == {0} and not given.get("dropout_p"))  # No backward pass follows.
    work = product((*q.shape[:3], k.shape[2], q.shape[3] + v.shape[3]))
    require(isinstance(work, int) and 0 < work <= _MOST_WORK[tr.device.type])
    require(q.shape[0] == k.shape[0] and k.shape[:3] == v.shape[:3])
    require(q.shape[2] == k.shape[2] or not causal)  # Otherwise the kernels align it differently.
    result = _attend(q, k, v, mask, causal, given.get("scale"))
    return [Traced(result.to(q.dtype), node.meta["val"][0])]
