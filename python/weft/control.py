"""Higher-order ops for control flow and order, and the ops that read or check host scalars."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy
import torch
from torch import fx
from torch.utils import _pytree as pytree

from . import memory, nd, sizes
from .builder import Value, names, typed, types
from .calls import Invocation
from .memory import Opaque, Traced
from .rules import node_rule, require
from .tensor import Tensor, to_scalar

if TYPE_CHECKING:
    from .translator import Translator

_TOKEN = "!hop.token"


@node_rule("getitem", "python")
def _getitem(tr: Translator, node: fx.Node, values: Any, key: Any) -> Any:
    require(not isinstance(values, Value))
    return values[key]


@node_rule("_local_scalar_dense item")
def _item(tr: Translator, node: fx.Node, x: Any) -> Any:
    require(isinstance(x, Traced))
    fake = node.meta["val"]
    return tr.settle(to_scalar(x), fake) if isinstance(fake, sizes.SYMBOLIC) else fake


@node_rule("_assert_scalar")
def _assert_scalar(tr: Translator, node: fx.Node, condition: Any, message: str) -> None:
    require(sizes.scalar_type(condition) == "i1")
    sizes.check(tr.builder, sizes.scalar(tr.builder, condition), message)


@node_rule("_assert_tensor_metadata sym_constrain_range sym_constrain_range_for_size")
def _hint(tr: Translator, node: fx.Node, *args: Any, **kwargs: Any) -> None:
    """These inform the tracer. What must be checked at run time is an _assert_scalar."""


@node_rule("with_effects", "higher_order")
def _with_effects(
    tr: Translator, node: fx.Node, token: Any, op: Any, /, *args: Any, **kw: Any
) -> Any:
    fakes = tuple(node.meta["val"][1:])
    single = len(fakes) == 1 and len(getattr(getattr(op, "_schema", None), "returns", [1])) <= 1
    fake = fakes[0] if single else fakes
    value = tr.calls.call(Invocation(op, args, kw), fake, ordered=True)
    return [token, value] if single else [token, *value]


# Values that regions yield


def _carrier(tr: Translator, fake: Any) -> Any:
    """A value still to be defined, of the type in which a region passes `fake` on."""
    if isinstance(fake, (*sizes.SYMBOLIC, int, float)):
        return tr.builder.fresh(sizes.scalar_type(sizes.plain(fake)))
    require(memory.is_native(fake, tr.device))
    return Tensor(tr.builder, tr.builder.fresh("").name, memory.shape_of(fake), fake.dtype)


def _fit(tr: Translator, x: Any, carrier: Value) -> Value:
    """`x` in the type of `carrier`, which may leave open a size that `x` knows."""
    if not isinstance(carrier, Tensor):
        return sizes.scalar(tr.builder, x)
    if x.type == carrier.type:
        return x
    extents = [
        wanted if isinstance(wanted, int) else sizes.scalar(tr.builder, size)
        for size, wanted in zip(x.shape, carrier.shape, strict=True)
    ]
    text = f"nd.reshape {x} to [{names(extents)}] : {x.type} -> {carrier.type}"
    return tr.builder.value(text, carrier.type)


def _fit_all(tr: Translator, values: Sequence[Any], carriers: Sequence[Value]) -> list[Value]:
    return [_fit(tr, x, carrier) for x, carrier in zip(values, carriers, strict=True)]


def _body(tr: Translator, module: fx.GraphModule, operands: Sequence[Any]) -> list[Any]:
    """Translates the subgraph of a branch or a loop, which no collective may outlive."""
    started = len(tr.collectives.futures)
    return tr.collectives.finish(tr.inline(module, operands), started)


def _settle_all(tr: Translator, values: Sequence[Any], fakes: Sequence[Any]) -> list[Any]:
    return [
        tr.settle(x, fake) if isinstance(fake, (torch.Tensor, *sizes.SYMBOLIC)) else fake
        for x, fake in zip(values, fakes, strict=True)
    ]


def _truth(tr: Translator, x: Any) -> Value:
    x = tr.host_scalar(x) if isinstance(x, Opaque) else x
    return to_scalar(x.to(torch.bool)) if isinstance(x, Tensor) else sizes.scalar(tr.builder, x)


@node_rule("cond", "higher_order")
def _cond(tr: Translator, node: fx.Node, predicate: Any, yes: Any, no: Any, operands: Any) -> Any:
    fakes = node.meta["val"]
    present = [i for i, fake in enumerate(fakes) if fake is not None]
    results = [_carrier(tr, fakes[i]) for i in present]
    condition, regions = _truth(tr, predicate), []
    for branch in (yes, no):
        with tr.builder.region() as region:
            outputs = _body(tr, branch, operands)
            yielded = _fit_all(tr, [outputs[i] for i in present], results)
            tr.builder.statement(f"hop.yield {typed(yielded)}")
        regions.append(region)
    text = f"hop.cond {condition} : i1 -> ({types(results)}) {regions[0]} else {regions[1]}"
    tr.builder.statement(text, results)
    by_position = dict(zip(present, results, strict=True))
    return _settle_all(tr, [by_position.get(i) for i in range(len(fakes))], fakes)


def _initializers(carried: Sequence[Value], initial: Sequence[Value]) -> str:
    return ", ".join(f"{name} = {x}" for name, x in zip(carried, initial, strict=True))


@node_rule("while_loop", "higher_order")
def _while_loop(
    tr: Translator, node: fx.Node, test: Any, step: Any, initial: Any, extra: Any, **options: Any
) -> Any:
    require(not any(options.values()))
    builder, fakes = tr.builder, node.meta["val"]
    before, after, results = ([_carrier(tr, fake) for fake in fakes] for _ in range(3))
    initial = _fit_all(tr, initial, results)
    with builder.region() as test_region:
        (predicate,) = _body(tr, test, [*before, *extra])
        builder.statement(f"hop.condition {typed([_truth(tr, predicate), *before])}")
    with builder.region() as step_region:
        builder.lines.append(f"^body({', '.join(f'{x}: {x.type}' for x in after)}):")
        outputs = _body(tr, step, [*after, *extra])
        builder.statement(f"hop.yield {typed(_fit_all(tr, outputs, results))}")
    head = f"hop.while_loop ({_initializers(before, initial)}) : ({types(results)})"
    builder.statement(f"{head} {test_region} do {step_region}", results)
    return _settle_all(tr, results, fakes)


@node_rule("scan", "higher_order")
def _scan(
    tr: Translator, node: fx.Node, step: Any, initial: Any, xs: Any, extra: Any, **options: Any
) -> Any:
    builder, fakes, count = tr.builder, node.meta["val"], len(initial)
    require(xs and all(isinstance(x, Traced) for x in xs) and not any(options.values()))
    carried, results = ([_carrier(tr, fake) for fake in fakes] for _ in range(2))
    stacks = [nd.empty(builder, x.shape, x.dtype) for x in results[count:]]
    initial = _fit_all(tr, [*initial, *stacks], results)
    zero, trips, one = (sizes.scalar(builder, x) for x in (0, xs[0].shape[0], 1))
    counter, row = builder.fresh("index"), sympy.Dummy(integer=True, nonnegative=True)
    with builder.region() as region:
        sizes.bind(builder, row, counter)
        outputs = _body(tr, step, [*carried[:count], *(nd.select(x, 0, row) for x in xs), *extra])
        for i in range(count, len(outputs)):
            outputs[i] = nd.update(carried[i], outputs[i].expand((1, *outputs[i].shape)), 0, row)
        builder.statement(f"scf.yield {typed(_fit_all(tr, outputs, results))}")
    loop = f"scf.for {counter} = {zero} to {trips} step {one}"
    state = f"iter_args({_initializers(carried, initial)}) -> ({types(results)})"
    builder.statement(f"{loop} {state} {region}", results)
    return _settle_all(tr, results, fakes)


@node_rule("map_impl", "higher_order")
def _map(tr: Translator, node: fx.Node, function: Any, xs: Any, extra: Any, **options: Any) -> Any:
    return _scan(tr, node, function, [], xs, extra, **options)


@node_rule("invoke_subgraph", "higher_order")
def _invoke_subgraph(tr: Translator, node: fx.Node, module: Any, _: Any, *operands: Any) -> Any:
    require(isinstance(module, fx.GraphModule))
    with tr.builder.scope():  # Each call has its own values for the subgraph's symbols.
        outputs = _body(tr, module, operands)
        outputs = [
            sizes.scalar(tr.builder, x) if isinstance(x, sympy.Basic) else x for x in outputs
        ]
    return [tr.settle(x, fake) for x, fake in zip(outputs, node.meta["val"], strict=True)]


# control_deps


def _anchors(tr: Translator, dependencies: Any) -> list[Value]:
    """Results of the ops that computed `dependencies`."""
    anchors = []
    for x in pytree.tree_leaves(dependencies):
        if isinstance(x, Traced) and x.base is None:
            x = tr.builder.known.get(x, x)  # The call itself, rather than a read of its result.
        if isinstance(x, Value):
            anchors.append(x)
    return anchors


def _leave_region(tr: Translator, x: Any, name: str) -> Any:
    """`x`, which a control_deps yields, as the result called `name`."""
    if isinstance(x, Traced):
        return Traced(Tensor(tr.builder, name, x.shape, x.dtype), x.fake, x.base)
    if isinstance(x, Opaque):
        return Opaque(name, x.fake)
    x.name = name  # A future has one owner, and the wait must use this name.
    return x


def in_order(tr: Translator, dependencies: Any, emit: Any) -> Any:
    """Calls `emit` in a control_deps region. If it returns no value, the result is a token."""
    builder, anchors = tr.builder, _anchors(tr, dependencies)
    after = f"after({typed(anchors)})"
    with builder.region() as region:
        leaves, structure = pytree.tree_flatten(emit())
        yielded = list(dict.fromkeys(x for x in leaves if isinstance(x, Value)))
        builder.statement(f"hop.yield {typed(yielded)}")
    result_types = [x.type for x in yielded] or [_TOKEN]
    results = builder.values(
        f"hop.control_deps {after} {region} : {', '.join(result_types)}", result_types
    )
    if not yielded:
        return results[0]
    outside = {x: _leave_region(tr, x, r.name) for x, r in zip(yielded, results, strict=True)}
    for future in tr.collectives.futures:
        future.result = outside.get(future.result, future.result)
    return pytree.tree_unflatten(
        [outside.get(x, x) if isinstance(x, Value) else x for x in leaves], structure
    )


def control_deps(tr: Translator, after: Any, module: Any, *operands: Any) -> Any:
    def emit() -> Any:
        outputs = tr.inline(module, operands)
        is_tuple = isinstance(module.graph.output_node().args[0], list | tuple)
        return outputs if is_tuple else outputs[0]

    return in_order(tr, after, emit)
