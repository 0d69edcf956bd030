"""Training steps, forward and backward, as PyTorch traces them: a wait follows each collective."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

c10d = torch.ops._c10d_functional
WIDTH = 4096


@dataclass(frozen=True)
class Group:
    name: str
    size: int
    stride: int = 1

    def all_gather(self, x: Tensor) -> Tensor:
        return c10d.wait_tensor(c10d.all_gather_into_tensor(x, self.size, self.name))

    def reduce_scatter(self, x: Tensor) -> Tensor:
        return c10d.wait_tensor(c10d.reduce_scatter_tensor(x, "sum", self.size, self.name))

    def all_reduce(self, x: Tensor) -> Tensor:
        return c10d.wait_tensor(c10d.all_reduce(x, "sum", self.name))

    def all_to_all(self, x: Tensor) -> Tensor:
        splits = [x.shape[0] // self.size] * self.size
        return c10d.wait_tensor(c10d.all_to_all_single(x, splits, splits, self.name))


def same(x: Tensor) -> Tensor:
    return x


@dataclass(frozen=True)
class Parallelism:
    """What each rank holds of a layer, and where the layer communicates."""

    batches: int = 1  # independent parts of the rank's tokens
    shards: int = 1  # of each parameter
    splits: int = 1  # of the hidden width
    gather: Callable[[Tensor], Tensor] = same  # a parameter
    reduce: Callable[[Tensor], Tensor] = same  # its gradient
    dispatch: Callable[[Tensor], Tensor] = same  # what enters the two products
    combine: Callable[[Tensor], Tensor] = same  # what leaves them

    def inputs(self, layers: int, tokens: int) -> tuple[list[Tensor], list[list[Tensor]]]:
        def empty(*shape: int) -> Tensor:
            return torch.empty(shape, dtype=torch.bfloat16, device="meta")

        hidden, rows = 4 * WIDTH // self.splits, WIDTH // self.shards
        batches = [empty(tokens // self.batches, WIDTH) for _ in range(self.batches)]
        shapes = [(rows,), (rows, hidden), (rows, hidden)]
        return batches, [[empty(*shape) for shape in shapes] for _ in range(layers)]

    def step(self, batches: list[Tensor], layers: list[list[Tensor]]) -> list[Tensor]:
        saved = []
        for layer in layers:
            gain, up, down = map(self.gather, layer)
            entered = [self.dispatch(x * gain) for x in batches]
            hidden = [torch.relu(x @ up) for x in entered]
            saved.append((batches, entered, hidden))
            batches = [x + self.combine(h @ down.t()) for x, h in zip(batches, hidden, strict=True)]

        gradients = []
        for layer, activations in zip(reversed(layers), reversed(saved), strict=True):
            gain, up, down = map(self.gather, layer)
            parts, earlier = [], []
            for dy, x, entered, hidden in zip(batches, *activations, strict=True):
                dz = self.dispatch(dy)
                dh = (dz @ down) * hidden
                dx = self.combine(dh @ up.t())
                parts.append([dz.t() @ hidden, entered.t() @ dh, (dx * x).sum(0)])
                earlier.append(dy + dx * gain)
            batches = earlier
            gradients += [
                self.reduce(sum(rest, first)) for first, *rest in zip(*parts, strict=True)
            ]
        return batches + gradients


def strategies(ranks: int, group: Callable[[int, int], Group]) -> dict[str, Parallelism]:
    """`group(size, stride)` makes a line of the mesh."""
    world = group(ranks, 1)
    inner = group(min(8, ranks // 2), 1)
    outer = group(ranks // inner.size, inner.size)
    return {
        "data": Parallelism(reduce=world.all_reduce),
        "fsdp": Parallelism(shards=ranks, gather=world.all_gather, reduce=world.reduce_scatter),
        "tensor": Parallelism(batches=2, splits=ranks, combine=world.all_reduce),
        "2d": Parallelism(
            batches=2,
            shards=outer.size,
            splits=inner.size,
            gather=outer.all_gather,
            reduce=outer.reduce_scatter,
            combine=inner.all_reduce,
        ),
        "experts": Parallelism(batches=2, dispatch=world.all_to_all, combine=world.all_to_all),
    }
