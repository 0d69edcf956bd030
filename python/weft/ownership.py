"""A program may overwrite what a custom op returns, so nothing else may hold that memory."""

from __future__ import annotations

import torch
from torch._prims_common import clone_preserve_strides


def _holders(x: torch.Tensor) -> int:
    return int(torch._C._storage_Use_Count(x.untyped_storage()._cdata))


_UNSHARED = _holders(torch.empty(1, device="cpu"))


def owned(x: torch.Tensor) -> torch.Tensor:
    """`x`, or a copy if the op kept its storage. `x` must be the caller's only tensor on it."""
    if _holders(x) <= _UNSHARED:
        return x
    if torch.distributed.is_available():  # What holds it may be a collective in flight.
        torch.ops._c10d_functional.wait_tensor(x)
    copy: torch.Tensor = clone_preserve_strides(x)
    return copy
