"""Walks a functional ATen graph and writes one IR function for it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
import torch
from torch import fx
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.utils import _pytree as pytree

from . import memory, mutation, nodes, ops, sizes  # noqa: F401 (importing registers the rules)
from .builder import Builder, Value, names
from .calls import SCALAR_KINDS, Calls, kind_of
from .collectives import Collectives, Future
from .control import control_deps, in_order
from .memory import Opaque, Traced
from .nodes import traced_value
from .rules import NODE_RULES, TENSOR_RULES, Result, UnsupportedError, name_of, require
from .tensor import Tensor, from_scalar, full, scalar_type_of


@dataclass(frozen=True)
class Translation:
    """A program, and how a call of the graph maps to a call of it.

    The *pool* of a call is its inputs followed by `constants`. A *kind* is a letter that says how a
    value crosses between Python and the program: see extension/values.h.
    """

    text: str
    device: torch.device
    constants: tuple[Any, ...]
    arguments: tuple[int, ...]  # Positions in the pool.
    argument_kinds: str
    result_kinds: str
    outputs: tuple[int, ...]  # A result's number, or ~i for position i of the pool.
    custom_ops: tuple[tuple[Any, ...], ...]  # Target, function, operand kinds, result kinds.
    groups: tuple[str, ...]


def _size_hint(values: Sequence[Any]) -> list[str]:
    hints = [x if type(x) is int else x.node.hint for x in values]
    if all(type(x) is int for x in values) or None in hints:
        return []
    return [f"weft.size_hint = array<i64: {names(hints)}>"]


def _same_layout(a: torch.Tensor, b: torch.Tensor) -> bool:
    def layout(x: torch.Tensor) -> tuple[Any, ...]:
        return memory.shape_of(x), memory.strides_of(x), sizes.plain(x.storage_offset())

    return a is b or layout(a) == layout(b)


class Translator:
    """The value of a node is a Traced, an Opaque, a Future, a sympy expression, a Python constant,
    or a list or dict of those."""

    def __init__(
        self,
        module: fx.GraphModule,
        cost: Callable[[fx.Node], float | None] | None = None,
        expendable: Collection[int] = (),
    ) -> None:
        self._cost = cost
        self._expendable = expendable
        self.module = module
        self.device = nodes.device_of(module.graph)
        self.builder = Builder()
        self.calls = Calls(self.builder, self.device)
        self.collectives = Collectives(self.builder)
        self._inputs = module.graph.find_nodes(op="placeholder")
        self._constants: list[Any] = []
        self._arguments: list[int] = []
        self._argument_kinds = ""

    def translate(self) -> Translation:
        env = {node: self._input(i, node) for i, node in enumerate(self._inputs)}
        values = self._run(self.module, env)
        results: dict[Any, int] = {}
        positions = {node: i for i, node in enumerate(self._inputs)}
        outputs = [
            ~positions[node] if node in positions else self._output(value, results)
            for node, value in zip(nodes.outputs_of(self.module), values, strict=True)
        ]
        text = self.builder.finish([self.calls.lower(value) for value in results])
        return Translation(
            text=text,
            device=self.device,
            constants=tuple(self._constants),
            arguments=tuple(self._arguments),
            argument_kinds=self._argument_kinds,
            result_kinds="".join(map(kind_of, results)),
            outputs=tuple(outputs),
            custom_ops=tuple(self.calls.custom_ops),
            groups=tuple(self.collectives.groups),
        )

    def inline(self, module: fx.GraphModule, operands: Sequence[Any]) -> list[Any]:
        """Translates a subgraph at the insertion point, and returns its outputs as a list."""
        inputs = module.graph.find_nodes(op="placeholder")
        pairs = zip(inputs, operands, strict=True)
        return self._run(module, {node: self.settle(x, traced_value(node)) for node, x in pairs})

    def settle(self, value: Any, fake: Any) -> Any:
        """`value` as that of a node which was traced as `fake`, whose new symbols it defines."""
        if isinstance(value, Tensor):
            if isinstance(value, Traced) and _same_layout(value.fake, fake):
                return value
            shape = memory.shape_of(fake)
            if not all(sizes.is_bound(self.builder, size) for size in shape):
                memory.bind_shape(self.builder, value, shape)
            return Traced(value.reshape(shape), fake)
        if isinstance(fake, sizes.SYMBOLIC):
            actual = value if isinstance(value, Value) else sizes.scalar(self.builder, value)
            sizes.bind(self.builder, sizes.plain(fake), actual)
            return sizes.plain(fake)
        return value

    def _input(self, position: int, node: fx.Node) -> Any:
        fake = traced_value(node)
        # The ragged size of a nested tensor is an object, although it passes for a SymInt.
        if isinstance(fake, sizes.SYMBOLIC) and not isinstance(fake.node.hint, torch.SymInt):
            return self._scalar_argument(position, fake)
        if isinstance(fake, bool | int | float):
            return fake
        if nodes.is_only_passed_on(node):
            return None
        if memory.may_be_seed(fake) and nodes.has_only_users(node, "attention"):
            return self._object_argument(position, fake)
        is_remote = self.device.type != "cpu" and memory.is_host_scalar(fake)
        if is_remote and nodes.only_feeds_kernels(self.device, node):
            type = scalar_type_of(fake.dtype)
            number = self._declare(position, SCALAR_KINDS[type], type)
            return Traced(from_scalar(self.builder, number).to(fake.dtype), fake)
        return self._argument(position, fake)

    def _declare(
        self, position: int, kind: str, type: str, attributes: Sequence[str] = ()
    ) -> Value:
        self._arguments.append(position)
        self._argument_kinds += kind
        return self.builder.parameter(type, f"{{{names(attributes)}}}" if attributes else "")

    def _scalar_argument(self, position: int, fake: Any) -> Any:
        x = sizes.plain(fake)
        if not sizes.is_bound(self.builder, x):
            type = sizes.scalar_type(x)
            hint = _size_hint([fake]) if type == "index" else []
            sizes.bind(self.builder, x, self._declare(position, kind_of(x), type, hint))
        return x

    def _argument(self, position: int, fake: Any) -> Traced | Opaque:
        if memory.is_native(fake, self.device):
            attributes = _size_hint(fake.shape) + ["weft.expendable"] * (
                position in self._expendable
            )
            memref = self._declare(position, "t", memory.traced_type(fake), attributes)
            return memory.adopt(self.builder, memref, fake)
        return self._object_argument(position, fake)

    def _object_argument(self, position: int, fake: Any) -> Opaque:
        return self.calls.adopt_object(self._declare(position, "o", Opaque.TYPE), fake)

    def _constant(self, value: Any) -> int:
        self._constants.append(value)
        return len(self._inputs) + len(self._constants) - 1

    def _output(self, value: Any, results: dict[Any, int]) -> int:
        if isinstance(value, Value | sympy.Basic):
            return results.setdefault(value, len(results))
        return ~self._constant(value)

    def _run(self, module: fx.GraphModule, env: dict[fx.Node, Any]) -> list[Any]:
        for node in module.graph.nodes:
            if location := nodes.source_line(node):
                self.builder.set_location(*location)
            if node.op == "call_function":
                env[node] = self._node(node, env)
            elif node.op == "get_attr":
                env[node] = self._attribute(node, operator.attrgetter(str(node.target))(module))
            elif node.op not in ("placeholder", "output"):
                raise ValueError(f"weft takes graphs of ATen ops, not {node.format_node()}")
        outputs = list(fx.map_arg(nodes.outputs_of(module), env.__getitem__))
        return self.collectives.finish(outputs) if module is self.module else outputs

    def _attribute(self, node: fx.Node, value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        is_literal = memory.is_host_scalar(value) and nodes.has_only_users(node, "lift_fresh_copy")
        if is_literal and nodes.only_feeds_kernels(self.device, node):
            with unset_fake_temporarily():
                return Traced(full(self.builder, value.item(), (), value.dtype), value)
        return self._argument(self._constant(value), value)

    def _node(self, node: fx.Node, env: dict[fx.Node, Any]) -> Any:
        name = name_of(node.target)
        self.builder.cost = self._cost(node) if self._cost else None
        if name == nodes.CONTROL_DEPS:  # Its operands may stay in flight.
            return control_deps(self, *fx.map_arg(node.args, env.__getitem__))
        if traced_value(node) is None and nodes.CONTROL_DEPS in (
            name_of(u.target) for u in node.users
        ):
            return in_order(self, (), lambda: self._call_function(node, name, env))
        return self._call_function(node, name, env)

    def _call_function(self, node: fx.Node, name: str, env: dict[fx.Node, Any]) -> Any:
        def value_of(operand: fx.Node) -> Any:
            value = env[operand]
            return self.collectives.wait(value) if isinstance(value, Future) else value

        args, kwargs = fx.map_arg((node.args, node.kwargs), value_of)
        try:
            if name in NODE_RULES:
                return NODE_RULES[name](self, node, *args, **kwargs)
            if isinstance(traced_value(node), (*sizes.SYMBOLIC, int, float)):
                return self._scalar(node)
            require(name in TENSOR_RULES or nodes.is_view(node))
            require(nodes.may_run_on(self.device, node))
            operands = (args, kwargs)
            if any(isinstance(env[operand], Opaque) for operand in node.all_input_nodes):
                operands = pytree.tree_map_only(Opaque, self.host_scalar, operands)
            return self._tensors(node, TENSOR_RULES.get(name), *operands)
        except UnsupportedError:
            return self.calls.fall_back(node, node.target, args, kwargs)

    def _scalar(self, node: fx.Node) -> Any:
        """A node of size arithmetic, whose traced value says all."""
        x = sizes.plain(traced_value(node))
        require(isinstance(traced_value(node), sizes.SYMBOLIC) or "sym_" in name_of(node.target))
        require(sizes.is_bound(self.builder, x))
        return x

    def host_scalar(self, x: Opaque) -> Tensor:
        require(memory.is_host_scalar(x.fake))
        value = from_scalar(self.builder, self.calls.item(x))
        return Traced(value.to(x.fake.dtype), x.fake)

    def _tensors(self, node: fx.Node, rule: Any, args: Any, kwargs: Any) -> Any:
        fakes = traced_value(node)
        single = isinstance(fakes, torch.Tensor)
        wanted = [self._result(fake) for fake in ([fakes] if single else fakes)]
        require(not kwargs.get("pin_memory"))
        if rule:
            values = rule(wanted[0] if single else wanted, *args, **kwargs)
            values = [values] if single else values
        else:
            values = [memory.read_view(args[0], result.fake) for result in wanted]
        parent = args[0] if nodes.is_view(node) else None
        traced = [
            result and Traced(x.to(result.dtype).expand(result.shape), result.fake, parent)
            for x, result in zip(values, wanted, strict=True)
        ]
        return traced[0] if single else traced

    def _result(self, fake: Any) -> Any:
        if fake is None:
            return None
        shape = memory.shape_of(fake)
        require(all(sizes.is_bound(self.builder, size) for size in shape if type(size) is not int))
        return Result(self.builder, shape, fake.dtype, fake)
