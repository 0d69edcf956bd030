"""Writes to inputs, and the higher-order ops that wrap a mutating call."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import fx
from torch._higher_order_ops import triton_kernel_wrap
from torch._higher_order_ops.auto_functionalize import get_mutable_args
from torch.utils import _pytree as pytree

from . import memory, nd, sizes
from .builder import Shape, Size, names, types
from .calls import Invocation, Written, used_items
from .memory import Traced, owner
from .rules import node_rule, require
from .tensor import Tensor

if TYPE_CHECKING:
    from .translator import Translator


@node_rule("copy_")
def _copy(tr: Translator, node: fx.Node, to: Any, source: Any, non_blocking: bool = False) -> Any:
    require(isinstance(to, Traced) and isinstance(source, Traced))
    value = source.to(to.dtype).expand(to.shape)
    memory.write(value, memory.memref_of(to))
    return Traced(value, to.fake, to)


class _Bases:
    """The tensors that a call sees as clones.

    As in eager, operands that share a storage see each other's writes. PyTorch misses some that do,
    so for those the base is the tensor that they all view.
    """

    def __init__(self, tr: Translator, written: Sequence[Any], others: Any) -> None:
        require(all(isinstance(x, Traced) for x in written))
        operands = {*written, *(x for x in pytree.tree_leaves(others) if isinstance(x, Traced))}
        sharers = collections.Counter(map(owner, operands))
        self.tr = tr
        self.written: Sequence[Traced] = written
        self.tensors = [*dict.fromkeys(owner(x) if sharers[owner(x)] > 1 else x for x in written)]
        self._numbers = {owner(x): number for number, x in enumerate(self.tensors)}
        self._updated: list[Traced] = []

    def view(self, x: Traced, offset: Size, shape: Shape, strides: Shape) -> Written:
        """A view of the storage of `x`, from whose start `offset` counts as it does in PyTorch."""
        number, shape, strides = self._numbers[owner(x)], *map(sizes.plain_shape, (shape, strides))
        where = memory.view_text(x.builder, offset - self.tensors[number].offset, shape, strides)
        return Written(
            f"base {number} view {where}", memory.memref_type(shape, strides, x.dtype), x.dtype
        )

    def operand(self, x: Traced, how: str = "") -> Traced | Written:
        if (number := self._numbers.get(owner(x))) is None:
            return x
        if x is self.tensors[number]:
            return Written(f"base {number} {how}", memory.traced_type(x.fake), x.dtype)
        return self.view(x, x.offset, x.shape, x.strides)

    def operands(self, arguments: Any) -> Any:
        return pytree.tree_map_only(Traced, self.operand, arguments)

    def call(self, invocation: Invocation, fake: Any) -> Any:
        """Emits the call, and returns the op's own value, which was traced as `fake`."""
        calls, builder = self.tr.calls, self.tr.builder
        if not self.tensors:
            return calls.call(invocation, fake, ordered=True)
        fetches = calls.plan_fetches(invocation, fake, None)
        symbol, arguments, operand_types = calls.declare(invocation, fetches)
        bases = ", ".join(f"{x} strides {sizes.mixed(builder, x.strides)}" for x in self.tensors)
        result_types = [fetch.type for fetch in fetches.values()] + [x.type for x in self.tensors]
        signature = f"({names([*operand_types, types(self.tensors)])}) -> ({names(result_types)})"
        text = f"hop.auto_functionalized_v2 ordered {symbol}({arguments}) bases({bases})"
        results = builder.values(f"{text}{builder.attributes()} : {signature}", result_types)
        self._updated = [
            Traced(Tensor(builder, new.name, x.shape, x.dtype), x.fake)
            for new, x in zip(results[len(fetches) :], self.tensors, strict=True)
        ]
        return calls.receive(fake, fetches, results[: len(fetches)])

    def new_values(self, written: Any, fakes: Any) -> Any:
        """After the call, the values of `written`, which were traced as `fakes`."""

        def new_value(x: Traced, fake: torch.Tensor) -> Traced:
            number = self._numbers[owner(x)]
            base = self._updated[number]
            return Traced(
                base if x is self.tensors[number] else memory.read_view(base, x.fake), fake
            )

        leaves, structure = pytree.tree_flatten(fakes)
        pairs = zip(pytree.tree_leaves(written), leaves, strict=True)
        return pytree.tree_unflatten([x and new_value(x, fake) for x, fake in pairs], structure)


def _decode_view(bases: _Bases, kwargs: dict[str, Any], prefix: str) -> Any:
    """The written tensor that the keys with `prefix` describe."""
    if (number := kwargs[f"{prefix}_base_index"]) is None:
        return None
    x = bases.written[number]
    if f"{prefix}_storage_offset" in kwargs:
        return bases.view(
            x, *(kwargs[f"{prefix}_{key}"] for key in ("storage_offset", "size", "stride"))
        )
    if f"{prefix}_slice_dim" in kwargs:
        # PyTorch derives the start from the offset in the storage, not from that in the base.
        axis, start, end = (kwargs[f"{prefix}_slice_{key}"] for key in ("dim", "start", "end"))
        return bases.view(
            x, start * x.strides[axis], nd.replaced(x.shape, axis, end - start), x.strides
        )
    return bases.operand(x, "alias" if f"{prefix}_alias" in kwargs else "")


def _decode_argument(bases: _Bases, kwargs: dict[str, Any], name: str) -> Any:
    if f"_{name}_length" not in kwargs:
        return _decode_view(bases, kwargs, f"_{name}")
    if (length := kwargs[f"_{name}_length"]) is None:
        return None
    return [_decode_view(bases, kwargs, f"_{name}_{i}") for i in range(length)]


def _call_op(bases: _Bases, node: fx.Node, op: Any, arguments: dict[str, Any], written: Any) -> Any:
    """The node's value: the op's returns, or None, and then the new values of `written`."""
    count, fakes = max(len(op._schema.returns), 1), node.meta["val"]
    _, arguments = bases.tr.calls.apply_schema(op, (), arguments)
    used = used_items(node)
    returns = [fakes[i] if used is None or i in used else None for i in range(count)]
    value = bases.call(Invocation(op, (), arguments), returns if count > 1 else returns[0])
    return [*(value if count > 1 else [value]), *bases.new_values(written, list(fakes[count:]))]


def _returns_fresh_values(op: Any) -> bool:
    is_op = isinstance(op, torch._ops.OpOverload)
    return is_op and not any(result.alias_info for result in op._schema.returns)


def _present(tensors: Any) -> list[Any]:
    return [x for x in pytree.tree_leaves(tensors) if x is not None]


@node_rule("auto_functionalized_v2", "higher_order")
def _auto_functionalized_v2(tr: Translator, node: fx.Node, op: Any, /, **kwargs: Any) -> Any:
    require(_returns_fresh_values(op))
    read = {a.name: kwargs[a.name] for a in op._schema.arguments if a.name in kwargs}
    bases = _Bases(tr, kwargs["_all_bases"], read)
    written = {name: _decode_argument(bases, kwargs, name) for name in get_mutable_args(op)[0]}
    return _call_op(bases, node, op, written | bases.operands(read), bases.written)


@node_rule("auto_functionalized", "higher_order")
def _auto_functionalized(tr: Translator, node: fx.Node, op: Any, /, **kwargs: Any) -> Any:
    require(_returns_fresh_values(op))
    written = [kwargs[name] for name in get_mutable_args(op)[0]]
    bases = _Bases(tr, _present(written), kwargs)
    return _call_op(bases, node, op, bases.operands(kwargs), written)


@node_rule("triton_kernel_wrapper_functional", "higher_order")
def _triton_kernel(
    tr: Translator, node: fx.Node, *, kwargs: Any, tensors_to_clone: list[str], **launch: Any
) -> Any:
    fakes = dict(node.meta["val"])
    bases = _Bases(tr, [kwargs[name] for name in tensors_to_clone], kwargs)
    op = triton_kernel_wrap.triton_kernel_wrapper_mutation
    bases.call(Invocation(op, (), {**launch, "kwargs": bases.operands(kwargs)}), None)
    return bases.new_values([kwargs[name] for name in fakes], fakes)
