"""PyTorch's symbolic integers, floats and booleans, as host arithmetic.

They stay sympy expressions until an op needs one. A symbol gets its value from `bind`.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Iterable
from typing import Any

import sympy
import torch
from sympy.logic.boolalg import BooleanAtom
from torch.utils._sympy import functions

from .builder import Builder, Shape, Size, Value, names, quote

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)

# By the name of the sympy function: the op for integers, and the op for floats if there is one.
_ARITHMETIC = {
    "Add": ("addi", "addf"),
    "Mul": ("muli", "mulf"),
    "Max": ("maxsi", "maximumf"),
    "Min": ("minsi", "minimumf"),
    "FloorDiv": ("floordivsi", ""),
    "CleanDiv": ("floordivsi", ""),
    "CeilDiv": ("ceildivsi", ""),
    "IntTrueDiv": ("", "divf"),
    "FloatTrueDiv": ("", "divf"),
    "And": ("andi", ""),
    "Or": ("ori", ""),
}
_FLOAT_FUNCTIONS = {"OpaqueUnaryFn_sqrt": "sqrt", "FloatPow": "powf"}
_ROUNDINGS = {"TruncToInt": "trunc", "FloorToInt": "floor", "CeilToInt": "ceil"}
_OTHERS = ("Mod", "PythonMod", "Not", "ToFloat", "Identity", "Piecewise", "ExprCondPair")
_FUNCTIONS = {*_ARITHMETIC, *_FLOAT_FUNCTIONS, *_ROUNDINGS, *_OTHERS}
_PREDICATES = {
    "==": ("eq", "oeq"),
    "!=": ("ne", "une"),
    "<": ("slt", "olt"),
    "<=": ("sle", "ole"),
    ">": ("sgt", "ogt"),
    ">=": ("sge", "oge"),
}


def plain(x: Any) -> Any:
    """A Python number or a sympy expression. Unlike a SymInt it can be compared without a guard."""
    if isinstance(x, SYMBOLIC):
        x = x.node.expr
    if isinstance(x, sympy.Integer):
        return int(x)
    if isinstance(x, sympy.Float):
        return float(x)
    return bool(x) if isinstance(x, BooleanAtom) else x


def plain_shape(sizes: Iterable[Any]) -> Shape:
    return tuple([size if type(size) is int else plain(size) for size in sizes])


def product(sizes: Iterable[Size]) -> Size:
    total: Size = 1
    for size in sizes:
        total *= size
    return plain(total)


def floor_divide(a: Size, b: Size) -> Size:
    if isinstance(a, int) and isinstance(b, int):
        return a // b
    return plain(functions.FloorDiv(sympy.sympify(a), sympy.sympify(b)))


def scalar_type(x: Any) -> str:
    """The IR type of a number or an expression."""
    if isinstance(x, bool) or not isinstance(x, int | float | sympy.Expr):
        return "i1"
    if isinstance(x, sympy.Expr):
        return "index" if x.is_integer else "f64"
    return "index" if isinstance(x, int) else "f64"


def is_bound(builder: Builder, x: Any) -> bool:
    """Whether `x` can be computed at the insertion point."""
    if not isinstance(x, sympy.Basic) or x in builder.known:
        return True
    if x.is_Atom:
        return not x.is_Symbol
    has_op = x.is_Relational or x.func.__name__ in _FUNCTIONS or _is_small_power(x)
    return has_op and all(is_bound(builder, arg) for arg in x.args)


def _is_small_power(x: Any) -> bool:
    is_power = x.func.__name__ in ("Pow", "PowByNatural")
    return is_power and bool(x.args[0].is_integer) and x.args[1] in range(1, 9)


def bind(builder: Builder, x: Any, value: Value) -> None:
    """States that `value` is `x`: this defines `x`, or else is checked when the program runs."""
    if not is_bound(builder, x):
        builder.known[x] = value
    elif (expected := scalar(builder, x)) is not value and value.type != "f64":
        equal = builder.value(f"arith.cmpi eq, {value}, {expected} : {value.type}", "i1")
        check(builder, equal, f"expected {x}, as when the graph was traced")


def check(builder: Builder, condition: Value, message: str) -> None:
    builder.statement(f"cf.assert {condition}, {quote(message)}")


def mixed(builder: Builder, sizes: Iterable[Size]) -> str:
    """A list of constants and index values: `[8, %n]`."""
    return f"[{', '.join([index(builder, size) for size in sizes])}]"


def index(builder: Builder, size: Size) -> str:
    size = size if type(size) is int else plain(size)
    return str(size) if isinstance(size, int) else scalar(builder, size).name


def scalar(builder: Builder, x: Any) -> Value:
    """A number or an expression as an index, f64 or i1 value."""
    x = plain(x)
    key = x if isinstance(x, sympy.Basic) else repr(x)
    if key not in builder.known:
        builder.known[key] = _compute(builder, x)
    return builder.known[key]


def _compute(builder: Builder, x: Any) -> Value:
    if isinstance(x, bool):
        return builder.value(f"arith.constant {str(x).lower()}", "i1")
    if isinstance(x, int):
        return builder.value(f"arith.constant {x} : index", "index")
    if isinstance(x, float | sympy.Number):
        return builder.value(f"arith.constant 0x{struct.pack('>d', float(x)).hex()} : f64", "f64")
    if x.is_Relational:
        return _compare(builder, x)
    if x.is_Mul and x.is_integer and (parts := x.as_numer_denom())[1] != 1:
        return _combine(builder, "floordivsi", [scalar(builder, part) for part in parts])
    if (name := x.func.__name__) in _ARITHMETIC:
        return _arithmetic(builder, x, *_ARITHMETIC[name])
    if name in _FLOAT_FUNCTIONS:
        return _math(builder, _FLOAT_FUNCTIONS[name], x.args)
    if name in _ROUNDINGS:
        rounded = _math(builder, _ROUNDINGS[name], x.args)
        return to_index(builder, builder.value(f"arith.fptosi {rounded} : f64 to i64", "i64"))
    return _special(builder, name, *x.args)


def _math(builder: Builder, function: str, args: Iterable[Any]) -> Value:
    operands = names(_real(builder, arg) for arg in args)
    return builder.value(f"math.{function} {operands} : f64", "f64")


def _special(builder: Builder, name: str, *args: Any) -> Value:
    match name, args:
        case "Mod" | "PythonMod", (a, b):
            return scalar(builder, a - floor_divide(a, b) * b)
        case "Pow" | "PowByNatural", (a, n):
            return _combine(builder, "muli", [scalar(builder, a)] * int(n))
        case "Not", (a,):
            return _combine(builder, "xori", [scalar(builder, a), scalar(builder, True)])
        case "ToFloat", (a,):
            return _real(builder, a)
        case "Identity", (a,):
            return scalar(builder, a)
        case "Piecewise", (first, otherwise):
            flag, yes, no = (scalar(builder, x) for x in (first.cond, first.expr, otherwise.expr))
            return builder.value(f"arith.select {flag}, {yes}, {no} : {yes.type}", yes.type)
    raise ValueError(f"nothing in the graph defines {name}{args or ''}")


def _combine(builder: Builder, op: str, operands: list[Value]) -> Value:
    def pair(a: Value, b: Value) -> Value:
        return builder.value(f"arith.{op} {a}, {b} : {a.type}", a.type)

    return functools.reduce(pair, operands)


def _arithmetic(builder: Builder, x: Any, for_integers: str, for_floats: str) -> Value:
    if for_integers and (not for_floats or x.is_integer):
        return _combine(builder, for_integers, [scalar(builder, arg) for arg in x.args])
    return _combine(builder, for_floats, [_real(builder, arg) for arg in x.args])


def _compare(builder: Builder, x: Any) -> Value:
    for_integers, for_floats = _PREDICATES[x.rel_op]
    if scalar_type(x.lhs) == scalar_type(x.rhs) != "f64":
        a, b = scalar(builder, x.lhs), scalar(builder, x.rhs)
        return builder.value(f"arith.cmpi {for_integers}, {a}, {b} : {a.type}", "i1")
    a, b = _real(builder, x.lhs), _real(builder, x.rhs)
    return builder.value(f"arith.cmpf {for_floats}, {a}, {b} : f64", "i1")


def _real(builder: Builder, x: Any) -> Value:
    value = scalar(builder, float(x) if x.is_Number else x)
    if value.type == "f64":
        return value
    return builder.value(f"arith.sitofp {to_i64(builder, value)} : i64 to f64", "f64")


def to_i64(builder: Builder, value: Value) -> Value:
    return builder.value(f"arith.index_cast {value} : index to i64", "i64")


def to_index(builder: Builder, value: Value) -> Value:
    return builder.value(f"arith.index_cast {value} : i64 to index", "index")
