"""Scenarios that several ranks run together: python ranks.py SIZE DEVICE FOLDER [NAME...]"""

import collections
import copy
import datetime
import json
import os
import re
import sys
import tempfile
import traceback
from pathlib import Path

import torch
import torch._dynamo  # Slow to import: load it once, before forking.
import torch.distributed as dist
import torch.distributed._functional_collectives as funcol
import torch.nn.functional as F
from cases import cases_for, check_ten_calls
from custom_ops import bump
from harness import Compiled, assert_same, check, with_every_op_in_control_deps
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import DTensor, parallel

c10d = torch.ops._c10d_functional
SCENARIOS = collections.defaultdict(list)


def on(*sizes):
    def register(scenario):
        for size in sizes:
            SCENARIOS[size].append(scenario)
        return scenario

    return register


def world():
    return dist.group.WORLD.group_name


def gather(x):
    return c10d.wait_tensor(c10d.all_gather_into_tensor(x, dist.get_world_size(), world()))


def reduce(x, op="sum", group=None):
    return c10d.wait_tensor(c10d.all_reduce(x, op, group or world()))


def scatter(x):
    return c10d.wait_tensor(c10d.reduce_scatter_tensor(x, "avg", dist.get_world_size(), world()))


@on(1)
def mutating_call_hides_the_gather():
    """The program of pytorch#182947."""

    def fn(x, y):
        gathered = funcol.all_gather_tensor(y, 0, dist.group.WORLD)
        return bump(x) + gathered

    with tempfile.TemporaryDirectory() as dump:
        compiled, x = Compiled(fn, dump=dump), torch.zeros(8)
        assert compiled(x, torch.ones(8)).tolist() == [2] * 8 and x.tolist() == [1] * 8
        last_stage = max(Path(dump, "graph0").glob("*.mlir")).read_text()
    assert re.search(r"coll\.all_gather.*hop\.call [^\n]*mut %arg.*coll\.wait", last_stage, re.S)
    kinds = [step.kind for step in compiled.reports[0].steps]
    assert kinds == ["collective", "call", "wait", "kernel"], kinds


@on(2, 4)
def every_collective():
    size, rank = dist.get_world_size(), dist.get_rank()
    sent, got = [1 + peer for peer in range(size)], [1 + rank] * size

    def fn(x, rows, bytes_):
        pair = c10d.all_reduce_coalesced([x * 2, x[0] + 1], "max", world())
        return (
            gather(x.t().contiguous()),
            scatter(x * 3),
            reduce(x.sin(), "avg"),
            reduce(bytes_ + 100, "max"),
            *map(c10d.wait_tensor, pair),
            *map(
                c10d.wait_tensor, c10d.all_gather_into_tensor_coalesced([x, x * x], size, world())
            ),
            c10d.wait_tensor(c10d.broadcast(x + 1, 1, world())),
            c10d.wait_tensor(c10d.all_to_all_single(rows * 2, got, sent, world())),
        )

    bytes_ = torch.randint(100, (9,), dtype=torch.uint8)
    check(fn, torch.randn(4, 3), torch.randn(sum(sent), 2), bytes_)


@on(4)
def two_groups_of_a_mesh():
    mesh = init_device_mesh(torch.get_default_device().type, (2, 2))
    rows, columns = (mesh.get_group(axis).group_name for axis in (0, 1))
    check(lambda x: reduce(reduce(x * 2, "sum", rows).cos(), "max", columns), torch.randn(5))


@on(2)
def graph_break_between_start_and_wait():
    def fn(x):
        pending = c10d.all_reduce(x * 2, "sum", world())
        other = x.cos()
        torch._dynamo.graph_break()
        return c10d.wait_tensor(pending) + other

    def with_wrapper(x):
        pending = funcol.all_reduce(x * 2, "sum", dist.group.WORLD)
        torch._dynamo.graph_break()
        return pending + 1

    for f in (fn, with_wrapper):
        assert_same(Compiled(f, fullgraph=False), f, (torch.randn(1 << 18),))
    pending = funcol.all_reduce(x := torch.randn(1 << 18), "sum", dist.group.WORLD)
    torch.testing.assert_close(Compiled(lambda y: y + 1)(pending), reduce(x) + 1)


def mixed_collectives(x, weight):
    first, second = reduce(x.sum(0)), reduce(x.amax(0))
    return scatter(gather(weight) * first), second + gather(x.sum()[None]).sum()


@on(2)
def eager_rank_beside_a_compiled_one():
    fn = Compiled(mixed_collectives) if dist.get_rank() else mixed_collectives
    for _ in range(3):
        assert_same(fn, mixed_collectives, (torch.randn(6, 4), torch.randn(3, 4)))
        dist.all_reduce(torch.ones(3))


@on(2)
def only_one_rank_recompiles():
    compiled = Compiled(mixed_collectives)
    for rows in (2, 3, 4):
        x = torch.randn(rows if dist.get_rank() else 5, 4)
        assert_same(compiled, mixed_collectives, (x, torch.randn(3, 4)))
    assert len(compiled.reports) == 1 + dist.get_rank()


@on(2)
def ranks_with_different_graphs():
    def heavy(x, y):
        return reduce((x @ x).tanh() @ x), reduce(y * 2)

    def light(x, y):
        return reduce(x + 1), reduce((y @ y).tanh() @ y)

    check(heavy if dist.get_rank() else light, torch.randn(16, 16) / 4, torch.randn(8, 8) / 4)


@on(2)
def only_one_rank_hits_the_cache():
    with tempfile.TemporaryDirectory() as own:
        for cache in (own, own if dist.get_rank() else ""):
            torch.compiler.reset()
            compiled = check(
                mixed_collectives, torch.randn(6, 4), torch.randn(3, 4), cache_dir=cache
            )
    assert (compiled.reports[0].kernels_compiled == 0) == bool(dist.get_rank())


@on(2)
def costs_reach_the_scheduler():
    def fn(x, a, b):
        return (a @ a) * reduce(x) @ b, b @ b, a @ b

    def cost(node):
        return {"all_reduce.default": 1000, "mm.default": 100}.get(node.target.__name__)

    (report,) = check(fn, *(torch.randn(8, 8) for _ in "xab"), cost=cost).reports
    assert report.ir.count("weft.cost") == 5
    kinds = [step.kind for step in report.steps]
    assert kinds[kinds.index("collective") : kinds.index("wait")].count("matmul") == 3


@on(2)
def control_deps_around_collectives():
    def fn(x, y):
        return bump(x) + gather(y * 2), reduce(y)

    reports = []
    compiled = torch.compile(fn, backend=with_every_op_in_control_deps(reports))
    assert_same(compiled, fn, (torch.randn(8), torch.randn(4)))
    assert reports[0].names("collective") == ["all_gather_into_tensor", "all_reduce"]


@on(2)
def point_to_point():
    peer = 1 - dist.get_rank()

    def fn(x):
        inbox = torch.empty_like(x)
        names, tensors = ["isend", "irecv"], [x * 2, inbox]
        return [
            *map(c10d.wait_tensor, c10d.batch_p2p_ops(names, [peer] * 2, [0, 0], tensors, world()))
        ][1] + 1

    if hasattr(c10d, "batch_p2p_ops"):  # Not in torch 2.11.
        assert_same(Compiled(fn), fn, (torch.randn(1 << 16),))


@on(2)
def dynamic_sizes():
    compiled = Compiled(lambda x: scatter(gather(x * 2).cumsum(0)), dynamic=True)
    for rows in (3, 8):
        assert_same(compiled, lambda x: scatter(gather(x * 2).cumsum(0)), (torch.randn(rows, 5),))
    assert len(compiled.reports) == 1


# Training


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v, self.out = (nn.Linear(16, 16, bias=False) for _ in range(4))
        self.norm, self.up, self.down = nn.LayerNorm(16), nn.Linear(16, 32), nn.Linear(32, 16)

    def forward(self, x):
        q, k, v = (f(x).view(2, 6, -1, 4).transpose(1, 2) for f in (self.q, self.k, self.v))
        x = x + self.out(((q @ k.mT / 2).softmax(-1) @ v).transpose(1, 2).flatten(2))
        return x + self.down(F.gelu(self.up(self.norm(x))))


def same_on_all_ranks():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return Block(), torch.randn(2, 6, 16)


def train(forward, parameters, x):
    """The losses of five steps, and the parameters after them."""
    optimizer, losses = torch.optim.SGD(parameters, lr=0.1, foreach=False), []
    for _ in range(5):
        losses.append(forward(x).square().mean())
        losses[-1].backward()
        optimizer.step()
        optimizer.zero_grad()
    return losses, [p.to_local() if isinstance(p, DTensor) else p for p in parameters]


class Gathered(torch.autograd.Function):
    forward = staticmethod(lambda ctx, shard: gather(shard))
    backward = staticmethod(lambda ctx, gradient: scatter(gradient.contiguous()))


class Replicated(torch.autograd.Function):
    forward = staticmethod(lambda ctx, parameter: parameter.view_as(parameter))
    backward = staticmethod(lambda ctx, gradient: reduce(gradient, "avg"))


def train_traced(function, split, x, **options):
    """Trains with `function` between stored parameters and model. No options means eager."""
    model = same_on_all_ranks()[0]
    stored = {
        name: split(p.detach()).clone().requires_grad_() for name, p in model.named_parameters()
    }

    def forward(x):
        return torch.func.functional_call(
            model, {n: function.apply(p) for n, p in stored.items()}, x
        )

    torch.compiler.reset()
    forward = Compiled(forward, **options) if options else forward
    return train(forward, list(stored.values()), x), forward


def kernels_of(compiled):
    """Names that collide are numbered in program order."""
    return sorted(name.rstrip("_0123456789") for name in compiled.names("kernel"))


def check_traced_training(function, split):
    x = torch.randn(2, 6, 16)
    want, _ = train_traced(function, split, x)
    ordered, compiled = train_traced(function, split, x, spmd=False)
    torch.testing.assert_close(ordered, want, rtol=1e-4, atol=1e-5)
    assert compiled.names("collective") and not compiled.names("call")
    unordered, plain = train_traced(function, split, x, passes="schedule-overlap{reorder=false}")
    torch.testing.assert_close(unordered, ordered, rtol=0, atol=0)
    assert kernels_of(plain) == kernels_of(compiled)
    bucketed, _ = train_traced(function, split, x, spmd=True)
    torch.testing.assert_close(bucketed, want, rtol=1e-4, atol=1e-5)
    torch.testing.assert_close(
        train_traced(function, split, x, spmd=True)[0], bucketed, rtol=0, atol=0
    )


@on(2, 4)
def traced_data_parallelism():
    check_traced_training(Replicated, lambda p: p)


@on(2, 4)
def traced_sharding():
    check_traced_training(Gathered, lambda p: p.chunk(dist.get_world_size())[dist.get_rank()])


@on(2, 4)
def distributed_data_parallel():
    model, x = same_on_all_ranks()[0], torch.randn(2, 6, 16)
    eager, twin = (nn.parallel.DistributedDataParallel(copy.deepcopy(model)) for _ in range(2))
    compiled = Compiled(twin, fullgraph=False)
    got, want = (
        train(compiled, list(twin.parameters()), x),
        train(eager, list(eager.parameters()), x),
    )
    torch.testing.assert_close(got, want, rtol=1e-4, atol=1e-5)
    assert compiled.names("matmul")


@on(2, 4)
def dtensor_tensor_parallelism():
    mesh = init_device_mesh(torch.get_default_device().type, (dist.get_world_size(),))
    plan = {name: parallel.ColwiseParallel() for name in ("q", "k", "v", "up")}
    plan |= {name: parallel.RowwiseParallel() for name in ("out", "down")}
    (eager, x), (twin, _) = same_on_all_ranks(), same_on_all_ranks()
    for model in (eager, twin):
        parallel.parallelize_module(model, mesh, plan)
    compiled = Compiled(twin)
    got, want = (
        train(compiled, list(twin.parameters()), x),
        train(eager, list(eager.parameters()), x),
    )
    torch.testing.assert_close(got, want, rtol=1e-4, atol=1e-5)
    assert compiled.names("collective") and not compiled.names("call")


@on(1, 2)
def cases_over_ten_calls():
    check_ten_calls(cases_for(dist.get_world_size()), torch.get_default_device(), dist.get_rank())


def run_rank(rank, size, device, folder, names):
    if device == "cuda":
        if size > torch.cuda.device_count():  # Ranks may share a GPU if their hosts seem to differ.
            os.environ["NCCL_HOSTID"] = f"rank{rank}"
        torch.cuda.set_device(rank % torch.cuda.device_count())
        torch.set_default_device(device)
    torch.set_num_threads(1)
    store, timeout = dist.FileStore(f"{folder}/store", size), datetime.timedelta(minutes=2)
    library = "nccl" if device == "cuda" else "gloo"
    dist.init_process_group(library, store=store, rank=rank, world_size=size, timeout=timeout)
    outcomes = {}
    for scenario in SCENARIOS[size]:
        if names and scenario.__name__ not in names:
            continue
        torch.compiler.reset()
        torch.manual_seed(rank)
        try:
            outcomes[scenario.__name__] = scenario()
        except Exception:
            outcomes[scenario.__name__] = traceback.format_exc()
        Path(folder, f"rank{rank}.json").write_text(json.dumps(outcomes))
    dist.destroy_process_group()


if __name__ == "__main__":
    size, device, folder, *names = sys.argv[1:]
    arguments = (int(size), device, folder, names)
    method = "fork" if device == "cpu" else "spawn"
    torch.multiprocessing.start_processes(run_rank, arguments, int(size), start_method=method)
