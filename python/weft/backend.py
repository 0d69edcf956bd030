"""The entry point for torch.compile."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._functorch import config as functorch_config
from torch._functorch._aot_autograd.schemas import MutationType, OutputType, PlainTensorMeta
from torch._functorch.partitioners import min_cut_rematerialization_partition
from torch._guards import TracingContext

from .compiler import compile_graph
from .decompositions import DECOMPOSITIONS
from .guards import OffsetGuards
from .memory import storage_of
from .nodes import outputs_of, traced_value
from .options import Options
from .repairs import UntraceableError, check_writes_through_unfold, keep_gaps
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
    direct: list[Callable[..., Any]] = []
    donated: set[int] = set()
    guards = OffsetGuards(module)
    if guards.would_lose_an_offset(example_inputs):
        guards.install()
        return module.forward

    def compile_aten(graph: fx.GraphModule, expendable: Collection[int] = ()) -> Any:
        guards.note_merged_inputs(graph)
        return compile_graph(graph, settings, expendable=expendable)

    def compile_forward(graph: fx.GraphModule, _: Sequence[Any]) -> Any:
        donated.update(_take_donations())
        return compile_aten(graph)

    def compile_backward(graph: fx.GraphModule, _: Sequence[Any]) -> Any:
        return compile_aten(graph, donated & _unshared_inputs(graph))

    def compile_inference(graph: fx.GraphModule, _: Sequence[Any]) -> Any:
        check_writes_through_unfold(graph)
        compiled = compile_aten(graph)
        if not compiled.calls_pytorch and _needs_no_wrapper(graph, example_inputs):
            direct.append(lambda *inputs: compiled([*inputs]))
        return compiled

    keep_gaps(module)
    trace = aot_autograd(
        fw_compiler=compile_forward,
        bw_compiler=compile_backward,
        inference_compiler=compile_inference,
        decompositions=DECOMPOSITIONS,
        partition_fn=_partition,
        keep_inference_input_mutations=True,
    )
    try:
        wrapped = trace(module, example_inputs)
    except UntraceableError:
        return module.forward
    guards.install()
    return direct[0] if direct else guards.checked(wrapped)


def _take_donations() -> list[int]:
    """The inputs of the backward graph that the forward graph makes only for it.

    While AOTAutograd lists any, it refuses `retain_graph`. weft checks who holds them at each call.
    """
    context = TracingContext.try_get()
    listed = context and context.fw_metadata and context.fw_metadata.bw_donated_idxs
    if not listed:
        return []
    taken = [*listed]
    listed.clear()
    return taken


def _unshared_inputs(graph: fx.GraphModule) -> set[int]:
    storages = [storage_of(traced_value(x)) for x in graph.graph.find_nodes(op="placeholder")]
    counts = Counter(storages)
    return {i for i, storage in enumerate(storages) if storage and counts[storage] == 1}


def _needs_no_wrapper(graph: fx.GraphModule, inputs: Sequence[Any]) -> bool:
    """Whether AOTAutograd's wrapper, a sixth of a short call, would only pass values through."""
    context = TracingContext.try_get()
    if not (context and (traced := context.fw_metadata)):
        return False
    return (
        all(type(x) in (torch.Tensor, torch.nn.Parameter) for x in inputs)
        and len(graph.graph.find_nodes(op="placeholder")) == len(inputs)
        and len(outputs_of(graph)) == len(traced.output_info)
        and all(x.mutation_type == MutationType.NOT_MUTATED for x in traced.input_info)
        and all(x.output_type == OutputType.non_alias for x in traced.output_info)
        and not any(x.dynamic_dims or x.requires_grad for x in traced.output_info)
        and all(isinstance(x, PlainTensorMeta) for x in traced.subclass_fw_graph_out_meta)
        and traced.grad_enabled_mutation is None
        and not traced.tokens
    )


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
    check_writes_through_unfold(joint)
    _respell_views(joint.graph)
    # Merging equal tensors would make a mutating op's operands aliases of each other.
    mutates = any("auto_functionalized" in name_of(node.target) for node in joint.graph.nodes)
    cse = functorch_config.cse and not mutates
    # Graph-safe generators draw other numbers than eager does.
    with functorch_config.patch(cse=cse, graphsafe_rng_functionalization=False):
        return min_cut_rematerialization_partition(joint, *args, **kwargs)
