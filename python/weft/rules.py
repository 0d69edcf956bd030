"""The tables that say how each op is translated. An op in neither is called in PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import sympy
import torch

from .builder import Builder, Shape, Size
from .sizes import plain

Rule = TypeVar("Rule", bound=Callable[..., Any])


class UnsupportedError(Exception):
    """Raised by a rule that leaves its op to PyTorch after all."""


class Result(NamedTuple):
    """What a rule must produce. Its return value is converted and broadcast to this."""

    builder: Builder
    shape: Shape
    dtype: torch.dtype
    fake: torch.Tensor


# rule(result or list of results, *args, **kwargs), for ops that only compute tensors.
TENSOR_RULES: dict[str, Callable[..., Any]] = {}
# rule(translator, node, *args, **kwargs), for ops with effects, subgraphs or scalar results.
NODE_RULES: dict[str, Callable[..., Any]] = {}


def qualified(name: str, namespace: str = "aten") -> str:
    """The name of an overload as PyTorch spells it: "add.Tensor" is "aten::add.Tensor"."""
    return name if "::" in name else f"{namespace}::{name}"


def name_of(target: Any) -> str:
    if isinstance(target, torch._ops.OpOverload):
        return target._name
    if isinstance(target, torch._ops.HigherOrderOperator):
        return f"higher_order::{target.name()}"
    return f"python::{getattr(target, '__name__', type(target).__name__)}"


def _registrar(table: dict[str, Any], overloads: str, namespace: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        table.update({qualified(name, namespace): function for name in overloads.split()})
        return function

    return register


def rule(overloads: str) -> Callable[[Rule], Rule]:
    return _registrar(TENSOR_RULES, overloads, "aten")


def node_rule(overloads: str, namespace: str = "aten") -> Callable[[Rule], Rule]:
    return _registrar(NODE_RULES, overloads, namespace)


def require(condition: object) -> None:
    """Leaves the op to PyTorch unless `condition` holds."""
    if not condition:
        raise UnsupportedError


def axis_of(dim: int, rank: int) -> int:
    return dim % max(rank, 1)


def axes_of(dims: int | Sequence[int] | None, rank: int) -> list[int]:
    """The axes that a reduction's `dim` names, in order. None or no dims means all."""
    dims = [dims] if isinstance(dims, int) else dims
    return sorted(dim % rank for dim in dims) if dims and rank else list(range(rank))


def from_end(position: Size, size: Size) -> Size:
    """`position`, counted from the end if it is negative."""
    if isinstance(position, int):
        return plain(position + size) if position < 0 else position
    return plain(sympy.Piecewise((position + size, position < 0), (position, True)))
