"""Runs a program's collectives on a PyTorch process group. extension/group.c calls this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import _resolve_process_group


class Transfer(NamedTuple):
    """See WeftTransfer. The tensors are contiguous vectors."""

    kind: str
    combiner: str
    input: torch.Tensor
    output: torch.Tensor
    peer: int
    send_counts: Sequence[int]
    receive_counts: Sequence[int]


class Group:
    """It looks its process group up on each use, since a name outlives the group that had it."""

    def __init__(self, name: Any, device: torch.device) -> None:
        self.name = name
        self.device = device

    def _resolve(self) -> Any:
        return _resolve_process_group(self.name)

    def is_alone(self) -> bool:
        """The runtime serves a group of one rank by itself."""
        return self._resolve().size() == 1

    def describe(self) -> tuple[str, int, int, Group]:
        group = self._resolve()
        return self.name, group.rank(), group.size(), self

    def nccl_communicator(self) -> int:
        """The group's ncclComm_t, or 0. PyTorch may create it only for a first collective."""
        backend = self._resolve()._get_backend(self.device)
        return backend._comm_ptr() if backend.name() == "nccl" else 0

    def start(self, transfers: Sequence[tuple[Any, ...]]) -> Callable[[], object]:
        """Returns the function that waits."""
        works = self._issue([Transfer(*transfer) for transfer in transfers])
        return lambda: [work.wait() for work in works]

    def _issue(self, batch: Sequence[Transfer]) -> list[Any]:
        """Makes the calls of PyTorch's functional collectives, so that an eager rank can join."""
        if len({(t.kind, t.combiner, t.input.dtype) for t in batch}) > 1:
            return [work for transfer in batch for work in self._issue([transfer])]
        group, first = self._resolve(), batch[0]
        inputs, outputs = [t.input for t in batch], [t.output for t in batch]
        if first.kind in ("all_reduce", "broadcast"):  # The group has these only in place.
            for transfer in batch:
                if transfer.output.data_ptr() != transfer.input.data_ptr():
                    transfer.output.copy_(transfer.input)
        match first.kind, len(batch):
            case "all_reduce", 1:
                return [group.allreduce(outputs, _reducing(dist.AllreduceOptions(), first))]
            case "all_reduce", _:
                options = _reducing(dist.AllreduceCoalescedOptions(), first)
                return [group.allreduce_coalesced(outputs, options)]
            case "all_gather", 1:
                return [group._allgather_base(first.output, first.input)]
            case "all_gather", _:
                return [group.allgather_into_tensor_coalesced(outputs, inputs)]
            case "reduce_scatter", _:
                options = _reducing(dist.ReduceScatterOptions(), first)
                return [group.reduce_scatter_tensor_coalesced(outputs, inputs, options)]
            case "broadcast", _:
                return [group.broadcast(t.output, t.peer) for t in batch]
            case "all_to_all", _:
                return [
                    group.alltoall_base(t.output, t.input, t.receive_counts, t.send_counts)
                    for t in batch
                ]
        raise ValueError(f"a process group cannot start a {first.kind}")


def _reducing(options: Any, transfer: Transfer) -> Any:
    options.reduceOp = getattr(dist.ReduceOp, transfer.combiner.upper())
    return options
