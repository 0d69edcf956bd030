"""Guards on where inputs start in their storage. Dynamo has none, though a trace may need them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from torch import fx
from torch._dynamo.guards import GuardBuilder, install_guard
from torch._dynamo.source import TensorProperty, TensorPropertySource
from torch._functorch._aot_autograd.descriptors import (
    PlainAOTInput,
    SyntheticBaseAOTInput,
    ViewBaseAOTInput,
)

from .memory import storage_of
from .nodes import nested_nodes


def _storage(node: fx.Node) -> int | None:
    return storage_of(node.meta.get("example_value"))


def _counts_from_start_of_storage(node: fx.Node) -> bool:
    name = getattr(node.target, "__name__", str(node.target))
    if node.op not in ("call_function", "call_method") or not name.startswith("as_strided"):
        return False
    return "storage_offset" in node.kwargs or len(node.args) > (4 if "scatter" in name else 3)


class OffsetGuards:
    """Collects the storages in which the trace of Dynamo's `module` addresses fixed places."""

    def __init__(self, module: fx.GraphModule) -> None:
        self._inputs = module.graph.find_nodes(op="placeholder")
        self._merged: set[int | None] = set()
        self._addressed = {
            _storage(operand)
            for node in filter(_counts_from_start_of_storage, nested_nodes(module))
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
