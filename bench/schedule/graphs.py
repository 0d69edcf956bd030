"""The costs that both schedulers are given, and an FX graph with those costs as weft's IR."""

import math
import operator
from dataclasses import dataclass

import torch
from steps import Group
from torch.fx import GraphModule, Node
from torch.utils._pytree import tree_leaves

MEMORY_BYTES_PER_US = 3e6
FLOPS_PER_US = 700e6


def bytes_of(node: Node) -> int:
    values = tree_leaves(node.meta.get("val"))
    return sum(x.numel() * x.element_size() for x in values if isinstance(x, torch.Tensor))


def collective_name(node: Node) -> str | None:
    if getattr(node.target, "namespace", None) != "_c10d_functional":
        return None
    return str(node.target).split(".")[1].removesuffix("_out").removesuffix("_")


def is_view(node: Node) -> bool:
    return node.target is operator.getitem or getattr(node.target, "is_view", False)


@dataclass
class Costs:
    """In microseconds. `link_speed` multiplies the bandwidth of every link."""

    groups: dict[str, Group]
    link_speed: float = 1

    def group(self, node: Node) -> Group:
        return self.groups[[arg for arg in node.args if isinstance(arg, str)][-1]]

    def latency(self, node: Node) -> float:
        group = self.group(node)
        rounds = 2 if collective_name(node) == "all_reduce" else 1
        hop = 1 if group.size * group.stride <= 8 else 3
        return 7 + rounds * hop * min(group.size - 1, 3 * math.log2(group.size))

    def transfer(self, node: Node, size: int | None = None) -> float:
        """`size` replaces the bytes of the input and the result together."""
        ranks = self.group(node).size
        given, result = bytes_of(node.all_input_nodes[0]), bytes_of(node)
        moved = max(given, result) * (1 if size is None else size / (given + result))
        rounds = 2 if collective_name(node) == "all_reduce" else 1
        return rounds * moved * (ranks - 1) / ranks / (100e3 * self.link_speed)

    def __call__(self, node: Node, size: int | None = None) -> float:
        name = collective_name(node)
        if node.op != "call_function" or name == "wait_tensor" or is_view(node):
            return 0
        if name:
            return self.latency(node) + self.transfer(node, size)
        time = sum(map(bytes_of, [node, *node.all_input_nodes])) / MEMORY_BYTES_PER_US
        if node.target is torch.ops.aten.mm.default:
            inner = node.all_input_nodes[0].meta["val"].shape[1]
            time = max(time, 2 * inner * node.meta["val"].numel() / FLOPS_PER_US)
        return 2 + time


def to_ir(graph: GraphModule, costs: Costs, free: set[Node], repeats: int = 1) -> str:
    """Each node becomes an op on flat tensors, in the graph's order. `free` nodes cost nothing."""
    declarations: dict[str, str] = {}
    arguments, body, results = [], [], []
    values: dict[Node, tuple[str, int]] = {}

    def tensor(size: int) -> str:
        return f"tensor<{size // 2}xbf16>"

    def collective(node: Node, name: str, result: str) -> None:
        source = node.all_input_nodes[0]
        (value, whole), size = values[source], bytes_of(source)
        if whole != size:
            window = f"starts [0] sizes [{size // 2}] steps [1]"
            body.append(
                f"{result}_in = nd.slice {value} {window} : {tensor(whole)} -> {tensor(size)}"
            )
            value = f"{result}_in"
        body.append(
            f"{result} = coll.{name} {'sum' if 'reduce' in name else ''} {value} "
            f"group @g{costs.group(node).name} "
            f"{{weft.cost = {costs(node):f}, weft.latency = {costs.latency(node):f}}} "
            f": {tensor(size)} -> !coll.future<{tensor(bytes_of(node))}>"
        )

    def compute(node: Node, result: str) -> None:
        inputs = [values[source] for source in node.all_input_nodes]
        types = ", ".join(tensor(size) for _, size in inputs)
        signature = f"(inputs = [{types}]) -> {tensor(bytes_of(node))}"
        callee = declarations.setdefault(signature, f"@op{len(declarations)}")
        body.append(
            f"{result} = hop.call {callee}(inputs = [{', '.join(name for name, _ in inputs)}]) "
            f"{{weft.cost = {0 if node in free else costs(node):f}}} "
            f": ({types}) -> {tensor(bytes_of(node))}"
        )

    for repeat in range(repeats):
        for node in graph.graph.nodes:
            result, name = f"%{node.name}.{repeat}", collective_name(node)
            values[node] = result, bytes_of(node)
            if node.op == "placeholder":
                arguments.append(f"{result}: {tensor(bytes_of(node))}")
            elif node.op == "output":
                results += [values[source] for source in node.all_input_nodes]
            elif is_view(node):
                values[node] = values[node.all_input_nodes[0]]
            elif name == "wait_tensor":
                future, size = values[node.all_input_nodes[0]]
                body.append(f"{result} = coll.wait_tensor {future} : !coll.future<{tensor(size)}>")
            elif name:
                collective(node, name, result)
            else:
                compute(node, result)

    types = ", ".join(tensor(size) for _, size in results)
    return "\n".join(
        [
            *(f"coll.group @g{g.name} {{size = {g.size}}}" for g in costs.groups.values()),
            *(f"hop.custom_op {callee}{signature}" for signature, callee in declarations.items()),
            f"func.func @main({', '.join(arguments)}) -> ({types}) {{",
            *body,
            f"return {', '.join(name for name, _ in results)} : {types}",
            "}\n",
        ]
    )
