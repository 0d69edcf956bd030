"""Strides, aliasing and mutation, where the caller or a custom op can see them."""

import pytest
import torch
from custom_ops import count_up_, double_then_add_, scale_, weigh_by_strides
from harness import Compiled, assert_same, check
from torch._inductor import config as inductor_config


def test_outputs_have_eagers_strides_and_aliasing(randn):
    def fn(x):
        y = x.t() * 2
        return y, y[1:, ::2], y.expand(2, -1, -1), y.detach(), x[2], x * 1, x * 1, y.contiguous()

    check(fn, randn(4, 6))


def test_channels_last_is_kept(randn):
    check(lambda x: x.relu() + 1, randn(2, 3, 4, 5).to(memory_format=torch.channels_last))


def test_views_without_a_rule_are_read_by_their_strides(randn):
    def fn(x):
        y = x + 1
        y.diagonal(1).mul_(3)
        y.as_strided((2, 2), (5, 2), 3).neg_()
        return y.unfold(1, 2, 2).sum(-1), y.view(torch.int16)[:, 1:], x.diagonal() * 2

    check(fn, randn(4, 6))


@pytest.mark.parametrize("dynamic", [False, True])
def test_as_strided_counts_from_the_start_of_the_storage(device, dynamic):
    def fn(x):
        x.as_strided((2,), (1,), 5).neg_()
        return x + 1

    compiled = Compiled(fn, dynamic=dynamic)
    for start in (2, 4, 0):
        memory = torch.arange(14.0, device=device)
        compiled(memory[start:][:8])
        assert memory[memory < 0].tolist() == [-5, -6]


@pytest.mark.parametrize("dynamic", [False, True])
def test_as_strided_reads_beyond_its_input(device, dynamic):
    def fn(x):
        return x.as_strided((2,), (1,), 0) * 2, x.as_strided((6,), (1,)) * 2

    before, after = Compiled(fn, dynamic=dynamic)(torch.arange(9.0, device=device)[2:5])
    assert before.tolist() == [0, 2] and after.tolist() == [4, 6, 8, 10, 12, 14]


def test_as_strided_on_a_tensor_without_storage(randn):
    check(torch.func.grad(lambda x: x.as_strided((2,), (2,), 1).sin().sum()), randn(5))


def test_unsigned_bytes_cross_both_ways(device):
    def fn(x):
        y = x * 3 + 100
        return y, y[1:], y.sort().values // 7, y > 127, y.amax(), y.float()

    check(fn, torch.arange(80, dtype=torch.uint8, device=device), calls=["aten::sort"])


def test_custom_op_sees_traced_strides(randn):
    def fn(x):
        y = x.permute(2, 0, 1) + 1
        return weigh_by_strides(y), weigh_by_strides(y[1:, :, ::2]), weigh_by_strides(x.mT)

    check(fn, randn(3, 4, 5), calls=["test::weigh_by_strides"])


def test_result_of_a_mutating_op_is_adopted(randn):
    addresses = []

    @torch.library.custom_op("test::pop", mutates_args=["x"])
    def pop(x: torch.Tensor) -> torch.Tensor:
        old = x.clone()
        x.zero_()
        addresses.append(old.data_ptr())
        return old

    pop.register_fake(torch.empty_like)
    assert [Compiled(lambda x: pop(x))(randn(4)).data_ptr()] == addresses


def test_result_with_other_strides_than_its_fake_is_repaired(randn):
    @torch.library.custom_op("test::by_column", mutates_args=[])
    def by_column(x: torch.Tensor) -> torch.Tensor:
        return x.t().contiguous().t()

    by_column.register_fake(torch.empty_like)
    x = randn(3, 4)
    torch.testing.assert_close(Compiled(lambda x: by_column(x) + 1)(x), x + 1)


def test_operand_that_aliases_a_written_one_sees_the_writes(randn):
    def fn(x):
        same, part, apart = x + 1, x + 2, x + 3
        double_then_add_(same, same)
        double_then_add_(part[1:], part[:2])
        double_then_add_(apart, apart.clone())
        return same, part, apart

    check(fn, randn(4), calls=["test::double_then_add_"])


@pytest.mark.parametrize("v2", [False, True])
def test_written_operands_that_overlap_keep_all_writes(randn, v2):
    def fn(x):
        y = x + 1
        count_up_([x.detach(), x])
        count_up_([y[:3], y[1:].detach()])
        double_then_add_(y.detach(), y)
        return y

    with inductor_config.patch(enable_auto_functionalized_v2=v2):
        check(fn, randn(4), calls=["test::count_up_", "test::double_then_add_"])


@pytest.mark.parametrize(
    "write",
    [
        lambda windows: windows.add_(1),
        lambda windows: windows.t()[1].zero_(),
        lambda windows: windows.__setitem__(0, 5),
        lambda windows: scale_(windows, 2.0),
        lambda windows: torch._foreach_add_([windows], 1),
        lambda windows: windows.data.add_(1),
    ],
)
def test_a_write_through_unfold_keeps_what_lies_between_the_windows(randn, write):
    def fn(x):
        y = x * 2
        write(x.unfold(0, 2, 3))
        write(y.unfold(0, 2, 3))
        return x + y

    assert_same(Compiled(fn), fn, (randn(9),))


@pytest.mark.parametrize("writes", [False, True])
def test_training_through_unfold_is_compiled_unless_it_writes(randn, writes):
    def fn(x):
        y = (x * 2).add_(1)
        if writes:
            y.unfold(0, 2, 3).add_(1)
        return y.unfold(0, 3, 2).float().max(1).values * y.sum()

    x, compiled = randn(9, requires_grad=True), Compiled(fn)
    got, want = ((y, torch.autograd.grad(y.sum(), x)) for y in (compiled(x), fn(x)))
    torch.testing.assert_close(got, want)
    assert len(compiled.reports) == (0 if writes else 2)


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_written_tensor_keeps_its_gaps(randn, dynamic):
    def fn(x):
        part = x[:, :2]
        y = part.slice_scatter(part[:1] * 2, 0, 0, 1).mul_(-1)
        return y, weigh_by_strides(y), x.new_empty_strided((3, 2), (1, 4)).fill_(2).add_(1)

    assert_same(Compiled(fn, dynamic=dynamic), fn, (randn(5, 3),))


def test_memory_that_a_custom_op_borrows_is_not_overwritten(device):
    table = torch.ones(8, 8, device=device)

    @torch.library.custom_op("test::borrow", mutates_args=())
    def borrow(x: torch.Tensor) -> torch.Tensor:
        return torch.from_dlpack(table)

    def fn(x):
        y = borrow(x) + 1
        return y @ y

    borrow.register_fake(torch.empty_like)
    check(fn, torch.ones_like(table), calls=["test::borrow"])
    assert table.eq(1).all()


def test_square_roots_of_infinities_and_zeros(device):
    def fn(x):
        return x**0.5, x**-0.5

    for dtype in (torch.float16, torch.bfloat16, torch.float32):
        check(fn, torch.tensor([-torch.inf, -0.0, 4.0, torch.inf], dtype=dtype, device=device))


def test_slice_of_an_input_with_a_storage_offset(device):
    def fn(x):
        scale_(x[1:3], -1.0)

    memory = torch.arange(10.0, device=device)
    Compiled(fn)(memory[2:8])
    assert memory.tolist() == [0, 1, 2, -3, -4, 5, 6, 7, 8, 9]


@pytest.mark.parametrize("v2", [False, True])
def test_both_versions_of_auto_functionalized(randn, v2):
    def fn(x, y):
        old = x * 1
        count_up_([x, y[1], old * 2])
        scale_(y, 0.5)
        return old, x + y

    with inductor_config.patch(enable_auto_functionalized_v2=v2):
        check(fn, randn(4), randn(3, 4), calls=["test::count_up_", "test::scale_"])


def test_mutating_a_slice_of_a_large_cache_copies_nothing(device):
    addresses = []

    @torch.library.custom_op("test::store", mutates_args=["slot"])
    def store(slot: torch.Tensor, value: torch.Tensor) -> None:
        addresses.append(slot.data_ptr())
        slot.copy_(value)

    def fn(cache, value):
        store(cache[3, 5:7], value * 2)
        return cache[3, 5] + 1

    cache = torch.empty(256, 1024, 1024, device=device)  # 1 GiB, of which few pages are touched.
    compiled = Compiled(fn)
    assert compiled(cache, torch.ones(1024, device=device)).eq(3).all()
    assert addresses == [cache[3, 5].data_ptr()]
    assert [step.kind for step in compiled.reports[0].steps] == ["kernel", "call", "kernel"]


def test_indexed_write_to_an_input_is_in_place(randn, device):
    def fn(cache, position, key):
        cache.index_copy_(1, position, key * 2)
        return cache.sum(1)

    compiled = check(fn, randn(2, 16, 8), torch.tensor([5], device=device), randn(2, 1, 8))
    assert compiled.names("copy") == []


def test_copy_that_remains_has_a_reason(randn):
    def fn(x):
        y = x + 1
        scale_(x, 2.0)
        z = x.clone()
        scale_(z, 3.0)
        return y, z

    (reason,) = check(fn, randn(8), calls=["test::scale_"]).names("copy")
    assert reason


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_misaligned_inputs(randn, dtype):
    def fn(x, y):
        y.add_(x)
        return (x * y).amax(1)

    compiled = Compiled(fn)
    for offset in range(4):
        x, y = (randn(4 * 256 + 3, dtype=dtype)[offset:][: 4 * 256].view(4, 256) for _ in range(2))
        assert_same(compiled, fn, (x, y))
    assert len(compiled.reports) == 1


def test_inputs_that_overlap_only_later_are_refused(randn):
    def fn(a, b):
        a.add_(1)
        return a * b

    compiled, memory = Compiled(fn), randn(12)
    compiled(randn(8), randn(8))
    before = memory.clone()
    with pytest.raises(RuntimeError, match=r"overlap|share"):
        compiled(memory[:8], memory[4:])
    torch.testing.assert_close(memory, before)


def test_inputs_that_overlap_when_traced(randn):
    def fn(a, b):
        a.add_(1)
        return a * b

    memory = randn(12)
    check(fn, memory[:8], memory[4:])


@pytest.mark.parametrize("dynamic", [False, True])
def test_inputs_that_overlap_otherwise_than_when_traced(randn, dynamic):
    def fn(scale, a, b):
        return scale * 2 * a.mul_(2) + b

    compiled, scale, memory = Compiled(fn, dynamic=dynamic), randn(4), randn(12)
    for a, b in [(0, 2), (1, 2), (5, 7), (4, 3)]:
        runs = [(f, memory.clone()) for f in (compiled, fn)]
        torch.testing.assert_close(*((f(scale, x[a:][:4], x[b:][:4]), x) for f, x in runs))


def test_inputs_that_no_longer_overlap_are_refused(randn):
    compiled, memory = Compiled(lambda a, b: a.mul_(2) + b), randn(6)
    compiled(memory[:4], memory[2:])
    with pytest.raises(RuntimeError, match="no longer share a storage"):
        compiled(memory[:4], randn(6)[2:])


@pytest.mark.parametrize("part", [lambda x: x, lambda x: x[:]], ids=["itself", "view"])
def test_tensor_that_a_custom_op_keeps_is_not_overwritten(device, part):
    table = torch.arange(64.0, device=device)
    with torch.library._scoped_library("keeper", "FRAGMENT") as library:
        library.define("table(Tensor x) -> Tensor")
        library.impl("table", lambda x: part(table), "CompositeExplicitAutograd")
        torch.library.register_fake("keeper::table", torch.empty_like, lib=library)
        compiled = torch.compile(lambda x: torch.ops.keeper.table(x) * 2 + x, backend="weft")
        for _ in range(2):
            result = compiled(torch.ones(64, device=device))
            assert result.tolist() == [2 * i + 1 for i in range(64)]
    assert table.tolist() == list(range(64))


def test_fresh_result_of_a_custom_op_is_adopted(device):
    addresses = []

    def fresh(x):
        result = x + 1
        addresses.append(result.data_ptr())
        return result

    with torch.library._scoped_library("maker", "FRAGMENT") as library:
        library.define("fresh(Tensor x) -> Tensor")
        library.impl("fresh", fresh, "CompositeExplicitAutograd")
        torch.library.register_fake("maker::fresh", torch.empty_like, lib=library)
        result = torch.compile(torch.ops.maker.fresh, backend="weft")(torch.ones(64, device=device))
    assert addresses == [result.data_ptr()]


def test_as_strided_after_a_write_counts_from_the_start_of_the_storage(device):
    def fn(x):
        x.mul_(10)
        return x.as_strided((2,), (1,), 3) + 0

    compiled = torch.compile(fn, backend="weft")
    for start in (2, 0, 1):
        assert compiled(torch.arange(8.0, device=device)[start : start + 6]).tolist() == [30, 40]
