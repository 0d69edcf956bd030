"""What the extension needs of PyTorch, by name. It links to none of PyTorch's libraries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

_guards: Any = torch._C._dynamo.guards

tensor_type = torch.Tensor
exchange_api = torch.Tensor.__dlpack_c_exchange_api__
empty_cpu = _guards._empty_strided_cpu
empty_cuda = _guards._empty_strided_cuda
reinterpret = _guards._reinterpret_tensor
exchange_device = torch.cuda._exchange_device

# In the order of the table in extension/values.c.
dtypes = (
    torch.float32,
    torch.bfloat16,
    torch.float16,
    torch.float64,
    torch.int64,
    torch.int32,
    torch.int16,
    torch.int8,
    torch.uint8,
    torch.bool,
)


def retype(
    base: torch.Tensor,
    sizes: Sequence[int],
    strides: Sequence[int],
    offset: int,
    dtype: torch.dtype,
) -> torch.Tensor:
    """A view of another dtype, which starts `offset` bytes after `base` does."""
    start = (base.storage_offset() * base.element_size() + offset) // dtype.itemsize
    view = torch.empty(0, dtype=dtype, device=base.device)
    return view.set_(base.untyped_storage(), start, sizes, strides)


def restride(x: torch.Tensor, strides: Sequence[int]) -> torch.Tensor:
    """Repairs the result of an op whose kernel and fake kernel disagree. -1 is an open stride."""
    return x.contiguous() if -1 in strides else x.new_empty_strided(x.shape, strides).copy_(x)
