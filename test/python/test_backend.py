"""What a user sets and sees, and the call path."""

import concurrent.futures
import gc
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
import weft
from custom_ops import require_positive, scale_
from harness import Compiled, assert_same, check
from torch.fx.experimental.proxy_tensor import make_fx


def rms_norm(x, weight):
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * weight


def test_report_has_kernels_calls_and_source_lines(randn):
    def fn(x, weight):
        y = rms_norm(x, weight)
        return y.sort().values

    (report,) = check(fn, randn(4, 32), randn(32), calls=["aten::sort"]).reports
    assert [step.kind for step in report.steps] == ["kernel", "call"]
    assert report.steps[1].location.startswith(f"{__file__}:{fn.__code__.co_firstlineno + 2}:")
    assert "aten::sort" in str(report)


def test_pytorchs_own_modules_are_located(randn):
    compiled = Compiled(torch.nn.Sequential(torch.nn.GELU()))
    compiled(randn(4, requires_grad=True)).sum().backward()
    assert ["activation.py" in report.steps[0].location for report in compiled.reports] == [
        True
    ] * 2


def test_dump_has_stages_that_the_tools_accept(randn, device, tmp_path):
    check(rms_norm, randn(4, 32), randn(32), dump=tmp_path)
    stages = sorted((tmp_path / "graph0").glob("*.mlir"))
    assert __file__ in stages[0].read_text()
    assert (tmp_path / "graph0" / "summary.txt").exists()
    folder = Path(weft.__file__).parents[2] / "bin"
    tools = [shutil.which(name, path=folder) for name in ("weft-opt", "weft-run")]
    if not all(tools):
        pytest.skip("an installed package has no tools")
    opt, run = tools
    for stage in stages:  # The last ones hold kernels for one kind of device.
        subprocess.run([opt, stage], check=True, capture_output=True)
        subprocess.run([run, f"--device={device.type}", stage], check=True, capture_output=True)


def test_unknown_option_is_named(randn):
    with pytest.raises(Exception, match=r"no option 'dumb'.*dump"):
        Compiled(torch.sin, dumb="here")(randn(3))


def test_warm_cache_compiles_no_kernel(randn, tmp_path):
    def kernels_compiled():
        torch.compiler.reset()
        return (
            check(rms_norm, randn(4, 32), randn(32), cache_dir=tmp_path).reports[0].kernels_compiled
        )

    assert kernels_compiled() > 0
    assert kernels_compiled() == 0


def test_exception_reaches_the_caller_and_the_next_call_works(randn):
    compiled = Compiled(lambda x: require_positive(x * 2) + 1)
    with pytest.raises(KeyError, match="not positive"):
        compiled(-randn(5).abs())
    x = randn(5).abs() + 1
    torch.testing.assert_close(compiled(x), x * 2 + 1)


@pytest.mark.parametrize("index", [7, -8, 2**40])
def test_index_out_of_range_is_an_error(randn, device, index):
    def fn(table, rows):
        table[rows] = table[rows] + 1

    compiled, memory = Compiled(fn), randn(21, 3)
    before, table = memory.clone(), memory[7:14]
    with pytest.raises(RuntimeError, match=r"index|range"):
        for _ in range(2):  # A GPU reports it no later than the next call.
            compiled(table, torch.tensor([index], device=device))
            memory.cpu()
    torch.testing.assert_close(memory, before)
    assert_same(compiled, fn, (randn(7, 3), torch.tensor([-7], device=device)))


def test_random_numbers_are_eagers(randn):
    def fn(x):
        first, second = torch.rand_like(x), torch.rand_like(x)
        return (
            torch.native_dropout(x, 0.5, True)[0] + second,
            torch.randn(3, device=x.device),
            first,
        )

    check(fn, randn(64), calls=["aten::rand_like", "aten::native_dropout", "aten::randn"])


def test_complex_and_fp8_tensors_are_left_to_pytorch(randn):
    def fn(x, turn):
        turned = torch.view_as_real(torch.view_as_complex(x * 2) * turn) + 1
        return turned, (x * 3).to(torch.float8_e4m3fn).float() - 1, turn.conj() * 2

    calls = ["view_as_complex", "view_as_real", "mul.Tensor", "_to_copy", "_conj"]
    compiled = Compiled(fn)
    assert_same(compiled, fn, (randn(5, 2), randn(5, dtype=torch.complex64)))
    assert {f"aten::{name}" for name in calls} <= set(compiled.names("call"))


def test_nested_tensors(randn):
    def fn(x):
        return F.linear(x, weight).relu()

    x, weight = (
        torch.nested.nested_tensor([randn(2, 4), randn(5, 4)], layout=torch.jagged),
        randn(3, 4),
    )
    torch.testing.assert_close(Compiled(fn)(x).unbind(), fn(x).unbind())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("variant", ["plain", "causal", "masked", "grouped"])
def test_small_attention_needs_no_call(randn, variant, dtype):
    q = randn(2, 6, 4, 16, dtype=dtype).transpose(1, 2)
    k, v = (randn(2, 2 if variant == "grouped" else 4, 6, 16, dtype=dtype) for _ in "kv")
    options = {
        "plain": {"scale": 0.3},
        "causal": {"is_causal": True},
        "masked": {
            "attn_mask": (randn(2, 1, 6, 6) > 0).tril(-1)
            if dtype == torch.float32
            else randn(6, 6, dtype=dtype)
        },
        "grouped": {"enable_gqa": True},
    }[variant]

    def fn(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, **options)

    compiled = Compiled(fn)
    # Eager rounds the weights, each below 1, to bf16.
    tolerance = {"atol": 2**-6, "rtol": 2**-6} if dtype == torch.bfloat16 else {}
    assert_same(compiled, fn, (q, k, v), **tolerance)
    assert compiled.names("call") == []


def test_grad_mode_and_versions_are_as_in_eager(randn):
    weight, x = randn(4, requires_grad=True), randn(4)
    with torch.no_grad():
        assert not Compiled(lambda w: w.sin())(weight).requires_grad
    assert not Compiled(lambda w: w.detach().sort().values * 2)(weight).requires_grad
    version = x._version
    Compiled(lambda x: scale_(x, 2.0))(x)
    assert x._version > version


def chain(x, weight):
    return ((x @ weight).tanh() @ weight).log_softmax(-1).sum()


def test_backward_overwrites_what_was_saved_only_for_it(randn, monkeypatch):
    copies = []
    monkeypatch.setattr(weft.ownership, "_copy", lambda x: copies.append(x.shape) or x.clone())
    args = randn(32, 32, requires_grad=True), randn(32, 32, requires_grad=True)
    compiled, want = Compiled(chain), torch.autograd.grad(chain(*args), args)
    torch.testing.assert_close(
        torch.autograd.grad(compiled(*args), args), want, rtol=1e-4, atol=1e-4
    )
    assert not copies
    torch.autograd.grad(compiled(*args), args, retain_graph=True)
    assert (32, 32) in copies


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_graph_can_be_retained_after_one_that_was_not(randn, dynamic):
    args = randn(32, 32, requires_grad=True), randn(32, 32, requires_grad=True)
    compiled = Compiled(chain, dynamic=dynamic)
    first, loss = torch.autograd.grad(compiled(*args), args), compiled(*args)
    for retain in (True, True, False):
        again = torch.autograd.grad(loss, args, retain_graph=retain)
        torch.testing.assert_close(again, first, rtol=0, atol=0)


@pytest.mark.parametrize("pack", [lambda x: x, torch.Tensor.detach])
def test_saved_tensors_that_a_hook_keeps_stay_intact(randn, pack):
    args, kept = (randn(32, 32, requires_grad=True), randn(32, 32)), []

    def keep(x):
        kept.append((pack(x), x.detach().clone()))
        return x

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda x: x):
        loss = Compiled(chain)(*args)
    loss.backward()
    assert kept
    assert all(torch.equal(x, copy) for x, copy in kept)


def from_storage(packed):
    storage, like = packed
    return like.new_empty(0).set_(storage, 0, like.shape, like.stride())


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [
        (lambda x: x.detach().clone(), torch.from_dlpack),
        (lambda x: (x.detach().clone().untyped_storage(), torch.empty_like(x)), from_storage),
    ],
)
def test_memory_that_a_hook_lends_stays_intact(randn, pack, unpack):
    args = randn(32, 32, requires_grad=True), randn(32, 32, requires_grad=True)
    with torch.autograd.graph.saved_tensors_hooks(pack, unpack):
        loss = Compiled(chain)(*args)
    first, second = (torch.autograd.grad(loss, args, retain_graph=True) for _ in range(2))
    torch.testing.assert_close(second, first, rtol=0, atol=0)


def test_cpu_scalars_mix_with_any_device(randn):
    def fn(x, scale, count):
        x[1:3] = 7
        return x * scale.exp() + torch.tensor(3) * count, scale * 2, torch.tensor(4.0)

    assert_same(Compiled(fn), fn, (randn(6), torch.tensor(0.5), torch.tensor(5)))


def test_training_under_autocast(randn, device):
    model = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.GELU(), torch.nn.LayerNorm(16))
    model, x = model.to(device), randn(4, 8)

    def step(forward):
        with torch.autocast(device.type, torch.bfloat16):
            y = forward(x)
        return y, torch.autograd.grad(y.float().sin().sum(), list(model.parameters()))

    got, want = step(Compiled(model)), step(model)
    torch.testing.assert_close(got, want, rtol=2**-6, atol=2**-6)  # Two bf16 roundings.


@pytest.mark.parametrize("shape", [(70,), (5, 70), (2, 70, 3, 4)])
@pytest.mark.parametrize(
    ("reduction", "weighted"), [("mean", False), ("mean", True), ("none", True)]
)
def test_cross_entropy_saves_no_second_copy_of_its_logits(
    randn, device, shape, reduction, weighted
):
    x, weight = randn(*shape, requires_grad=True), randn(70).abs() if weighted else None
    target = torch.randint(7, (shape[:1] + shape[2:]) * (len(shape) > 1), device=device)
    saved = []

    def fn(x):
        return F.cross_entropy(x, target, weight, ignore_index=2, reduction=reduction)

    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        got = Compiled(fn)(x)
    want = fn(x)
    torch.testing.assert_close(*((y, torch.autograd.grad(y.sum(), x)) for y in (got, want)))
    assert [t.data_ptr() for t in saved if t.shape == x.shape and t is not weight] == [x.data_ptr()]


def compile_traced(fn, *args):
    return weft.compile_graph(make_fx(fn, tracing_mode="fake")(*args))


def test_inputs_are_freed_at_their_last_use(randn):
    alive = []

    @torch.library.custom_op("test::look", mutates_args=[])
    def look(x: torch.Tensor) -> torch.Tensor:
        alive.append(watched() is not None)
        return x.clone()

    look.register_fake(torch.empty_like)
    executable, inputs = compile_traced(lambda x: look(x.sum(0)), randn(4, 4)), [randn(4, 4)]
    watched = weakref.ref(inputs[0])
    executable(inputs)
    assert inputs == [] and alive == [False]


def test_wrong_inputs_are_refused(randn):
    executable = compile_traced(torch.sin, randn(4))
    for inputs, error in [([], TypeError), ([3], TypeError), ([randn(5)], RuntimeError)]:
        with pytest.raises(error):
            executable(inputs)
    with pytest.raises(RuntimeError):
        executable([randn(4).double()])


def test_calls_leak_nothing(randn):
    x = randn(8).abs() + 1
    executable = compile_traced(lambda x: (require_positive(x * 2)[1:], x + 1, x), x)

    def census(calls):
        for _ in range(calls):
            executable([x])
            with pytest.raises(KeyError):
                executable([-x])
        gc.collect()
        return sys.getrefcount(x), sum(type(o) is torch.Tensor for o in gc.get_objects())

    assert census(1) == census(200)


def test_threads_share_one_function(randn, device):
    weight, inputs = randn(64), [randn(16, 64) for _ in range(4)]
    executable = compile_traced(rms_norm, inputs[0], weight)
    inputs[0].cpu()

    def work(x):
        with torch.cuda.stream(torch.cuda.Stream() if device.type == "cuda" else None):
            for _ in range(50):
                torch.testing.assert_close(executable([x, weight])[0], rms_norm(x, weight))

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(work, inputs))
