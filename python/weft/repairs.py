"""Writes that AOTAutograd traces wrongly: each is repaired beforehand, or its trace is refused."""

from __future__ import annotations

from typing import Any

import torch
from torch import fx
from torch.utils._pytree import tree_leaves

from .memory import reach, storage_of
from .nodes import nested_nodes


class UntraceableError(Exception):
    """The trace does not mean what the program does."""


def check_writes_through_unfold(aten: fx.GraphModule) -> None:
    """AOTAutograd spells one as the gradient of `unfold`, which clears what no window covers.

    A true gradient is told apart by depending on a tangent.
    """
    gradients: set[fx.Node] = set()
    for node in aten.graph.nodes:
        is_tangent = node.op == "placeholder" and node.name.startswith("tangents")
        if is_tangent or not gradients.isdisjoint(node.all_input_nodes):
            gradients.add(node)
    for node in nested_nodes(aten):
        if node.target is torch.ops.aten.unfold_backward.default and node not in gradients:
            raise UntraceableError


def _as_view(x: torch.Tensor) -> torch.Tensor:
    return x.new_empty(reach(x) + 1).as_strided(x.shape, x.stride()).copy_(x)


def _has_gaps(x: torch.Tensor) -> bool:
    """And no two elements in one place."""
    span, has_gaps = 1, False
    for stride, size in sorted(zip(map(_hint, x.stride()), map(_hint, x.shape), strict=True)):
        if size == 0 or (size > 1 and stride < span):
            return False
        if size > 1:
            span, has_gaps = span + (size - 1) * stride, has_gaps or stride > span
    return has_gaps


def _hint(size: Any) -> int:
    """0 if data decides it."""
    return size if type(size) is int else size.node.hint or 0


def keep_gaps(module: fx.GraphModule) -> None:
    """A traced write closes the gaps of a tensor that is no view, so such tensors become views."""
    known: set[int | None] = {None}
    for node in [*module.graph.nodes]:
        x: Any = node.meta.get("example_value")
        is_new = storage_of(x) not in known and node.op in ("call_function", "call_method")
        known.update(map(storage_of, tree_leaves(x)))
        if is_new and x._version and _has_gaps(x):
            with module.graph.inserting_after(node):
                view = module.graph.call_function(_as_view, (node,))
            view.meta.update(node.meta)
            node.replace_all_uses_with(view)
            view.args = (node,)
            module.recompile()
