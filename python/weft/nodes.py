"""Questions about the nodes of an FX graph, which are answered without emitting anything."""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import fx

from . import memory
from .rules import TENSOR_RULES, name_of

CONTROL_DEPS = "higher_order::control_deps"


def traced_value(node: fx.Node) -> Any:
    """The partitioner adds nodes without one. Their users tell, or else they yield an object."""
    if "val" not in node.meta and node.op == "call_function":
        users = [user for user in node.users if name_of(user.target) != CONTROL_DEPS]
        if users and all(user.target is operator.getitem for user in users):
            node.meta["val"] = {user.args[1]: traced_value(user) for user in users}
        elif users:
            node.meta["val"] = object()
    return node.meta.get("val")


def outputs_of(module: fx.GraphModule) -> Sequence[Any]:
    outputs = module.graph.output_node().args[0]
    return outputs if isinstance(outputs, list | tuple) else [outputs]


def source_line(node: fx.Node) -> tuple[str, int] | None:
    if trace := node.meta.get("stack_trace"):
        return _innermost_frame(trace)
    # A model that is made only of PyTorch's own modules has no traces.
    modules = node.meta.get("nn_module_stack") or node.meta.get("fwd_nn_module_stack")
    forward = modules and getattr([*modules.values()][-1][1], "forward", None)
    code = getattr(forward, "__code__", None)
    return code and (code.co_filename, code.co_firstlineno)


@functools.lru_cache(maxsize=4096)
def _innermost_frame(stack_trace: str) -> tuple[str, int]:
    """Of those outside PyTorch, if there are any."""
    frames = re.findall(r'^\s*File "(.*)", line (\d+)', stack_trace, re.MULTILINE)
    own = [frame for frame in frames if not frame[0].startswith(torch.__path__[0] + "/")]
    file, line = (own or frames or [("<graph>", 1)])[-1]
    return file, int(line)


def is_view(node: fx.Node) -> bool:
    target = node.target
    return getattr(target, "is_view", False) or target is torch.ops.aten._unsafe_view.default


def is_only_passed_on(node: fx.Node) -> bool:
    """Whether the graph only returns the node's value, or takes it as a token."""
    return all(
        user.op == "output"
        or (name_of(user.target) == "higher_order::with_effects" and user.args[0] is node)
        for user in node.users
    )


def has_only_users(node: fx.Node, word: str) -> bool:
    return all(word in name_of(user.target) for user in node.users)


def device_of(graph: fx.Graph) -> torch.device:
    """The first GPU that the graph uses, or else the CPU."""
    for node in graph.nodes:
        fake = traced_value(node)
        if isinstance(fake, torch.Tensor) and fake.device.type == "cuda" and torch.version.cuda:
            return fake.device
    return torch.device("cpu")


def may_run_on(device: torch.device, node: fx.Node) -> bool:
    """Whether the node's results belong on `device`, or nobody could tell if they were there."""
    fakes = traced_value(node)
    if isinstance(fakes, list | tuple):
        return all(fake is None or memory.is_native(fake, device) for fake in fakes)
    if memory.is_native(fakes, device):
        return True
    return memory.is_host_scalar(fakes) and only_feeds_kernels(device, node)


def only_feeds_kernels(device: torch.device, node: fx.Node) -> bool:
    return all(
        name_of(user.target) in TENSOR_RULES and not is_view(user) and may_run_on(device, user)
        for user in node.users
    )


def nested_nodes(module: fx.GraphModule) -> list[fx.Node]:
    """Those of its graph, and of all subgraphs."""
    parts = [part for part in module.modules() if isinstance(part, fx.GraphModule)]
    return [node for part in parts for node in part.graph.nodes]
