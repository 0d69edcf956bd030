"""What `torch.compile(..., options={...})` may set, and what a compile reports."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from torch import fx


class Step(NamedTuple):
    """One thing that a compiled graph does when it runs."""

    kind: str  #: "kernel", "copy", "matmul", "call", "collective", "wait" or "host read".
    name: str  #: For a call the op that PyTorch runs, and for a copy the reason why it remains.
    location: str  #: "model.py:12:1", or "".


@dataclasses.dataclass(frozen=True)
class Report:
    """What became of one graph. `str(report)` is a summary for people."""

    ir: str  #: The graph, as weft received it.
    steps: tuple[Step, ...]  #: In program order; a loop's body counts once.
    kernels_compiled: int  #: Those that were not in the cache.
    summary: str

    def __str__(self) -> str:
        return self.summary

    def names(self, kind: str) -> list[str]:
        """The names of the steps of one kind."""
        return [step.name for step in self.steps if step.kind == kind]


@dataclasses.dataclass(frozen=True)
class Options:
    #: Called with the Report of each graph. `print` shows the summary.
    report: Callable[[Report], object] | None = None
    #: A folder in which each graph gets a folder, with its IR after each stage and its summary.
    dump: str | os.PathLike[str] | None = None
    #: All ranks run this program at the same sizes, so collectives may be merged and reordered.
    spmd: bool = False
    #: Overrides the scheduler's estimate for a node of the ATen graph: microseconds, or None.
    cost: Callable[[fx.Node], float | None] | None = None
    #: Options of the passes, as for weft-opt: "schedule-overlap{...} fuse{...}".
    passes: str = ""
    #: Whether launches may be replayed as CUDA graphs.
    cuda_graphs: bool = True
    #: Where kernels are kept: by default $WEFT_CACHE_DIR or ~/.cache/weft, and if "" nowhere.
    cache_dir: str | os.PathLike[str] | None = None

    @classmethod
    def from_mapping(cls, given: Mapping[str, Any] | None) -> Options:
        known = [field.name for field in dataclasses.fields(cls)]
        for name in given or ():
            if name not in known:
                raise ValueError(f"weft has no option {name!r}; it has {', '.join(known)}")
        return cls(**given or {})
