"""The entry point for torch.compile."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._functorch import config as functorch_config
from torch._functorch.partitioners import min_cut_rematerialization_partition

from .compiler import compile_graph
from .decompositions import DECOMPOSITIONS
from .options import Options
from .rules import name_of


def backend(
    module: fx.GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """What `backend="weft"` names. `options` has fields of `weft.Options`.

    `mode` selects among Inductor's settings, and changes nothing here.
    """
    settings = Options.from_mapping(options)

    def compile_aten(graph: fx.GraphModule, _: Sequence[Any]) -> Any:
        return compile_graph(graph, settings)

    return aot_autograd(
        fw_compiler=compile_aten,
        decompositions=DECOMPOSITIONS,
        partition_fn=_partition,
        keep_inference_input_mutations=True,
    )(module, example_inputs)


def _respell_views(graph: fx.Graph) -> None:
    """The partitioner recomputes nothing across a view that it does not know to be free."""
    aten = torch.ops.aten
    for node in graph.nodes:
        if node.target is aten.detach.default:
            node.target = aten.alias.default
        elif node.target is aten.transpose.int and (axes := list(range(node.meta["val"].dim()))):
            x, a, b = node.args
            axes[a], axes[b] = axes[b], axes[a]
            node.target, node.args = aten.permute.default, (x, axes)


def _partition(joint: fx.GraphModule, *args: Any, **kwargs: Any) -> Any:
    _respell_views(joint.graph)
    # Merging equal tensors would make a mutating op's operands aliases of each other.
    mutates = any("auto_functionalized" in name_of(node.target) for node in joint.graph.nodes)
    cse = functorch_config.cse and not mutates
    # Graph-safe generators draw other numbers than eager does.
    with functorch_config.patch(cse=cse, graphsafe_rng_functionalization=False):
        return min_cut_rematerialization_partition(joint, *args, **kwargs)
