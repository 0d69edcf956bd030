"""Compares a compiled function with eager in all that its caller can see."""

import copy
import itertools
import os
from pathlib import Path

import torch
import weft
from torch._dynamo.backends.common import aot_autograd
from torch._inductor.fx_passes.control_dependencies import preserve_node_ordering
from torch.utils._ordered_set import OrderedSet
from torch.utils._pytree import tree_leaves


class Compiled:
    """`fn` under weft, with the report of each graph."""

    def __init__(self, fn, *, fullgraph=True, dynamic=None, **options):
        self.reports = []
        options = {"report": self.reports.append, **options}
        self.call = torch.compile(
            fn, backend="weft", fullgraph=fullgraph, dynamic=dynamic, options=options
        )

    def __call__(self, *args, **kwargs):
        return self.call(*args, **kwargs)

    def names(self, kind):
        return [name for report in self.reports for name in report.names(kind)]


def addressing_strides(x):
    return [stride for size, stride in zip(x.shape, x.stride(), strict=True) if size > 1]


def observe(fn, args):
    """The values, layouts and aliasing of the inputs and results of a call on copies of `args`."""
    args = copy.deepcopy(args)
    torch.manual_seed(1)
    leaves = tree_leaves((args, fn(*args)))
    tensors = [x for x in leaves if isinstance(x, torch.Tensor) and x.numel()]
    storages = [x.untyped_storage().data_ptr() for x in tensors]
    layout = {
        "strides": [addressing_strides(x) for x in tensors],
        "owners": [storages.index(storage) for storage in storages],
    }
    return leaves, layout


def assert_same(compiled, fn, args, **tolerance):
    (got, got_layout), (want, want_layout) = observe(compiled, args), observe(fn, args)
    torch.testing.assert_close(got, want, equal_nan=True, **tolerance)
    assert got_layout == want_layout


def check(fn, *args, calls=(), **options):
    """`fn` matches eager twice over, and leaves only the ops in `calls` to PyTorch."""
    compiled = Compiled(fn, **options)
    for _ in range(2):
        assert_same(compiled, fn, args)
    assert set(compiled.names("call")) == set(calls)
    return compiled


def with_every_op_in_control_deps(reports):
    """A backend that chains the ops in program order, as Inductor's scheduler would."""

    def compile_aten(module, _):
        nodes = [n for n in module.graph.nodes if n.op == "call_function"]
        nodes = [n for n in nodes if n.target.__name__ != "getitem"]
        chain = {later: OrderedSet([node]) for node, later in itertools.pairwise(nodes)}
        preserve_node_ordering(module.graph, chain)
        return weft.compile_graph(module, weft.Options(report=reports.append))

    return aot_autograd(fw_compiler=compile_aten, keep_inference_input_mutations=True)


def environment_with_tests():
    """For a child process that imports this folder's modules, and whose ranks stay on loopback."""
    path = os.pathsep.join(filter(None, [str(Path(__file__).parent), os.getenv("PYTHONPATH")]))
    loopback = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1"}
    return {**os.environ, **loopback, "PYTHONPATH": path}
