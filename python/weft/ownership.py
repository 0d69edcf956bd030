"""A program may overwrite what a custom op returns, and its expendable inputs, so nothing else may
hold that memory."""

from __future__ import annotations

import sys
from typing import Any

import torch
from torch._prims_common import clone_preserve_strides


def _holders(x: torch.Tensor) -> tuple[int, int, bool]:
    """Of its storage, in C++ and in Python; and whether that owns its memory or borrows it."""
    storage = x.untyped_storage()
    return (
        torch._C._storage_Use_Count(storage._cdata),
        sys.getrefcount(storage),
        storage.resizable(),
    )


_UNSHARED = _holders(torch.empty(1, device="cpu"))


def owned(x: torch.Tensor) -> torch.Tensor:
    """`x`, or a copy if the op kept its storage. `x` must be the caller's only tensor on it."""
    return x if _holders(x) == _UNSHARED else _copy(x)


def _references(inputs: list[torch.Tensor], position: int) -> tuple[int, ...]:
    """To the tensor from Python and from C++, and to its storage."""
    x: Any = inputs[position]
    return sys.getrefcount(x), x._use_count(), *_holders(x)


_ONLY_LISTED = _references([torch.empty(1, device="cpu")], 0)


def take_over(inputs: list[torch.Tensor], position: int) -> None:
    """Replaces an input with a copy, unless only the list holds it and its memory."""
    if _references(inputs, position) != _ONLY_LISTED:
        inputs[position] = _copy(inputs[position])


def _copy(x: torch.Tensor) -> torch.Tensor:
    if torch.distributed.is_available():  # What holds it may be a collective in flight.
        torch.ops._c10d_functional.wait_tensor(x)
    copy: torch.Tensor = clone_preserve_strides(x)
    return copy
