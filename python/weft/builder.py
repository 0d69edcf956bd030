"""Writes IR text: types, SSA values, regions and locations."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import sympy
import torch

Size: TypeAlias = int | sympy.Expr
Shape: TypeAlias = tuple[Size, ...]

# The dtypes that weft computes with. Integers are signless in the IR; ops supply the sign.
ELEMENT_TYPES = {
    torch.float64: "f64",
    torch.float32: "f32",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.int64: "i64",
    torch.int32: "i32",
    torch.int16: "i16",
    torch.int8: "i8",
    torch.uint8: "i8",
    torch.bool: "i1",
}


def quote(text: str) -> str:
    """`text` as a string literal of the IR."""
    escaped = re.sub(rb'[^ -~]|["\\]', lambda c: b"\\%02X" % c[0][0], text.encode(errors="replace"))
    return f'"{escaped.decode()}"'


def extent(size: Size) -> str:
    """A size or stride as types spell it."""
    return str(size) if isinstance(size, int) else "?"


def shaped(shape: Shape, dtype: torch.dtype) -> str:
    """The inside of a tensor or memref type, such as `?x8xf32`."""
    return "x".join([*map(extent, shape), ELEMENT_TYPES[dtype]])


def tensor_type(shape: Shape, dtype: torch.dtype) -> str:
    return f"tensor<{shaped(shape, dtype)}>"


class Value:
    """An SSA value. Values compare by identity."""

    __slots__ = ("name", "type")

    def __init__(self, name: str, type: str) -> None:
        self.name = name
        self.type = type

    def __str__(self) -> str:
        return self.name


def names(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def types(values: Iterable[Value]) -> str:
    return ", ".join(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    """The operands of a terminator: `%a, %b : A, B`, or nothing."""
    return f"{names(values)} : {types(values)}" if values else ""


class Builder:
    """Collects the text of one module, whose only function is @main."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self.parameters: list[str] = []
        self.lines: list[str] = []
        # What has been emitted and dominates the insertion point, under keys of its users' choice.
        self.known: dict[Any, Any] = {}
        self.cost: float | None = None  # In microseconds, for the next op that asks.
        self._value_count = 0
        self._locations: dict[tuple[str, int], str] = {}
        self._location = ""

    def set_location(self, file: str, line: int) -> None:
        alias = self._locations.setdefault((file, line), f"#line{len(self._locations)}")
        self._location = f" loc({alias})"

    def attributes(self, *own: str) -> str:
        """The attribute dictionary of an op that does a node's work."""
        if self.cost is not None:
            own, self.cost = (*own, f"weft.cost = {self.cost:e}"), None
        return f" {{{', '.join(own)}}}" if own else ""

    def fresh(self, type: str) -> Value:
        """A value that the caller will define."""
        self._value_count += 1
        return Value(f"%{self._value_count}", type)

    def parameter(self, type: str, attributes: str = "") -> Value:
        value = self.fresh(type)
        self.parameters.append(f"{value}: {type} {attributes}")
        return value

    def statement(self, text: str, results: Sequence[Value] = ()) -> None:
        prefix = f"{names(results)} = " if results else ""
        self.lines.append(f"{prefix}{text}{self._location}")

    def define(self, text: str) -> str:
        """Emits an op with one result, and returns the result's name."""
        self._value_count += 1
        name = f"%{self._value_count}"
        self.lines.append(f"{name} = {text}{self._location}")
        return name

    def value(self, text: str, type: str) -> Value:
        return Value(self.define(text), type)

    def values(self, text: str, result_types: Iterable[str]) -> list[Value]:
        results = [self.fresh(type) for type in result_types]
        self.statement(text, results)
        return results

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        """Forgets on exit what became known inside, and restores the location."""
        count, location = len(self.known), self._location
        yield
        while len(self.known) > count:
            self.known.popitem()
        self._location = location

    @contextlib.contextmanager
    def region(self) -> Iterator[Region]:
        """Collects ops apart, for the caller to put in the op that holds them."""
        outer, region = self.lines, Region()
        self.lines = region.lines
        with self.scope():
            yield region
        self.lines = outer

    def finish(self, results: Sequence[Value]) -> str:
        self.statement(f"return {typed(results)}")
        return "\n".join(
            [
                *(f"{a} = loc({quote(f)}:{line}:1)" for (f, line), a in self._locations.items()),
                *self.declarations,
                f"func.func @main({', '.join(self.parameters)}) -> ({types(results)}) {{",
                *self.lines,
                "}\n",
            ]
        )


class Region:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(["{", *self.lines, "}"])
