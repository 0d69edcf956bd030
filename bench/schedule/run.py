"""weft's overlap scheduler beside Inductor's: run.py [FILTER]

Both get the same graphs, costs and memory cap, and weft's simulator rates both orders, so the step
times are SIMULATED. The copies that Inductor adds to pack its buckets are rated as free. The times
of the passes themselves are measured.
"""

import functools
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import torch
import torch._inductor.fx_passes.overlap_scheduling as inductor
import torch.distributed as dist
from graphs import Costs, collective_name, to_ir
from steps import Group, Parallelism, strategies
from torch._subclasses import FakeTensorMode
from torch.fx import GraphModule, Node
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing._internal.distributed.fake_pg import FakeStore

WEFT_OPT = Path(__file__).parents[2] / "build" / "bin" / "weft-opt"
RANKS = (8, 64, 1024)
# The links are sped up or slowed down until they take this share of the compute's time.
REGIMES = {"compute-bound": 0.5, "link-bound": 2.0}
LAYERS, TOKENS = 12, 8192
GROUPS: dict[str, Group] = {}


@functools.cache
def make_group(size: int, stride: int) -> Group:
    name = dist.new_group(range(0, size * stride, stride)).group_name
    return GROUPS.setdefault(name, Group(name, size, stride))


@dataclass
class Rating:
    step: float
    bound: float
    peak: float
    collectives: float
    seconds: float


def run_weft(ir: str, options: str) -> Rating:
    flag = f"--schedule-overlap=spmd slowdown=1 report {options}"
    command = [WEFT_OPT, flag, "--mlir-timing", "-o", "/dev/null"]
    report = subprocess.run(command, input=ir, text=True, capture_output=True).stderr
    fields = ["step ([0-9.]+)", "bound ([0-9.]+)", "peak ([0-9.]+)", "collectives ([0-9]+)"]
    fields.append(r"([0-9.]+)[^\n0-9]*(?:\(.*\))? *schedule-overlap")
    found = [re.search(field, report) for field in fields]
    if not all(found):
        sys.exit(report[:2000])
    return Rating(*(float(match[1]) for match in found if match))


def run_inductor(graph: GraphModule, costs: Costs) -> tuple[set[Node], float]:
    """Reorders the graph. Returns the nodes that it added, and the seconds that it took."""

    def milliseconds(node: Node, size: int | None = None) -> float:
        return costs(node, size) / 1e3

    inductor.estimate_roofline_runtime_ms = milliseconds
    original, start = set(graph.graph.nodes), time.perf_counter()
    inductor.schedule_overlap_bucketing(
        graph,
        custom_runtime_estimation=milliseconds,
        collective_bucketing=True,
        compute_estimator="analytical",
        pre_bucketing_fsdp_collectives=False,
    )
    return set(graph.graph.nodes) - original, time.perf_counter() - start


def trace(strategy: Parallelism, layers: int, link_share: float) -> tuple[GraphModule, Costs]:
    graph = make_fx(lambda batches, weights: strategy.step(batches, weights))(
        *strategy.inputs(layers, TOKENS)
    )
    costs, nodes = Costs(GROUPS), list(graph.graph.nodes)
    starts = [node for node in nodes if collective_name(node) not in (None, "wait_tensor")]
    compute = sum(costs(node) for node in nodes if not collective_name(node))
    costs.link_speed = sum(map(costs.transfer, starts)) / (link_share * compute)
    return graph, costs


def compare(strategy: Parallelism, layers: int, link_share: float) -> tuple[Rating, Rating]:
    with FakeTensorMode():
        graph, costs = trace(strategy, layers, link_share)
        ours = run_weft(to_ir(graph, costs, set()), "")
        added, seconds = run_inductor(graph, costs)
    theirs = run_weft(to_ir(graph, costs, added), "reorder=false")
    theirs.seconds = seconds
    return ours, theirs


def compare_quality(wanted: str) -> None:
    rows = {
        f"{name}/{ranks}/{regime}": (strategy, share)
        for ranks in RANKS
        for name, strategy in strategies(ranks, make_group).items()
        for regime, share in REGIMES.items()
    }
    rows = {label: row for label, row in rows.items() if wanted in f"quality/{label}"}
    if not rows:
        return
    print(f"{'simulated step (ms)':28}{'bound':>9}{'weft':>9}{'Inductor':>9}   collectives")
    longer, our_excess, their_excess = 0, 0.0, 0.0
    for label, (strategy, share) in rows.items():
        ours, theirs = compare(strategy, LAYERS, share)
        times = "".join(f"{us / 1e3:9.2f}" for us in (ours.bound, ours.step, theirs.step))
        print(f"{label:28}{times}{ours.collectives:7.0f}{theirs.collectives:7.0f}", flush=True)
        longer += ours.step > theirs.step
        our_excess += ours.step - ours.bound
        their_excess += theirs.step - ours.bound
    print(f"weft's step is longer in {longer} of {len(rows)} (target: 0)")
    print(
        f"exposed above the bound: weft {our_excess / 1e3:.1f} ms, Inductor "
        f"{their_excess / 1e3:.1f} ms, {our_excess / their_excess:.1%} (target: at most 50%)"
    )


def compare_speed() -> None:
    strategy = strategies(64, make_group)["fsdp"]
    with FakeTensorMode():
        graph, costs = trace(strategy, 10, 1)
    ops_per_layer = count_ops(to_ir(graph, costs, set())) / 10
    layers = round(8000 / ops_per_layer)
    ours, theirs = compare(strategy, layers, 1)
    print(
        f"{layers * ops_per_layer:.0f} ops: weft {ours.seconds:.3f} s, Inductor "
        f"{theirs.seconds:.1f} s, {theirs.seconds / ours.seconds:.0f}x (target: 100x)"
    )
    large = to_ir(graph, costs, set(), repeats=round(10_000 / ops_per_layer))
    print(f"{count_ops(large)} ops: weft {run_weft(large, '').seconds:.2f} s (target: about 1 s)")


def count_ops(ir: str) -> int:
    return ir.count("\n%")


def main() -> None:
    wanted = sys.argv[1] if len(sys.argv) > 1 else ""
    dist.init_process_group("fake", rank=0, world_size=max(RANKS), store=FakeStore())
    # Without this, Inductor fails on some of these graphs with a cycle among its own edges.
    torch._inductor.config.aten_distributed_optimizations.overlap_scheduling_autofix_cycles = True
    compare_quality(wanted)
    if wanted in "speed":
        compare_speed()


if __name__ == "__main__":
    main()
