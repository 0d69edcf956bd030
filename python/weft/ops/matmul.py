"""Matrix products."""

from __future__ import annotations

from typing import Any

import torch

from .. import nd
from ..rules import Result, require, rule
from ..tensor import Tensor
from .pointwise import scaled


@rule("mm bmm")
def _matmul(out: Result, a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    require(a.dtype.is_floating_point and a.dtype == b.dtype == out.dtype)
    # Eager's CPU kernels for 16-bit floats use instructions that a BLAS does not.
    require(out.fake.is_cuda or out.dtype.itemsize > 2)
    allowed = out.fake.is_cuda and torch.backends.cuda.matmul.fp32_precision == "tf32"
    return nd.matmul(a, b, bias, tf32=allowed and a.dtype == torch.float32)


@rule("addmm baddbmm")
def _add_matmul(out: Result, c: Tensor, a: Tensor, b: Tensor, beta: Any = 1, alpha: Any = 1) -> Any:
    if beta == alpha == 1 and c.shape == b.shape[-1:] and c.dtype == a.dtype:
        return _matmul(out, a, b, c)
    require(out.dtype.itemsize > 2)  # A 16-bit product would be rounded before the sum.
    product = scaled(_matmul(out, a, b), alpha)
    return product if beta == 0 else product + scaled(c.to(product.dtype), beta)


@rule("mv dot")
def _times_vector(out: Result, a: Tensor, vector: Tensor) -> Tensor:
    require(a.dtype != torch.bool)
    return nd.reduce("sum", a.widen() * vector.widen(), [a.rank - 1])
