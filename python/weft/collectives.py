"""PyTorch's functional collectives, as ops of the coll dialect."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
import torch.distributed as dist
from torch import fx
from torch._C._distributed_c10d import _resolve_process_group
from torch.utils import _pytree as pytree

from . import memory
from .builder import Builder, Value, names, quote, tensor_type, types
from .calls import Invocation
from .memory import Traced
from .nodes import is_view
from .rules import name_of, node_rule, require
from .sizes import mixed
from .tensor import Tensor

if TYPE_CHECKING:
    from .translator import Translator

_NAMESPACE = "_c10d_functional"


class Future(Value):
    """The result of a collective in flight. Its first use waits for it."""

    __slots__ = ("fake", "result", "tensor_type")

    def __init__(self, name: str, fake: torch.Tensor) -> None:
        self.tensor_type = tensor_type(memory.shape_of(fake), fake.dtype)
        super().__init__(name, f"!coll.future<{self.tensor_type}>")
        self.fake = fake
        self.result: Any = None


class Collectives:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.groups: dict[str, str] = {}  # PyTorch's names, and their symbols.
        self.futures: list[Future] = []

    def symbol(self, group: Any) -> str:
        require(isinstance(group, str))
        if group not in self.groups:
            self.groups[group] = symbol = f"@group{len(self.groups)}"
            process_group = _resolve_process_group(group)
            ranks = sorted(dist.get_process_group_ranks(process_group))
            stride = ranks[1] - ranks[0] if len(ranks) > 1 else 1
            attributes = f"size = {len(ranks)}, stride = {stride}, name = {quote(group)}"
            self.builder.declarations.append(f"coll.group {symbol} {{{attributes}}}")
        return self.groups[group]

    def start(self, text: str, operands: Sequence[Tensor], fakes: Sequence[Any]) -> list[Future]:
        futures = [Future(self.builder.fresh("").name, fake) for fake in fakes]
        text += self.builder.attributes()
        self.builder.statement(f"coll.{text} : {types(operands)} -> {types(futures)}", futures)
        self.futures += futures
        return futures

    def wait(self, future: Future) -> Traced:
        if future.result is None:
            name = self.builder.define(f"coll.wait_tensor {future} : {future.type}")
            value = Tensor(self.builder, name, memory.shape_of(future.fake), future.fake.dtype)
            future.result = Traced(value, future.fake)
        return future.result

    def finish(self, outputs: list[Any], since: int = 0) -> list[Any]:
        """Waits for the futures started `since` there were that many, and opens `outputs`."""
        for future in self.futures[since:]:
            self.wait(future)
        return [self.wait(x) if isinstance(x, Future) else x for x in outputs]


def _outlives_graph(node: fx.Node, top: fx.Graph) -> bool:
    """Whether the graph returns the node's tensor, or a view of it, without waiting for it."""
    if any(name_of(user.target) == f"{_NAMESPACE}::wait_tensor" for user in node.users):
        return False
    return any(
        (user.op == "output" and user.graph is top)
        or ((user.target is operator.getitem or is_view(user)) and _outlives_graph(user, top))
        for user in node.users
    )


def _start_in_pytorch(op: Any, operands: Any, *args: Any) -> Any:
    """PyTorch tracks the work, on copies that the program cannot reuse while it is in flight."""

    def private(x: torch.Tensor) -> torch.Tensor:
        return x.clone(memory_format=torch.contiguous_format)

    return op(pytree.tree_map_only(torch.Tensor, private, operands), *args)


def _start(tr: Translator, node: fx.Node, head: str, tail: str, *args: Any) -> Any:
    """Starts the collective of `node`, whose first argument has the tensors and last the group."""
    fake, single = node.meta["val"], not isinstance(args[0], list | tuple)
    operands, fakes = ([args[0]], [fake]) if single else (args[0], fake)
    native = isinstance(args[-1], str) and all(isinstance(x, Traced) for x in operands)
    if not native or _outlives_graph(node, tr.module.graph):
        invocation = Invocation(_start_in_pytorch, (node.target, *args), {}, node.target)
        return tr.calls.call(invocation, fake, ordered=True)
    text = f"{head} {names(operands)} {tail} group {tr.collectives.symbol(args[-1])}"
    futures = tr.collectives.start(text, operands, fakes)
    return futures[0] if single else futures


def _combiner(operands: Any, op: str) -> str:
    dtypes = {x.fake.dtype for x in pytree.tree_leaves(operands)}
    if op not in ("min", "max") or torch.uint8 not in dtypes:
        return op
    require(len(dtypes) == 1)
    return "u" + op


@node_rule("all_reduce all_reduce_coalesced", _NAMESPACE)
def _all_reduce(tr: Translator, node: fx.Node, x: Any, op: str, group: Any) -> Any:
    return _start(tr, node, f"all_reduce {_combiner(x, op)}", "", x, op, group)


@node_rule("all_gather_into_tensor all_gather_into_tensor_coalesced", _NAMESPACE)
def _all_gather(tr: Translator, node: fx.Node, x: Any, size: int, group: Any) -> Any:
    return _start(tr, node, "all_gather_into_tensor", "", x, size, group)


@node_rule("reduce_scatter_tensor reduce_scatter_tensor_coalesced", _NAMESPACE)
def _reduce_scatter(tr: Translator, node: fx.Node, x: Any, op: str, size: int, group: Any) -> Any:
    return _start(tr, node, f"reduce_scatter_tensor {_combiner(x, op)}", "", x, op, size, group)


@node_rule("broadcast", _NAMESPACE)
def _broadcast(tr: Translator, node: fx.Node, x: Any, root: int, group: Any) -> Any:
    return _start(tr, node, "broadcast", f"root {mixed(tr.builder, [root])}", x, root, group)


@node_rule("all_to_all_single", _NAMESPACE)
def _all_to_all(tr: Translator, node: fx.Node, x: Any, got: Any, sent: Any, group: Any) -> Any:
    splits = f"splits {mixed(tr.builder, got)} {mixed(tr.builder, sent)}"
    return _start(tr, node, "all_to_all_single", splits, x, got, sent, group)


@node_rule("wait_tensor", _NAMESPACE)
def _wait(tr: Translator, node: fx.Node, x: Any) -> Any:
    """A future of this graph has been opened by now; other work is PyTorch's to wait for."""
    require(isinstance(x, Traced))
    if any(future.result is x for future in reversed(tr.collectives.futures)):
        return x
    invocation = Invocation(node.target, (tr.calls.written(x),), {})
    tr.calls.call(invocation, None, ordered=True)
    for stale in filter(None, (x, x.base)):
        stale.name = memory.read(tr.builder, memory.memref_of(stale), stale.fake).name
    return x


@node_rule("isend", _NAMESPACE)
def _send(tr: Translator, node: fx.Node, *args: Any) -> Any:
    invocation = Invocation(_start_in_pytorch, (node.target, *args), {}, node.target)
    return tr.calls.call(invocation, node.meta["val"], ordered=True)


@node_rule("irecv", _NAMESPACE)
def _receive(tr: Translator, node: fx.Node, x: Any, *args: Any) -> Any:
    """It fills its operand and returns it, although its schema says neither."""
    require(isinstance(x, Traced))
    invocation = Invocation(node.target, (tr.calls.written(x), *args), {})
    tr.calls.call(invocation, None, ordered=True)
    return x


@node_rule("batch_p2p_ops", _NAMESPACE)
def _exchange(
    tr: Translator, node: fx.Node, ops: Any, peers: Any, tags: Any, xs: Any, group: Any
) -> Any:
    """As `_send` and `_receive`, in one batch."""
    require(all(isinstance(x, Traced) for x in xs))
    receives = [op == "irecv" for op in ops]
    operands = [tr.calls.written(x) if r else x for x, r in zip(xs, receives, strict=True)]
    fakes = [None if r else fake for fake, r in zip(node.meta["val"], receives, strict=True)]
    invocation = Invocation(
        _exchange_in_pytorch, (node.target, ops, peers, tags, operands, group), {}, node.target
    )
    sent = tr.calls.call(invocation, fakes, ordered=True)
    return [token or x for token, x in zip(sent, xs, strict=True)]


def _exchange_in_pytorch(op: Any, ops: Any, peers: Any, tags: Any, xs: Any, group: Any) -> Any:
    xs = [x if name == "irecv" else x.clone() for name, x in zip(ops, xs, strict=True)]
    return op(ops, peers, tags, xs, group)
