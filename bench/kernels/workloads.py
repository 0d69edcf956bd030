"""Memory-bound programs over a matrix of `rows` by `columns`, as a front end would write them.

A backward pass is a program of its own, since it runs long after its forward pass.
"""

import math
from collections.abc import Callable

from tensors import Program, Size, Tensor, known

Workload = Callable[[Program, Size, Size, str], None]
WORKLOADS: dict[str, Workload] = {}


def workload(function: Workload) -> Workload:
    WORKLOADS[function.__name__] = function
    return function


def wide(p: Program, dtype: str, *shape: Size) -> Tensor:
    return p.input(shape, dtype).to("f32")


def row_mean(x: Tensor) -> Tensor:
    return x.reduce("sum", 1) / known(x.shape[1])


@workload
def copy(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([rows, columns], dtype))


@workload
def swiglu(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    gate, up = wide(p, dtype, rows, columns), wide(p, dtype, rows, columns)
    silu = gate / (gate.apply("arith.negf").apply("math.exp") + 1)
    p.output((silu.to(dtype).to("f32") * up).to(dtype))


@workload
def bias_add(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output((wide(p, dtype, rows, columns) + wide(p, dtype, columns)).to(dtype))


def normalize(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = (row_mean(x * x) + 1e-5).apply("math.rsqrt")
    return x * x.spread(scale, 1), scale


@workload
def rms_norm(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    normal, scale = normalize(wide(p, dtype, rows, columns))
    p.output((normal * wide(p, dtype, columns)).to(dtype), scale)


@workload
def residual_rms_norm(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    total = (wide(p, dtype, rows, columns) + wide(p, dtype, rows, columns)).to(dtype)
    normal, _ = normalize(total.to("f32"))
    p.output(total, (normal * wide(p, dtype, columns)).to(dtype))


@workload
def rms_norm_backward(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    x, grad = wide(p, dtype, rows, columns), wide(p, dtype, rows, columns)
    scale = x.spread(p.input([rows], "f32"), 1)
    normal, inner = x * scale, grad * wide(p, dtype, columns)
    p.output(((inner - normal * x.spread(row_mean(inner * normal), 1)) * scale).to(dtype))
    p.output((grad * normal).reduce("sum", 0).to(dtype))


@workload
def layer_norm(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    x = wide(p, dtype, rows, columns)
    mean = row_mean(x)
    normal, scale = normalize(x - x.spread(mean, 1))
    p.output((normal * wide(p, dtype, columns) + wide(p, dtype, columns)).to(dtype), mean, scale)


@workload
def layer_norm_backward(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    x, grad = wide(p, dtype, rows, columns), wide(p, dtype, rows, columns)
    mean, scale = (x.spread(p.input([rows], "f32"), 1) for _ in range(2))
    normal, inner = (x - mean) * scale, grad * wide(p, dtype, columns)
    centered = inner - x.spread(row_mean(inner), 1)
    p.output(((centered - normal * x.spread(row_mean(inner * normal), 1)) * scale).to(dtype))
    p.output((grad * normal).reduce("sum", 0).to(dtype), grad.reduce("sum", 0).to(dtype))


def shift_and_sum(x: Tensor, axis: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    maximum = x.reduce("max", axis)
    shifted = x - x.spread(maximum, axis)
    powers = shifted.apply("math.exp")
    return maximum, shifted, powers, powers.reduce("sum", axis)


@workload
def softmax(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    _, _, powers, total = shift_and_sum(wide(p, dtype, rows, columns), 1)
    p.output((powers / powers.spread(total, 1)).to(dtype))


@workload
def column_softmax(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    _, _, powers, total = shift_and_sum(wide(p, dtype, rows, columns), 0)
    p.output((powers / powers.spread(total, 0)).to(dtype))


def labels(p: Program, rows: Size, columns: Size) -> Tensor:
    return p.input([rows, 1], "i64", values=(0, known(columns)))


@workload
def cross_entropy(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    maximum, shifted, _, total = shift_and_sum(wide(p, dtype, rows, columns), 1)
    log_total = total.apply("math.log")
    chosen = (shifted - shifted.spread(log_total, 1)).gather(1, labels(p, rows, columns))
    p.output(chosen.reduce("sum", 0, 1) / -known(rows), maximum, log_total)


@workload
def cross_entropy_backward(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    x = wide(p, dtype, rows, columns)
    maximum, log_total = (x.spread(p.input([rows], "f32"), 1) for _ in range(2))
    is_label = p.iota(1, x.shape, "i64").compare("eq", labels(p, rows, columns))
    grad = is_label.select(x.like(p.input([], "f32")), x.like(0))
    probability = (x - maximum - log_total).apply("math.exp")
    p.output((grad - probability * x.spread(grad.reduce("sum", 1), 1)).to(dtype))


@workload
def rope(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    """Of heads of 128, or of one head if they do not divide the columns."""
    width = 128 if known(columns) % 128 == 0 else known(columns) // 2 * 2
    x = wide(p, dtype, rows, max(known(columns) // max(width, 1), 1), width)
    cos, sin = (x.spread(wide(p, dtype, rows, width), 1) for _ in range(2))
    low, high = x.slice(2, 0, width // 2), x.slice(2, width // 2, width // 2)
    p.output((x * cos + high.apply("arith.negf").concat(2, low) * sin).to(dtype))


@workload
def interleaved_rope(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    heads = max(known(columns) // 128, 1)
    x = wide(p, dtype, rows, heads, 64, 2)
    even, odd = x.slice(3, 0, 1), x.slice(3, 1, 1)
    cos, sin = (even.spread(wide(p, dtype, rows, 64, 1), 1) for _ in range(2))
    p.output((even * cos - odd * sin).concat(3, even * sin + odd * cos).to(dtype))


@workload
def dropout(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    x, keep = wide(p, dtype, rows, columns), p.input([rows, columns], "f32").compare("ogt", 0)
    p.output(keep.select(x * 2, x.like(0)).to(dtype), keep)


@workload
def misaligned_add(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([rows, columns], dtype, offset=1) + p.input([rows, columns], dtype))


def reversed_rows(p: Program, rows: Size) -> Tensor:
    return p.iota(0, [rows], "i64").slice(0, known(rows) - 1, rows, -1)


@workload
def embedding(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    """Picks every row, so that all of the table counts."""
    table = p.input([rows, columns], dtype)
    p.output(table.gather(0, table.spread(reversed_rows(p, rows), 1)))


@workload
def embedding_backward(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    table, grad = (p.input([rows, columns], dtype) for _ in range(2))
    ids = grad.spread(p.input([rows], "i64", values=(0, known(rows))), 1)
    p.write(table.scatter("add", 0, ids, grad), table)


@workload
def index_add(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    """Adds to every row once, so that the order of the additions cannot show."""
    table, source = (p.input([rows, columns], dtype) for _ in range(2))
    p.write(table.scatter("add", 0, source.spread(reversed_rows(p, rows), 1), source), table)


def batch_normalize(p: Program, x: Tensor, dtype: str, *axes: int) -> None:
    count = math.prod(known(x.shape[axis]) for axis in axes)
    centered = x - x.spread(x.reduce("sum", *axes) / count, *axes)
    scale = ((centered * centered).reduce("sum", *axes) / count + 1e-5).apply("math.rsqrt")
    p.output((centered * x.spread(scale, *axes)).to(dtype), scale)


@workload
def batch_norm(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    """Of 256 channels with `columns` pixels each."""
    batch_normalize(p, wide(p, dtype, max(known(rows) // 256, 1), 256, columns), dtype, 0, 2)


@workload
def channels_last_batch_norm(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    batch_normalize(p, wide(p, dtype, rows, columns), dtype, 0)


@workload
def transpose(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([rows, columns], dtype).permute(1, 0))


@workload
def transpose_back(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([columns, rows], dtype).permute(1, 0))


@workload
def transposed_add(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    x, y = wide(p, dtype, rows, columns), wide(p, dtype, columns, rows)
    p.output((x + y.permute(1, 0)).to(dtype))


@workload
def column_sum(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([rows, columns], dtype).reduce("sum", 0))


@workload
def row_sum(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([rows, columns], dtype).reduce("sum", 1))


@workload
def full_sum(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    x = wide(p, dtype, rows, columns)
    p.output((x * x).reduce("sum", 0, 1))


@workload
def argmax(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([rows, columns], dtype).reduce("argmax", 1))


@workload
def cumsum(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    p.output(p.input([rows, columns], dtype, values=(0, 1)).scan("sum", 1))


@workload
def concat(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    first, second = (p.input([rows, columns], dtype) for _ in range(2))
    p.output(first.concat(1, second))


@workload
def adamw(p: Program, rows: Size, columns: Size, dtype: str) -> None:
    """One step on 48 parameters of different sizes, which together have the matrix's elements."""
    count = 48
    for i in range(count):
        size = 2 * known(rows) * known(columns) * (i + 1) // (count * (count + 1))
        weight, grad, mean = (p.input([size], dtype) for _ in range(3))
        square, step = p.input([size], dtype, values=(0, 1)), p.input([], "f32", values=(1, 9))
        g, next_step = grad.to("f32"), step + 1
        m = mean.to("f32") * 0.9 + g * 0.1
        v = square.to("f32") * 0.999 + g * g * 0.001
        first, second = (
            step.like(1) - step.like(beta).apply("math.powf", next_step) for beta in (0.9, 0.999)
        )
        change = m / first / ((v / second).apply("math.sqrt") + 1e-8)
        p.write((weight.to("f32") * 0.99999 - change * 0.001).to(dtype), weight)
        p.write(m.to(dtype), mean)
        p.write(v.to(dtype), square)
        p.write(next_step, step)
