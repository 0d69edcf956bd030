"""Each ATen op that weft translates, on the calls that PyTorch's OpInfo samples lead to.

The samples run in eager, forward and backward, while the calls of such ops are recorded. Those
calls are then compiled in batches, with no tracing. `--samples` says how many to take of each.
"""

import collections
import contextlib
import functools
import itertools
import operator
import random
import warnings

import pytest
import torch
import weft
from torch._inductor import inductor_prims
from torch.testing._internal.common_methods_invocations import (
    foreach_binary_op_db,
    foreach_other_op_db,
    foreach_pointwise_op_db,
    foreach_reduce_op_db,
    foreach_unary_op_db,
    op_db,
)
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only
from weft.builder import ELEMENT_TYPES
from weft.rules import TENSOR_RULES

FOREACH_DB = [
    *foreach_unary_op_db,
    *foreach_binary_op_db,
    *foreach_pointwise_op_db,
    *foreach_reduce_op_db,
    *foreach_other_op_db,
]
DTYPES = [torch.float32, torch.bfloat16, torch.int64, torch.uint8, torch.bool]
MORE_DTYPES = [torch.float64, torch.float16, torch.int32, torch.int8]

Call = collections.namedtuple("Call", "op args kwargs")


def snapshot(x):
    if 0 in x.stride() or torch._debug_has_internal_overlap(x) == 1:
        return x.detach().clone()
    return torch._prims_common.clone_preserve_strides(x.detach())


def is_plain(x):
    if isinstance(x, torch.Tensor):
        return (
            x.dtype in ELEMENT_TYPES
            and x.layout == torch.strided
            and x.numel() < 10_000
            and not x._is_zerotensor()
            and not x.is_meta
        )
    return not isinstance(x, complex)


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = collections.defaultdict(dict)

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        result = op(*args, **kwargs)
        if op._name in TENSOR_RULES and all(map(is_plain, tree_leaves((args, kwargs, result)))):
            key = str(tree_map_only(torch.Tensor, lambda x: (x.shape, x.dtype), (args, kwargs)))
            if key not in self.calls[op._name]:
                copies = tree_map_only(torch.Tensor, snapshot, (args, kwargs))
                self.calls[op._name][key] = Call(op, *copies)
        return result


def run_sample(info, sample):
    outputs = tree_leaves(info(sample.input, *sample.args, **sample.kwargs))
    outputs = [x for x in outputs if isinstance(x, torch.Tensor) and x.requires_grad]
    if outputs:
        torch.autograd.backward(outputs, [torch.rand_like(x) for x in outputs])


@functools.cache
def record(device, dtype, limit):
    """For each overload, a seeded choice of its calls."""
    recorder = Recorder()
    for info in op_db + FOREACH_DB:
        if not is_relevant(info) or not info.supports_dtype(dtype, device.type):
            continue
        backward = dtype.is_floating_point and info.supports_autograd
        with warnings.catch_warnings(action="ignore"):
            samples = info.sample_inputs(device, dtype, requires_grad=backward)
            for sample in itertools.islice(samples, 10 * limit):
                with (
                    recorder,
                    contextlib.suppress(RuntimeError, TypeError, IndexError),
                ):  # Eager refuses some.
                    run_sample(info, sample)
    choose = random.Random(0).sample
    return {
        name: choose(list(calls.values()), min(limit, len(calls)))
        for name, calls in sorted(recorder.calls.items())
    }


@functools.cache
def translated_names():
    packets = {name.split("::")[1].split(".")[0] for name in TENSOR_RULES}
    return {name.strip("_") for name in packets} | {
        "to",
        "float",
        "getitem",
        "chunk",
        "rms_norm",
        "cross_entropy",
        "nll_loss",
        "batch_norm",
        "group_norm",
        "layer_norm",
        "pad",
        "diagonal",
        "unfold",
        "as_strided",
        "vector_norm",
    }


def is_relevant(info):
    return info.name.split(".")[-1].strip("_") in translated_names()


def as_graph(calls):
    """One graph that makes all the calls. Real tensors serve as its traced values."""
    graph, inputs, outputs, expected = torch.fx.Graph(), [], [], []

    def placeholder(x):
        inputs.append(x)
        node = graph.placeholder(f"x{len(inputs)}")
        node.meta["val"] = x
        return node

    arguments = [tree_map_only(torch.Tensor, placeholder, (c.args, c.kwargs)) for c in calls]
    for call, (args, kwargs) in zip(calls, arguments, strict=True):
        node = graph.call_function(call.op, args, kwargs)
        node.meta["val"] = result = call.op(*call.args, **call.kwargs)
        single = isinstance(result, torch.Tensor)
        for i, x in enumerate([result] if single else result):
            if x is not None:
                outputs.append(node if single else graph.call_function(operator.getitem, (node, i)))
                outputs[-1].meta["val"] = x
                expected.append((call, i, x))
    graph.output(outputs)
    return torch.fx.GraphModule({}, graph), inputs, expected


def in_double(call, position):
    def widen(x):
        if isinstance(x, torch.dtype) and x.is_floating_point:
            return torch.float64
        return x.double() if isinstance(x, torch.Tensor) and x.is_floating_point() else x

    result = call.op(*tree_map(widen, call.args), **tree_map(widen, call.kwargs))
    return result if isinstance(result, torch.Tensor) else result[position]


def is_unspecified(call):
    """Whether eager leaves the result open: uninitialized memory, or which duplicate index wins."""
    name = call.op._name.split("::")[1].split(".")[0]
    if name in ("scatter", "index_copy") or (name == "index_put" and not any(call.args[3:])):
        flipped = tree_map_only(
            torch.Tensor, torch.ones_like, call.args[3 if name != "index_put" else 2]
        )
        counts = torch.zeros_like(call.args[0], dtype=torch.int64)
        if name == "index_put":
            return counts.index_put(call.args[1], flipped.long(), True).gt(1).any()
        add = counts.scatter_add if name == "scatter" else counts.index_add
        return (
            isinstance(flipped, torch.Tensor) and add(*call.args[1:3], flipped.long()).gt(1).any()
        )
    return "empty" in name


def mismatch(got, call, position, want):
    """Eager may round its own intermediates, so the same call in f64 is an oracle too."""
    if is_unspecified(call):
        return None if got.shape == want.shape else "wrong shape"
    try:
        torch.testing.assert_close(got, want, equal_nan=True)
    except AssertionError as error:
        with contextlib.suppress(AssertionError, RuntimeError):
            if want.is_floating_point():
                exact = in_double(call, position).to(want.dtype)
                return torch.testing.assert_close(got, exact, equal_nan=True)
        return " ".join(str(error).split())
    return None


def describe(call):
    brief = tree_map_only(torch.Tensor, lambda x: f"{x.dtype}{list(x.shape)}", call[1:])
    return f"{call.op}{brief}"


def failures_of(calls):
    module, inputs, expected = as_graph(calls)
    try:
        outputs = weft.compile_graph(module)(inputs)
    except Exception as error:
        if len(calls) == 1:
            return [f"{describe(calls[0])}: {error!r}"]
        return failures_of(calls[: len(calls) // 2]) + failures_of(calls[len(calls) // 2 :])
    verdicts = [
        (want[0], mismatch(got, *want)) for got, want in zip(outputs, expected, strict=True)
    ]
    return [f"{describe(call)}: {verdict}" for call, verdict in verdicts if verdict]


@pytest.mark.parametrize("dtype", DTYPES + MORE_DTYPES, ids=str)
def test_samples_match_eager(request, device, dtype):
    limit = request.config.getoption("--samples")
    if dtype in MORE_DTYPES and limit <= 2:
        pytest.skip("needs --samples=3 or more")
    calls = [call for calls in record(device, dtype, limit).values() for call in calls]
    assert len(calls) > 100
    failures = [f for i in range(0, len(calls), 16) for f in failures_of(calls[i : i + 16])]
    assert not failures, "\n".join(failures)


def handwritten_calls(device):
    """For the overloads that no sample reaches, because only tracing or one device makes them."""
    aten, x = torch.ops.aten, torch.randn(4, 6, device=device)
    n = torch.arange(-12, 12, device=device).view(4, 6)
    rows, gain = torch.tensor([2, -1], device=device), x[0].abs()
    masked = x.masked_fill(n < -3, -torch.inf)
    calls = [
        (torch.ops.prims.convert_element_type.default, x * 9, torch.int8),
        (inductor_prims.fma, x, x, gain),
        (aten.__lshift__.Tensor, n, n * 9),
        (aten.__rshift__.Tensor, n, n.flip(0) * 9),
        (aten._foreach_copy.default, [x, n], [gain, x]),
        (aten._foreach_pow.ScalarAndTensor, 0.9, [x, gain]),
        (aten._foreach_zero.default, [x, n]),
        (aten._efficientzerotensor.default, [2, 3]),
        (aten._fused_rms_norm.default, x * 1e-4, [6], gain, None),
        (
            aten._native_batch_norm_legit_functional.default,
            x,
            gain,
            x[1],
            x[2],
            gain,
            True,
            0.1,
            1e-5,
        ),
        (aten._native_batch_norm_legit_no_training.default, x, gain, None, x[2], gain, 0.1, 1e-5),
        (aten._safe_softmax.default, masked, 1),
        (aten._unsafe_index.Tensor, x, [None, rows]),
        (aten._unsafe_index_put.default, x, [rows], gain, True),
        (aten.clamp.default, x, -0.5, 0.25),
        (aten.clamp_min.default, n, 0.5),
        (aten.copy.default, n, gain * 5),
        (aten.div.Scalar_mode, n, -5),
        (aten.fill.Tensor, n, x[0, 0] * 7),
        (aten.pow.Scalar, 1.5, n),
        (aten.remainder.Scalar_Tensor, -7, gain),
        (aten.select_copy.int, x, 1, -2),
        (aten.slice_copy.Tensor, x, 1, -5, 9, 2),
        (aten.split_copy.Tensor, x, 4, 1),
        (aten.squeeze_copy.dims, x[None, :, None], [0, 1, 2]),
        (aten.true_divide.Tensor, n, gain),
        (aten.view.dtype, x, torch.int32),
        (aten.view.dtype, x, torch.uint8),
    ]
    calls += [
        (getattr(aten, name).default, x)
        for name in ["alias", "detach_copy", "lift_fresh_copy", "zero"]
    ]
    with_number = "__lshift__ __rshift__ bitwise_and bitwise_or bitwise_xor floor_divide fmod le"
    ops = [getattr(aten, name).Scalar for name in f"{with_number} remainder rsub".split()]
    ops += [aten.bitwise_left_shift.Tensor_Scalar, aten.bitwise_right_shift.Tensor_Scalar]
    calls += [(op, n, 5) for op in [*ops, aten.clamp_max.default]]
    if device.type == "cuda":
        scale = x.square().mean(1, keepdim=True).rsqrt()
        calls.append(
            (aten._fused_rms_norm_backward.default, x.cos(), x, [6], scale, gain, [True] * 2)
        )
    keywords = {aten.div.Scalar_mode: {"rounding_mode": "floor"}}
    return [Call(op, tuple(args), keywords.get(op, {})) for op, *args in calls]


def test_handwritten_calls_match_eager(device):
    failures = failures_of(handwritten_calls(device))
    assert not failures, "\n".join(failures)


def test_each_rule_is_tested(request, device):
    limit = request.config.getoption("--samples")
    tested = {name for dtype in DTYPES for name in record(device, dtype, limit)}
    tested |= {call.op._name for call in handwritten_calls(device)}
    gpu_only = set() if device.type == "cuda" else {"aten::_fused_rms_norm_backward"}
    assert set(TENSOR_RULES) - tested == gpu_only
