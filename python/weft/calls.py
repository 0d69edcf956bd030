"""Calls of ops that PyTorch runs: users' custom ops, and all that weft does not translate."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sympy
import torch
from torch import fx
from torch._prims_common import clone_preserve_strides
from torch.utils import _pytree as pytree

from . import memory, sizes
from .builder import Builder, Value, quote, types
from .memory import Opaque, Traced
from .ownership import owned
from .rules import name_of
from .tensor import Tensor, scalar_type_of

SCALAR_KINDS = {"index": "i", "f64": "f", "i1": "b"}


def kind_of(x: Any) -> str:
    """How an operand or a result crosses to Python: see extension/values.h."""
    if isinstance(x, Tensor | Written):
        return "u" if x.dtype == torch.uint8 else "t"
    return "o" if isinstance(x, Opaque) else SCALAR_KINDS[sizes.scalar_type(x)]


@dataclass(frozen=True, eq=False)
class Written:
    """An operand that the op may write."""

    text: str  # As the call spells it, such as `mut %0` or `base 1 alias`.
    type: str
    dtype: torch.dtype
    fake: torch.Tensor | None = None  # If the op may return a view of it.


def _is_pytorchs(op: Any) -> bool:
    return isinstance(op, torch._ops.OpOverload) and op.namespace in ("aten", "prims")


class Invocation:
    """A Python expression that calls an op, whose parameters are the values known at run time."""

    def __init__(
        self, function: Any, args: Sequence[Any], kwargs: dict[str, Any], op: Any = None
    ) -> None:
        """`op` is what reports name, if `function` only wraps it."""
        self.name = name_of(op or function)
        # A user's op may hide a collective.
        self.is_local = _is_pytorchs(function) or function in (torch.Tensor.item, torch.Tensor.size)
        self._is_custom_op = isinstance(function, torch._ops.OpOverload) and not self.is_local
        # PyTorch's collectives hold their results, and are known to leave them alone afterwards.
        self._may_keep_results = self._is_custom_op and "c10d" not in function.namespace
        self.operands: list[Any] = []
        self.constants: dict[str, Any] = {}
        positional = "".join(f"{self._source(arg)}, " for arg in args)
        self.source = f"{self._source(function)}({positional}**{self._source(kwargs)})"

    def _source(self, x: Any) -> str:
        if isinstance(x, Value | Written | sympy.Basic):
            self.operands.append(x)
            return f"a{len(self.operands) - 1}"
        if isinstance(x, dict):
            return f"{{{', '.join(f'{self._source(k)}: {self._source(v)}' for k, v in x.items())}}}"
        if isinstance(x, list) or type(x) in (tuple, torch.Size):
            items = "".join(f"{self._source(item)}, " for item in x)
            return f"[{items}]" if isinstance(x, list) else f"({items})"
        if x is None or type(x) in (bool, int, str) or (type(x) is float and math.isfinite(x)):
            return repr(x)
        self.constants[name := f"c{id(x)}"] = x
        return name

    def function(self, results: Sequence[Fetch]) -> Callable[..., tuple[Any, ...]]:
        """The sources of `results` are expressions in `r`, the value of the call."""
        parameters = ", ".join(f"a{i}" for i in range(len(self.operands)))
        fetched = returned = ""
        for i, result in enumerate(results):
            # Once `r` is gone, the op's own tensor lives on only if the op has kept it.
            is_checked = self._may_keep_results and result.kind == "t"
            fetched += f"{result.source}{'.data' * is_checked}, "
            returned += f"owned(r[{i}]), " if is_checked else f"r[{i}], "
        scope = {**self.constants, "clone": clone_preserve_strides, "owned": owned}
        scope["below_autograd"] = torch._C._AutoDispatchBelowADInplaceOrView
        # Autograd has been traced already, and a custom op's kernels for it are slow Python.
        guard = "with below_autograd(): " * self._is_custom_op
        body = f"{guard}r = {self.source}\n r = ({fetched})\n return ({returned})"
        exec(f"def call({parameters}):\n {body}", scope)
        return scope["call"]


@dataclass(frozen=True)
class Fetch:
    """A part of an op's value that the program receives."""

    source: str
    fake: Any
    type: str
    kind: str


def _is_random(op: torch._ops.OpOverload, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    if torch.Tag.nondeterministic_seeded not in op.tags:
        return False
    for position, argument in enumerate(op._schema.arguments):
        if argument.name == "dropout_p":  # Attention draws numbers only for its dropout.
            given = args[position] if position < len(args) else kwargs.get("dropout_p", 0)
            return given != 0
    return True


def _has_effects(op: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """Whether `op` must keep its place. A user's op may draw random numbers."""
    return not _is_pytorchs(op) or op._schema.is_mutable or _is_random(op, args, kwargs)


def used_items(node: fx.Node) -> set[Any] | None:
    """The items of a node's value that the graph takes, or None if it takes the whole."""
    if any(user.target is not operator.getitem for user in node.users):
        return None
    return {user.args[1] for user in node.users}


class Calls:
    def __init__(self, builder: Builder, device: torch.device) -> None:
        self.builder = builder
        self.device = device
        self.custom_ops: list[tuple[Any, ...]] = []
        self._symbols: dict[tuple[Any, ...], str] = {}

    def lower(self, x: Any) -> Value:
        """The memref or the scalar that stands for `x` at a boundary."""
        if isinstance(x, Traced):
            return memory.memref_of(x)
        if isinstance(x, Tensor):
            return memory.materialize(x, memory.row_major(x.shape))
        return x if isinstance(x, Value) else sizes.scalar(self.builder, x)

    def fall_back(self, node: fx.Node, op: Any, args: Any, kwargs: Any) -> Any:
        """The value of `node`, computed by PyTorch."""
        ordered = not node.users or _has_effects(op, args, kwargs)
        if isinstance(op, torch._ops.OpOverload):
            args, kwargs = self.apply_schema(op, args, kwargs)
        invocation = Invocation(op, args, kwargs)
        return self.call(invocation, node.meta.get("val"), ordered, used_items(node))

    def apply_schema(self, op: torch._ops.OpOverload, args: Any, kwargs: Any) -> tuple[Any, Any]:
        """Marks the operands that `op` writes, and lays the others out as it asks."""
        contiguous = torch.Tag.needs_contiguous_strides in op.tags
        if not contiguous and not op._schema.is_mutable:
            return args, kwargs
        written = [a.name for a in op._schema.arguments if a.alias_info and a.alias_info.is_write]

        def prepare(name: str, value: Any) -> Any:
            if name in written:
                return pytree.tree_map_only(Traced, self.written, value)
            return pytree.tree_map_only(Traced, _row_major, value) if contiguous else value

        args = [prepare(a.name, x) for a, x in zip(op._schema.arguments, args, strict=False)]
        return args, {name: prepare(name, x) for name, x in kwargs.items()}

    def written(self, x: Traced) -> Written:
        memref = memory.memref_of(x)
        return Written(f"mut {memref}", memref.type, x.dtype, x.fake)

    def call(self, invocation: Invocation, fake: Any, ordered: bool, used: Any = None) -> Any:
        """Emits the call. Its value has the structure of `fake`, less the items not `used`."""
        fetches = self.plan_fetches(invocation, fake, used)
        symbol, arguments, operand_types = self.declare(invocation, fetches)
        # Objects may be views of each other, and nothing tells the compiler so.
        ordered = ordered or any(isinstance(x, Opaque) for x in invocation.operands)
        result_types = [fetch.type for fetch in fetches.values()]
        signature = f"({', '.join(operand_types)}) -> ({', '.join(result_types)})"
        callee = f"{'ordered ' * ordered}{symbol}"
        text = f"hop.call {callee}({arguments}){self.builder.attributes()} : {signature}"
        return self.receive(fake, fetches, self.builder.values(text, result_types))

    def plan_fetches(self, invocation: Invocation, fake: Any, used: Any) -> dict[Any, Fetch]:
        """By their paths in `fake`, the parts of a call's value that are not known beforehand."""
        fetches = {}
        for path, leaf in pytree.tree_flatten_with_path(fake)[0]:
            is_known = leaf is None or isinstance(leaf, bool | int | float)
            if not is_known and (used is None or not path or _key(path[0]) in used):
                source = "r" + "".join(f"[{_key(step)!r}]" for step in path)
                fetches[path] = self._fetch(source, leaf, invocation)
        return fetches

    def _fetch(self, source: str, fake: Any, invocation: Invocation) -> Fetch:
        if isinstance(fake, sizes.SYMBOLIC):
            type = sizes.scalar_type(sizes.plain(fake))
            return Fetch(source, fake, type, SCALAR_KINDS[type])
        is_seed = "attention" in invocation.name and memory.may_be_seed(fake)
        native = memory.is_native(fake, self.device) and not is_seed
        # The program may overwrite or free a memref, so it shares memory with no other value.
        if (storage := memory.storage_of(fake)) and any(
            memory.storage_of(getattr(x, "fake", None)) == storage
            for x in invocation.operands
            if native or not isinstance(x, Opaque)
        ):
            source = f"clone({source})"
        if native:
            return Fetch(source, fake, memory.traced_type(fake), "t")
        return Fetch(source, fake, Opaque.TYPE, "o")

    def declare(
        self, invocation: Invocation, fetches: dict[Any, Fetch]
    ) -> tuple[str, str, list[str]]:
        """The symbol of the custom op, the arguments of a call, and the types of their operands."""
        operands = [x if isinstance(x, Written) else self.lower(x) for x in invocation.operands]
        parameters = ", ".join(
            f"a{i} = {'mut ' * isinstance(x, Written)}{x.type}" for i, x in enumerate(operands)
        )
        signature = f"({parameters}) -> ({', '.join(fetch.type for fetch in fetches.values())})"
        sources = tuple(fetch.source for fetch in fetches.values())
        operand_kinds = "".join(map(kind_of, invocation.operands))
        key = (invocation.source, sources, signature, operand_kinds)
        if key not in self._symbols:
            target = f"{invocation.name}#{len(self.custom_ops)}"
            self._symbols[key] = "@" + quote(target)
            local = " attributes {weft.local}" * invocation.is_local
            self.builder.declarations.append(
                f"hop.custom_op {self._symbols[key]}{signature}{local}"
            )
            result_kinds = "".join(fetch.kind for fetch in fetches.values())
            function = invocation.function(list(fetches.values()))
            self.custom_ops.append((target, function, operand_kinds, result_kinds))
        arguments = ", ".join(
            f"a{i} = {x.text if isinstance(x, Written) else x}" for i, x in enumerate(operands)
        )
        # Views of the bases of an auto_functionalized_v2 are not operands.
        typed = [x for x in operands if isinstance(x, Value) or not x.text.startswith("base")]
        return self._symbols[key], arguments, [x.type for x in typed]

    def receive(self, fake: Any, fetches: dict[Any, Fetch], results: Sequence[Value]) -> Any:
        values = {
            path: self._adopt(result, fetch)
            for (path, fetch), result in zip(fetches.items(), results, strict=True)
        }

        def value_at(path: Any, leaf: Any) -> Any:
            return values.get(path, leaf if isinstance(leaf, bool | int | float) else None)

        return pytree.tree_map_with_path(value_at, fake)

    def _adopt(self, result: Value, fetch: Fetch) -> Any:
        if fetch.kind == "t":
            return memory.adopt(self.builder, result, fetch.fake)
        if fetch.kind == "o":
            return self.adopt_object(result, fetch.fake)
        sizes.bind(self.builder, sizes.plain(fetch.fake), result)
        return sizes.plain(fetch.fake)

    def adopt_object(self, value: Value, fake: Any) -> Opaque:
        """Also asks a tensor for those of its sizes that nothing else has defined."""
        x = Opaque(value.name, fake)
        for axis, size in enumerate(fake.shape if isinstance(fake, torch.Tensor) else ()):
            if not sizes.is_bound(self.builder, sizes.plain(size)):
                self.call(Invocation(torch.Tensor.size, (x, axis), {}), size, False)
        return x

    def item(self, x: Opaque) -> Value:
        """The only element of a tensor that the program cannot read."""
        type = scalar_type_of(x.fake.dtype)
        fetches = {(): Fetch("r", None, type, SCALAR_KINDS[type])}
        invocation = Invocation(torch.Tensor.item, (x,), {})
        symbol, arguments, _ = self.declare(invocation, fetches)
        text = f"hop.call ordered {symbol}({arguments}) : ({types([x])}) -> {type}"
        return self.builder.value(text, type)


def _key(step: Any) -> Any:
    return step.key if isinstance(step, pytree.MappingKey) else step.idx


def _row_major(x: Traced) -> Tensor:
    if x.strides == memory.row_major(x.shape):
        return x
    return Tensor(x.builder, x.name, x.shape, x.dtype)
