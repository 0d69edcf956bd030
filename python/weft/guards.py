"""Where tracing loses what a view addresses: guards on where inputs start in their storage, which
Dynamo lacks, and repairs or refusals of the graphs that no guard can save."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx
from torch._dynamo.guards import GuardBuilder, install_guard
from torch._dynamo.source import TensorProperty, TensorPropertySource
from torch._functorch._aot_autograd.descriptors import (
    PlainAOTInput,
    SyntheticBaseAOTInput,
    ViewBaseAOTInput,
)
from torch.utils._pytree import tree_leaves

from .memory import storage_of


def _storage(node: fx.Node) -> int | None:
    return storage_of(node.meta.get("example_value"))


def _name(node: fx.Node) -> str:
    """Of the function or method that it calls, without an overload."""
    is_call = node.op in ("call_function", "call_method")
    return getattr(node.target, "__name__", str(node.target)).partition(".")[0] if is_call else ""


def _counts_from_start_of_storage(node: fx.Node) -> bool:
    if not (name := _name(node)).startswith("as_strided"):
        return False
    return "storage_offset" in node.kwargs or len(node.args) > (4 if "scatter" in name else 3)


def _nodes_of(module: fx.GraphModule) -> list[fx.Node]:
    parts = [part for part in module.modules() if isinstance(part, fx.GraphModule)]
    return [node for part in parts for node in part.graph.nodes]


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
    for node in _nodes_of(aten):
        if node.target is torch.ops.aten.unfold_backward.default and node not in gradients:
            raise UntraceableError


def _as_view(x: torch.Tensor) -> torch.Tensor:
    span = 1 + sum((size - 1) * stride for size, stride in zip(x.shape, x.stride(), strict=True))
    return x.new_empty(span).as_strided(x.shape, x.stride()).copy_(x)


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
        is_new = _storage(node) not in known
        known.update(map(storage_of, tree_leaves(x)))
        if is_new and _name(node) and x._version and _has_gaps(x):
            with module.graph.inserting_after(node):
                view = module.graph.call_function(_as_view, (node,))
            view.meta.update(node.meta)
            node.replace_all_uses_with(view)
            view.args = (node,)
            module.recompile()


class OffsetGuards:
    """Collects the storages in which the trace of Dynamo's `module` addresses fixed places."""

    def __init__(self, module: fx.GraphModule) -> None:
        self._inputs = module.graph.find_nodes(op="placeholder")
        self._merged: set[int | None] = set()
        self._addressed = {
            _storage(operand)
            for node in filter(_counts_from_start_of_storage, _nodes_of(module))
            for operand in node.all_input_nodes
        }

    def would_lose_an_offset(self, inputs: Sequence[Any]) -> bool:
        """Once an input is written, AOTAutograd forgets where it starts in its storage."""
        return any(
            _storage(node) in self._addressed - {None}
            and node.meta["example_value"]._version
            and x.storage_offset()
            for node, x in zip(self._inputs, inputs, strict=True)
        )

    def note_merged_inputs(self, aten: fx.GraphModule) -> None:
        """AOTAutograd replaces inputs that overlap a mutated one by views of their common base."""
        for node in aten.graph.find_nodes(op="placeholder"):
            origin = node.meta.get("desc")
            is_base = isinstance(origin, SyntheticBaseAOTInput | ViewBaseAOTInput)
            if is_base and isinstance(origin.base_of, PlainAOTInput):
                self._merged.add(_storage(self._inputs[origin.base_of.idx]))

    def install(self) -> None:
        storages = (self._addressed | self._merged) - {None}
        for node in self._inputs if storages else ():
            if (source := getattr(node, "_dynamo_source", None)) and _storage(node) in storages:
                offset = TensorPropertySource(source, TensorProperty.STORAGE_OFFSET)
                install_guard(offset.make_guard(GuardBuilder.EQUALS_MATCH))

    def checked(self, call: Callable[..., Any]) -> Callable[..., Any]:
        """Merged inputs are all read from one storage, so they must still have one."""
        groups = [
            [i for i, node in enumerate(self._inputs) if _storage(node) == storage]
            for storage in self._merged - {None}
        ]

        def check_and_call(*inputs: Any) -> Any:
            if any(len({storage_of(inputs[i]) for i in group}) > 1 for group in groups):
                raise RuntimeError("inputs that overlapped when traced no longer share a storage")
            return call(*inputs)

        return check_and_call if groups else call
