import pytest
import torch
import torch.nn.functional as F
from custom_ops import scale_, weigh_by_strides
from harness import Compiled, assert_same
from torch._dynamo import config as dynamo_config


def test_a_hundred_lengths_take_at_most_three_compiles(randn):
    def fn(x, weight):
        h = F.layer_norm(x, x.shape[-1:]) @ weight
        scores = (h @ h.mT / 4).masked_fill(~torch.ones_like(h @ h.mT).bool().tril(), -torch.inf)
        return scores.softmax(-1) @ h

    compiled, weight = Compiled(fn), randn(16, 16) / 4
    for length in range(1, 101):
        assert_same(compiled, fn, (randn(2, length, 16), weight), rtol=1e-4, atol=1e-4)
    assert len(compiled.reports) <= 3 and compiled.names("call") == []


def mutate_views(x):
    y = x.t() + 1
    scale_(y[1:], 2.0)
    scale_(x[:, ::2], 3.0)
    x[-1] = y[:, 0]
    return weigh_by_strides(y[:, 1:]), y[2:]


PROGRAMS = {
    "size_arithmetic": lambda x: x.reshape(-1)[x.shape[0] // 2 :: 3] * (x.shape[0] % 3) / x.numel(),
    "from_the_end": lambda x: x[-2:, :-1] + x[-1, -1] + x[:2, -(x.shape[1] - 1) :],
    "moves": lambda x: torch.cat([F.pad(x, (1, 2)), x.flip(0).roll(1, 1).repeat(1, 2)], 1),
    "split": lambda x: [part.mean() for part in x.chunk(2, 1)],
    "sizes_as_results": lambda x: (x + 1, x.shape[0] * x.shape[1], x.shape[0] ** 0.5),
    "positions": lambda x: x[torch.arange(x.shape[0] - 1, -1, -2, device=x.device)].var(1),
    "left_to_pytorch": lambda x: (x.t() * 2).sort(0).values.t() + x.topk(2).values.sum(),
    "resize": lambda x: F.interpolate(x[None, None], scale_factor=1.5) + 1,
    "mutate_views": mutate_views,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_one_compile_serves_all_sizes(randn, name):
    compiled = Compiled(PROGRAMS[name], dynamic=True)
    for shape in [(7, 10), (12, 6), (33, 18)]:
        assert_same(compiled, PROGRAMS[name], (randn(*shape),))
    assert len(compiled.reports) == 1


def test_slice_that_starts_before_the_first_row(randn):
    def fn(x, start):
        y = x.clone()
        y[start:-1] = 1
        return y, x[-8:-1] * 2, x[start::2] * 2

    compiled = Compiled(fn, dynamic=True)
    for rows, start in [(12, -5), (6, -9), (5, -20), (9, 30)]:
        assert_same(compiled, fn, (randn(rows, 3), start))


def test_size_that_only_a_guard_makes_one(randn):
    def fn(x):
        return x.diagonal()[2:] + x[0, :3]

    assert_same(Compiled(fn, dynamic=True), fn, (randn(3, 5),))


def test_strided_inputs(randn):
    def fn(x, y):
        return (x * y).sum(0), x + y

    compiled = Compiled(fn, dynamic=True)
    for rows, columns in [(4, 6), (9, 5)]:
        args = (randn(columns, rows).t(), randn(rows, columns + 3)[:, 3:])
        torch.testing.assert_close(compiled(*args), fn(*args))


def test_python_numbers_that_change(randn):
    def fn(x, count, scale):
        return x[:count] * scale + count

    compiled = Compiled(fn)
    for count, scale in [(2, 0.5), (3, 1.5), (5, -2.0), (4, 7.0)]:
        assert_same(compiled, fn, (randn(8), count, scale))
    assert len(compiled.reports) == 2


def test_training(randn):
    def fn(x, weight):
        return F.cross_entropy(F.layer_norm(x, (8,)) @ weight, x.argmax(1))

    compiled, weight = Compiled(fn, dynamic=True), randn(8, 11, requires_grad=True)
    for rows in (3, 20):
        args = (randn(rows, 8, requires_grad=True), weight)
        torch.testing.assert_close(*(torch.autograd.grad(f(*args), args) for f in (compiled, fn)))
    assert len(compiled.reports) == 2 and compiled.names("call") == []


@dynamo_config.patch(capture_scalar_outputs=True)
def test_positions_that_data_decide(randn, device):
    def fn(x, position):
        y, i = x * 2, position.sum().item()
        return y, y.select(0, i), y[i:].sum(0)

    compiled = Compiled(fn)
    for position in (0, 3, -2):
        assert_same(compiled, fn, (randn(5, 3), torch.tensor(position, device=device)))


@dynamo_config.patch(capture_scalar_outputs=True, capture_dynamic_output_shape_ops=True)
def test_sizes_that_data_decide(randn, device):
    def fn(x, count):
        positive = x[x > 0]
        n = count.sum().item()
        torch._check(n >= 0)
        torch._check(n <= x.shape[0])
        return positive * 2, positive.sum(), x[:n].sum(0) + x.new_ones(n).sum()

    compiled = Compiled(fn)
    for x, count in [(randn(5, 3), 2), (-randn(5, 3).abs(), 0), (randn(5, 3), 5)]:
        assert_same(compiled, fn, (x, torch.tensor(count, device=device)))
    with pytest.raises(RuntimeError, match="Runtime assertion failed"):
        compiled(randn(5, 3), torch.tensor(6, device=device))
    assert len(compiled.reports) == 1
