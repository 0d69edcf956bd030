import pytest
import torch
import weft
from custom_ops import bump, scale_
from harness import Compiled, assert_same, check, with_every_op_in_control_deps
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops.out_dtype import out_dtype
from torch._higher_order_ops.scan import scan
from torch._inductor.fx_passes.control_dependencies import preserve_node_ordering
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._ordered_set import OrderedSet
from torch.utils.checkpoint import checkpoint

try:
    import triton
    import triton.language as tl
except ImportError:
    triton = None


@pytest.mark.parametrize("sign", [1, -1])
def test_cond(randn, sign):
    def fn(x, y):
        return torch.cond(x.sum() > 0, lambda: (x.sin() + y, y * 2), lambda: (x - y, y.cos()))

    check(fn, randn(3, 4).abs() * sign, randn(4))


@pytest.mark.parametrize("sign", [1, -1])
def test_cond_whose_branches_differ_in_size(randn, sign):
    def fn(x):
        return torch.cond(x.sum() > 0, lambda: x[:2] * 2, lambda: x[1:] + 1).sum(0)

    check(fn, randn(5, 4).abs() * sign)


def test_cond_trains(randn):
    def fn(x):
        return torch.cond(x.sum() > 0, lambda x: x.sin(), lambda x: x * x, (x,)).sum()

    compiled = Compiled(fn)
    for sign in (1, -1):
        x = (randn(6).abs() * sign).requires_grad_()
        torch.testing.assert_close(*(torch.autograd.grad(f(x), x) for f in (compiled, fn)))
    assert compiled.names("call") == []


@pytest.mark.parametrize("trips", [0, 3])
def test_while_loop(randn, device, trips):
    def fn(n, x, weight):
        def body(i, state):
            state = state @ weight
            scale_(state, 0.5)
            return i + 1, state.tanh()

        return torch.while_loop(lambda i, _: i < n, body, (torch.zeros_like(n), x * 2))[1] + 1

    check(fn, torch.tensor(trips, device=device), randn(2, 4), randn(4, 4), calls=["test::scale_"])


def test_while_loop_that_counts_on_the_host(randn):
    def fn(x):
        return torch.while_loop(lambda i, x: i < 4, lambda i, x: (i + 1, x * 2 + i), (0, x))[1]

    check(fn, randn(3))


def test_scan(randn):
    def fn(state, xs, gain):
        return scan(lambda s, x: ((s * gain + x).tanh(), (s + x).sum()), state, xs)

    check(fn, randn(4), randn(5, 4), randn(4))


def test_map(randn):
    check(lambda xs, y: map_rows(lambda x, y: x.cos() * y, xs, y), randn(3, 4), randn(4))


def test_unknown_higher_order_op_runs_in_pytorch(randn):
    def fn(x):
        return out_dtype(torch.ops.aten.mul.Tensor, torch.int32, x + 1, x) + 1

    check(fn, (randn(6, 3) * 9).to(torch.int8), calls=["higher_order::out_dtype"])


def test_invoke_subgraph_trains(randn):
    @torch.compiler.nested_compile_region
    def block(x, weight):
        return (x @ weight).tanh() + x

    def fn(x, weight):
        return block(block(x, weight), weight).sum()

    args, compiled = (
        (randn(3, 4, requires_grad=True), randn(4, 4, requires_grad=True)),
        Compiled(fn),
    )
    torch.testing.assert_close(*(torch.autograd.grad(f(*args), args) for f in (compiled, fn)))
    assert compiled.names("call") == []


def test_effects_keep_their_order(randn):
    log = []

    @torch.library.custom_op("test::log", mutates_args=[])
    def log_sum(x: torch.Tensor, label: str) -> None:
        log.append((label, round(x.sum().item())))

    log_sum.register_fake(lambda x, label: None)
    log_sum.register_effect(torch._library.effects.EffectType.ORDERED)

    def fn(x):
        log_sum(x.exp().log() * 3, "slow")
        log_sum(x, "same")
        log_sum(x, "same")
        return x + 1

    Compiled(fn)(torch.ones_like(randn(2)))
    assert log == [("slow", 6), ("same", 2), ("same", 2)]


def test_checkpointing_replays_random_numbers(randn):
    def fn(x):
        return checkpoint(lambda x: (x * torch.rand_like(x)).sin(), x, use_reentrant=False).sum()

    def gradient(forward):
        torch.manual_seed(2)
        return torch.autograd.grad(forward(x), x)

    x = randn(16, requires_grad=True)
    torch.testing.assert_close(gradient(Compiled(fn)), gradient(fn))


def test_control_deps_change_neither_results_nor_steps(randn):
    def fn(x, y):
        z = (y.sin() * 2).relu()
        return bump(x) + z

    args, reports = (randn(8), randn(8)), []
    (plain,) = check(fn, *args, calls=["test::bump"]).reports
    assert_same(torch.compile(fn, backend=with_every_op_in_control_deps(reports)), fn, args)
    assert reports[0].ir.count("hop.control_deps") == 5
    assert reports[0].names("copy") == plain.names("copy") == []


def test_control_deps_order_ops_that_return_nothing(randn):
    seen = []

    @torch.library.custom_op("test::peek", mutates_args=[])
    def peek(x: torch.Tensor) -> None:
        seen.append(x.clone())

    def fn(x):
        torch.ops.test.peek(x)
        return (x.cos(),)

    peek.register_fake(lambda x: None)
    x, reports = randn(4), []
    module = make_fx(fn, tracing_mode="fake")(x)
    _, void, cosine, _ = module.graph.nodes
    preserve_node_ordering(module.graph, {cosine: OrderedSet([void])})
    results = weft.compile_graph(module, weft.Options(report=reports.append))([x])
    torch.testing.assert_close((seen, results), ([x], [x.cos()]))
    assert "!hop.token" in reports[0].ir
    assert [step.kind for step in reports[0].steps] == ["call", "kernel"]


if triton:

    @triton.jit
    def add_in_place(x, y, count, block: tl.constexpr):
        positions = tl.program_id(0) * block + tl.arange(0, block)
        inside = positions < count
        total = tl.load(x + positions, inside) + tl.load(y + positions, inside)
        tl.store(x + positions, total, inside)


@pytest.mark.parametrize("dynamic", [False, True])
def test_triton_kernel_writes_in_place(randn, device, dynamic):
    if not triton or device.type != "cuda":
        pytest.skip("needs Triton and a GPU")

    def fn(x, y):
        add_in_place[(triton.cdiv(x.numel(), 32),)](x, y * 2, x.numel(), 32)
        return x + 1

    calls = ["higher_order::triton_kernel_wrapper_mutation"]
    assert check(fn, randn(100), randn(100), calls=calls, dynamic=dynamic).names("copy") == []
