"""Elementwise ops and their _foreach_ forms.

As in eager, operands take a common dtype, 16-bit floats then widen to f32, and the result rounds
once. So a formula sees tensors of one dtype where the op has tensors, and numbers where it has
numbers.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..rules import TENSOR_RULES, Result, require, rule
from ..sizes import scalar_type
from ..tensor import Operand, Tensor, compute_dtype, elementwise, full, where

Formula = Callable[..., Tensor]


def _is_float(x: Tensor) -> bool:
    return x.dtype.is_floating_point


def scaled(x: Any, factor: Operand) -> Any:
    return x if not isinstance(factor, Tensor) and factor == 1 else x * factor


def _promote(x: Any, out: Result) -> Any:
    if not isinstance(x, Tensor):
        return x
    # A tensor without axes counts as a number, and those are not rounded to 16 bits.
    return (x.to(out.dtype) if x.shape else x).to(compute_dtype(out.dtype))


def _promoting(formula: Formula, operand_count: int) -> Callable[..., Tensor]:
    """The first `operand_count` arguments become tensors even if they are numbers."""

    def apply(out: Result, *args: Any, **kwargs: Any) -> Tensor:
        dtype = compute_dtype(out.dtype)
        operands = [
            _promote(x, out)
            if isinstance(x, Tensor) or i >= operand_count
            else full(out.builder, x, out.shape, dtype)
            for i, x in enumerate(args)
        ]
        return formula(*operands, **{name: _promote(x, out) for name, x in kwargs.items()})

    return apply


def _register(formulas: dict[str, Formula], operand_count: int = 1) -> None:
    for overloads, formula in formulas.items():
        rule(overloads)(_promoting(formula, operand_count))


# Arithmetic


def _add(a: Tensor, b: Tensor, alpha: Operand = 1) -> Tensor:
    return a | scaled(b, alpha) if a.dtype == torch.bool else a + scaled(b, alpha)


def _wrong_sign(rest: Tensor, divisor: Tensor) -> Tensor:
    """Where truncating division and flooring division differ."""
    return rest.ne(0) & ((rest < 0) ^ (divisor < 0))


def _remainder(a: Tensor, b: Tensor) -> Tensor:
    rest = a.fmod(b)
    return where(_wrong_sign(rest, b), rest + b, rest)


def _floor_divide(a: Tensor, b: Tensor) -> Tensor:
    if not _is_float(a):
        return elementwise("arith." + a.choose("", "floordivsi", "divui"), a, b)
    # floor(a / b) would be one too large where the quotient rounds up to an integer.
    rest = a.fmod(b)
    quotient = (a - rest) / b
    quotient = where(_wrong_sign(rest, b), quotient - 1, quotient).math("roundeven")
    return where(b.eq(0), a / b, quotient.math("copysign", a / b))


def _divide(a: Tensor, b: Tensor, rounding_mode: str | None = None) -> Tensor:
    if rounding_mode == "floor":
        return _floor_divide(a, b)
    return (a / b).math("trunc") if rounding_mode and _is_float(a) else a / b


_POWERS: dict[float, Callable[[Tensor], Tensor]] = {
    1: lambda x: x,
    2: lambda x: x * x,
    3: lambda x: x * x * x,
    0.5: lambda x: x.math("sqrt"),
    -0.5: lambda x: x.math("rsqrt"),
    -1: lambda x: 1 / x,
    -2: lambda x: 1 / (x * x),
}


def power(x: Tensor, exponent: Any) -> Tensor:
    if isinstance(exponent, int | float) and exponent in _POWERS:
        return _POWERS[exponent](x)
    require(_is_float(x))
    return x.math("powf", exponent)


def _shift(x: Tensor, count: Tensor, left: bool) -> Tensor:
    width = 8 * x.dtype.itemsize
    inside = (count >= 0) & (count < width)
    if left or x.dtype == torch.uint8:
        return where(inside, x << count if left else x >> count, 0)
    return x >> where(inside, count, width - 1)


def sign(x: Tensor) -> Tensor:
    return x if x.dtype == torch.bool else (x > 0).to(x.dtype) - (x < 0).to(x.dtype)


def _clamp(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    x = x if min is None else x.maximum(min)
    return x if max is None else x.minimum(max)


def _lerp(start: Tensor, end: Tensor, weight: Tensor) -> Tensor:
    """Exact at both ends."""
    near = abs(weight) < 0.5
    return where(near, weight, weight - 1).math("fma", end - start, where(near, start, end))


def _rounding(function: str) -> Formula:
    return lambda x: x.math(function) if _is_float(x) else x


def _nan_to_num(out: Result, x: Tensor, nan: Any = None, high: Any = None, low: Any = None) -> Any:
    if not _is_float(x):
        return x
    limit = torch.finfo(x.dtype).max
    y = where(x.eq(math.inf), limit if high is None else high, x)
    y = where(x.eq(-math.inf), -limit if low is None else low, y)
    return where(x.ne(x), nan or 0.0, y)


# Activations


def sigmoid(x: Tensor) -> Tensor:
    return 1 / (1 + (-x).math("exp"))


def _softplus(x: Tensor, beta: Operand = 1, threshold: Operand = 20) -> Tensor:
    z = scaled(x, beta)
    return where(z > threshold, x, z.math("exp").math("log1p") / beta)


def _softplus_backward(g: Tensor, x: Tensor, beta: Operand, threshold: Operand) -> Tensor:
    z = scaled(x, beta)
    return where(z > threshold, g, g * sigmoid(z))


_GELU_SCALE, _GELU_CUBIC = math.sqrt(2 / math.pi), 0.044715


def _gelu_gate(x: Tensor, approximate: str) -> Tensor:
    """2 * P(N(0, 1) <= x) - 1."""
    if approximate == "tanh":
        return (_GELU_SCALE * (x + _GELU_CUBIC * (x * x * x))).math("tanh")
    return (x * math.sqrt(0.5)).math("erf")


def _gelu_backward(g: Tensor, x: Tensor, approximate: str = "none") -> Tensor:
    gate = _gelu_gate(x, approximate)
    if approximate == "tanh":
        density = (1 - gate * gate) * (0.5 * _GELU_SCALE) * (1 + 3 * _GELU_CUBIC * (x * x))
    else:
        density = (x * x * -0.5).math("exp") * (1 / math.sqrt(2 * math.pi))
    return g * (0.5 * (1 + gate) + x * density)


def _silu_backward(g: Tensor, x: Tensor) -> Tensor:
    s = sigmoid(x)
    return g * s * (1 + x * (1 - s))


def _elu(x: Tensor, alpha: Any = 1, scale: Any = 1, input_scale: Any = 1) -> Tensor:
    return where(x > 0, scaled(x, scale), scaled(x, input_scale).math("expm1") * (alpha * scale))


_MATH_FUNCTIONS = "sqrt rsqrt exp exp2 expm1 log log2 log10 log1p erf erfc sin cos tan asin acos \
atan sinh cosh tanh asinh acosh atanh"

_register({name: operator.methodcaller("math", name) for name in _MATH_FUNCTIONS.split()})
_register(
    {
        "neg": operator.neg,
        "abs": abs,
        "sign sgn": sign,
        "bitwise_not": operator.invert,
        "reciprocal": lambda x: 1 / x,
        "floor": _rounding("floor"),
        "ceil": _rounding("ceil"),
        "trunc": _rounding("trunc"),
        "round": _rounding("roundeven"),
        "frac": lambda x: x - x.math("trunc"),
        "pow.Tensor_Tensor pow.Scalar": power,
        "clamp clamp.Tensor clamp_min clamp_min.Tensor": _clamp,
        "clamp_max clamp_max.Tensor": Tensor.minimum,
        "addcmul": lambda x, a, b, value=1: x + scaled(a, value) * b,
        "addcdiv": lambda x, a, b, value=1: x + scaled(a, value) / b,
        "relu": lambda x: x.maximum(0),
        "threshold": lambda x, threshold, value: where(x <= threshold, value, x),
        "threshold_backward": lambda g, x, threshold: where(x <= threshold, 0, g),
        "leaky_relu": lambda x, slope=0.01: where(x > 0, x, x * slope),
        "leaky_relu_backward": lambda g, x, slope, _: where(x > 0, g, g * slope),
        "hardtanh": lambda x, low=-1, high=1: _clamp(x, low, high),
        "hardtanh_backward": lambda g, x, low, high: where((x <= low) | (x >= high), 0, g),
        "hardsigmoid": lambda x: _clamp(x + 3, 0, 6) / 6,
        "hardswish": lambda x: x * _clamp(x + 3, 0, 6) / 6,
        "sigmoid": sigmoid,
        "sigmoid_backward": lambda g, y: g * (1 - y) * y,
        "tanh_backward": lambda g, y: g * (1 - y * y),
        "silu": lambda x: x / (1 + (-x).math("exp")),
        "silu_backward": _silu_backward,
        "gelu": lambda x, approximate="none": 0.5 * x * (1 + _gelu_gate(x, approximate)),
        "gelu_backward": _gelu_backward,
        "softplus": _softplus,
        "softplus_backward": _softplus_backward,
        "mish": lambda x: x * x.math("exp").math("log1p").math("tanh"),
        "elu": _elu,
        "native_dropout_backward": lambda g, mask, scale: g * mask * scale,
    }
)
_register(
    {
        "add.Tensor add.Scalar": _add,
        "sub.Tensor sub.Scalar": lambda a, b, alpha=1: a - scaled(b, alpha),
        "rsub.Tensor rsub.Scalar": lambda a, b, alpha=1: b - scaled(a, alpha),
        "mul.Tensor mul.Scalar": operator.mul,
        "div.Tensor div.Scalar div.Tensor_mode div.Scalar_mode true_divide.Tensor": _divide,
        "floor_divide floor_divide.Scalar": _floor_divide,
        "remainder.Tensor remainder.Scalar remainder.Scalar_Tensor": _remainder,
        "fmod.Tensor fmod.Scalar": Tensor.fmod,
        "maximum": Tensor.maximum,
        "minimum": Tensor.minimum,
        "atan2": lambda a, b: a.math("atan2", b),
        "copysign.Tensor copysign.Scalar": lambda a, b: a.math("copysign", b),
        "bitwise_and.Tensor bitwise_and.Scalar": operator.and_,
        "bitwise_or.Tensor bitwise_or.Scalar": operator.or_,
        "bitwise_xor.Tensor bitwise_xor.Scalar": operator.xor,
        "bitwise_left_shift.Tensor bitwise_left_shift.Tensor_Scalar __lshift__.Tensor "
        "__lshift__.Scalar": functools.partial(_shift, left=True),
        "bitwise_right_shift.Tensor bitwise_right_shift.Tensor_Scalar __rshift__.Tensor "
        "__rshift__.Scalar": functools.partial(_shift, left=False),
    },
    operand_count=2,
)
_register(
    {"lerp.Tensor lerp.Scalar": _lerp, "prims::fma": lambda a, b, c: a.math("fma", b, c)},
    operand_count=3,
)
rule("nan_to_num")(_nan_to_num)


@rule("pow.Tensor_Scalar")
def _power_of_tensor(out: Result, x: Tensor, exponent: Any) -> Tensor:
    # For f16 on the CPU, eager takes no square root, which differs from a power at -inf and -0.
    is_root = isinstance(exponent, float) and abs(exponent) == 0.5
    if is_root and out.dtype == torch.float16 and not out.fake.is_cuda:
        return x.to(out.dtype).widen().math("powf", exponent)
    return _promoting(power, 1)(out, x, exponent)


# Ops that do not promote to the dtype of their result


def _common_dtype(a: Tensor, b: Operand) -> torch.dtype:
    """torch.result_type: the operand with fewer axes matters only if it is of a higher kind."""

    def kind(dtype: torch.dtype) -> int:
        return 2 if dtype.is_floating_point else int(dtype != torch.bool)

    if not isinstance(b, Tensor):
        numbers = {"i1": torch.bool, "index": torch.int64, "f64": torch.get_default_dtype()}
        return max(a.dtype, numbers[scalar_type(b)], key=kind)
    if bool(a.shape) == bool(b.shape):
        return torch.promote_types(a.dtype, b.dtype)
    return max((a.dtype, b.dtype) if a.shape else (b.dtype, a.dtype), key=kind)


def _compare(predicate: Formula, out: Result, a: Tensor, b: Operand) -> Tensor:
    dtype = _common_dtype(a, b)
    return predicate(a.to(dtype), full(out.builder, b, out.shape, dtype))


def _logical(combine: Formula, out: Result, *operands: Tensor) -> Tensor:
    return combine(*(x.to(torch.bool) for x in operands))


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    _predicate = getattr(Tensor, _name, None) or getattr(operator, _name)
    rule(f"{_name}.Tensor {_name}.Scalar")(functools.partial(_compare, _predicate))

for _name, _op in {"and": "and_", "or": "or_", "xor": "xor", "not": "invert"}.items():
    rule(f"logical_{_name}")(functools.partial(_logical, getattr(operator, _op)))

rule("isnan")(lambda out, x: x.ne(x))
rule("isinf")(lambda out, x: abs(x).eq(math.inf) if _is_float(x) else x.ne(x))
rule("where.self")(
    lambda out, mask, a, b: where(mask.to(torch.bool), a.to(out.dtype), b.to(out.dtype))
)
rule("masked_fill.Scalar masked_fill.Tensor")(
    lambda out, x, mask, value: where(mask, full(out.builder, value, out.shape, out.dtype), x)
)


# _foreach_ ops


def _for_each(name: str, outs: Sequence[Result], *args: Any, **kwargs: Any) -> list[Tensor]:
    """An argument is a list with an item for each result, or the same for all."""
    columns = [arg if isinstance(arg, list) else [arg] * len(outs) for arg in args]
    return [TENSOR_RULES[name](*row, **kwargs) for row in zip(outs, *columns, strict=True)]


_FOREACH_OVERLOADS = {
    "add.Tensor": "add.List add.Scalar add.ScalarList add.Tensor",
    "sub.Tensor": "sub.List sub.Scalar sub.ScalarList",
    "mul.Tensor": "mul.List mul.Scalar mul.ScalarList mul.Tensor",
    "div.Tensor": "div.List div.Scalar div.ScalarList div.Tensor",
    "pow.Scalar": "pow.List pow.ScalarAndTensor",
    "pow.Tensor_Scalar": "pow.Scalar pow.ScalarList",
    "maximum": "maximum.List maximum.Scalar clamp_min.List clamp_min.Scalar",
    "minimum": "minimum.List minimum.Scalar clamp_max.List clamp_max.Scalar",
    "lerp.Tensor": "lerp.List lerp.Scalar lerp.ScalarList",
    "addcmul": "addcmul.Scalar addcmul.ScalarList",
    "addcdiv": "addcdiv.Scalar addcdiv.ScalarList",
    "copy": "copy",
    "zero": "zero",
    **{name: name for name in ("abs", "neg", "sign", "reciprocal", "sqrt", "rsqrt", "exp", "log")},
}
for _name, _overloads in _FOREACH_OVERLOADS.items():
    for _overload in _overloads.split():
        rule(f"_foreach_{_overload}")(functools.partial(_for_each, f"aten::{_name}"))
