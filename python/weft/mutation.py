"""Writes to inputs, and the higher-order ops that wrap a mutating call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import fx
from torch._higher_order_ops import triton_kernel_wrap
from torch._higher_order_ops.auto_functionalize import get_mutable_args
from torch.utils import _pytree as pytree

from . import memory, nd, sizes
from .builder import Shape, Size, types
from .calls import Invocation, Written
from .memory import Traced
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


def _storage_owner(x: Traced) -> Traced:
    return x.base or x


class _Bases:
    """The tensors that a call writes, each of which it sees as a clone."""

    def __init__(self, tr: Translator, tensors: Sequence[Any]) -> None:
        require(all(isinstance(x, Traced) for x in tensors))
        self.tr = tr
        self.tensors: Sequence[Traced] = tensors

    def whole(self, number: int, how: str = "") -> Written:
        base = self.tensors[number]
        return Written(f"base {number} {how}", memory.traced_type(base.fake), base.dtype)

    def view(self, number: int, offset: Size, shape: Shape, strides: Shape) -> Written:
        """`offset` counts from the start of the storage, as it does in PyTorch."""
        base, shape, strides = self.tensors[number], *map(sizes.plain_shape, (shape, strides))
        where = memory.view_text(base.builder, offset - base.offset, shape, strides)
        type = memory.memref_type(shape, strides, base.dtype)
        return Written(f"base {number} view {where}", type, base.dtype)

    def decode(self, kwargs: dict[str, Any], prefix: str) -> Written | None:
        """The written argument that the keys with `prefix` describe."""
        if (number := kwargs[f"{prefix}_base_index"]) is None:
            return None
        if f"{prefix}_storage_offset" in kwargs:
            keys = ("storage_offset", "size", "stride")
            return self.view(number, *(kwargs[f"{prefix}_{key}"] for key in keys))
        if f"{prefix}_slice_dim" in kwargs:
            # PyTorch derives the start from the offset in the storage, not from that in the base.
            axis, start, end = (kwargs[f"{prefix}_slice_{key}"] for key in ("dim", "start", "end"))
            base = self.tensors[number]
            shape = nd.replaced(base.shape, axis, end - start)
            return self.view(number, start * base.strides[axis], shape, base.strides)
        return self.whole(number, "alias" if f"{prefix}_alias" in kwargs else "")

    def decode_argument(self, kwargs: dict[str, Any], name: str) -> Any:
        if f"_{name}_length" not in kwargs:
            return self.decode(kwargs, f"_{name}")
        if (length := kwargs[f"_{name}_length"]) is None:
            return None
        return [self.decode(kwargs, f"_{name}_{i}") for i in range(length)]

    def redirect(self, x: Traced) -> Traced | Written:
        """An operand that views a base must see the op's writes, as it does in eager."""
        for number, base in enumerate(self.tensors):
            if x is base:
                return self.whole(number)
            if _storage_owner(x) is base and x.dtype == base.dtype:
                return self.view(number, x.offset, x.shape, x.strides)
        return x

    def call(self, invocation: Invocation, fake: Any) -> tuple[Any, list[Tensor]]:
        """The op's value, which was traced as `fake`, and the new values of the bases."""
        calls, builder = self.tr.calls, self.tr.builder
        if not self.tensors:
            return calls.call(invocation, fake, ordered=True), []
        fetches = calls.plan_fetches(invocation, fake, None)
        symbol, arguments, operand_types = calls.declare(invocation, fetches)
        bases = ", ".join(f"{x} strides {sizes.mixed(builder, x.strides)}" for x in self.tensors)
        result_types = [fetch.type for fetch in fetches.values()] + [x.type for x in self.tensors]
        signature = f"({', '.join([*operand_types, types(self.tensors)])})"
        text = f"hop.auto_functionalized_v2 ordered {symbol}({arguments}) bases({bases})"
        text += builder.attributes()
        results = builder.values(
            f"{text} : {signature} -> ({', '.join(result_types)})", result_types
        )
        updated = zip(results[len(fetches) :], self.tensors, strict=True)
        value = calls.receive(fake, fetches, results[: len(fetches)])
        return value, [Tensor(builder, new.name, x.shape, x.dtype) for new, x in updated]


def _call_op(bases: _Bases, node: fx.Node, op: Any, arguments: dict[str, Any]) -> tuple[Any, Any]:
    """The leading items of the node's value, which are the op's returns, and the new bases."""
    count = max(len(op._schema.returns), 1)
    returns = tuple(node.meta["val"][:count])
    _, arguments = bases.tr.calls.apply_schema(op, (), arguments)
    invocation = Invocation(op, (), arguments)
    value, updated = bases.call(invocation, returns if count > 1 else returns[0])
    return (value if count > 1 else [value]), updated


def _returns_fresh_values(op: Any) -> bool:
    is_op = isinstance(op, torch._ops.OpOverload)
    return is_op and not any(result.alias_info for result in op._schema.returns)


@node_rule("auto_functionalized_v2", "higher_order")
def _auto_functionalized_v2(tr: Translator, node: fx.Node, op: Any, /, **kwargs: Any) -> Any:
    require(_returns_fresh_values(op))
    bases, written = _Bases(tr, kwargs["_all_bases"]), get_mutable_args(op)[0]
    arguments = {
        name: bases.decode_argument(kwargs, name)
        if name in written
        else pytree.tree_map_only(Traced, bases.redirect, kwargs[name])
        for name in (argument.name for argument in op._schema.arguments)
        if name in written or name in kwargs
    }
    returns, updated = _call_op(bases, node, op, arguments)
    return [*returns, *map(Traced, updated, node.meta["val"][len(returns) :])]


def _each_a_base(tr: Translator, kwargs: Any, written: Sequence[str]) -> tuple[_Bases, Any]:
    """Makes a base of each tensor in the `written` arguments, and returns all the arguments."""
    leaves, structure = pytree.tree_flatten({name: kwargs[name] for name in written})
    bases = _Bases(tr, list(dict.fromkeys(x for x in leaves if x is not None)))
    marked = [x and bases.whole(bases.tensors.index(x)) for x in leaves]
    return bases, {**kwargs, **pytree.tree_unflatten(marked, structure)}


def _new_values(bases: _Bases, updated: Sequence[Tensor], arguments: Any, fakes: Any) -> Any:
    def new_value(x: Any) -> Any:
        return x and updated[bases.tensors.index(x)]

    leaves, structure = pytree.tree_flatten(fakes)
    values = zip(map(new_value, pytree.tree_leaves(arguments)), leaves, strict=True)
    return pytree.tree_unflatten([x and Traced(x, fake) for x, fake in values], structure)


@node_rule("auto_functionalized", "higher_order")
def _auto_functionalized(tr: Translator, node: fx.Node, op: Any, /, **kwargs: Any) -> Any:
    require(_returns_fresh_values(op))
    written = get_mutable_args(op)[0]
    bases, arguments = _each_a_base(tr, kwargs, written)
    returns, updated = _call_op(bases, node, op, arguments)
    fakes = list(node.meta["val"][len(returns) :])
    return [*returns, *_new_values(bases, updated, [kwargs[name] for name in written], fakes)]


@node_rule("triton_kernel_wrapper_functional", "higher_order")
def _triton_kernel(
    tr: Translator, node: fx.Node, *, kwargs: Any, tensors_to_clone: list[str], **launch: Any
) -> Any:
    fakes = dict(node.meta["val"])
    bases, arguments = _each_a_base(tr, kwargs, tensors_to_clone)
    op = triton_kernel_wrap.triton_kernel_wrapper_mutation
    _, updated = bases.call(Invocation(op, (), {**launch, "kwargs": arguments}), None)
    return _new_values(bases, updated, [kwargs[name] for name in fakes], fakes)
