"""Generated programs against eager. `--programs FIRST:END` chooses the seeds."""

import pytest
import torch
from generator import generate
from harness import Compiled, assert_same


def pytest_generate_tests(metafunc):
    metafunc.parametrize(
        "seed", range(*map(int, metafunc.config.getoption("--programs").split(":")))
    )


def test_program_matches_eager(device, seed):
    source, program, args = generate(seed, device)
    print(source)
    dynamic = seed % 4 == 3
    try:
        assert_same(Compiled(program, dynamic=dynamic), program, args, rtol=0, atol=0)
    except Exception:
        # PyTorch's own tracing goes wrong on some, before any backend sees them.
        torch.compiler.reset()
        traced = torch.compile(program, backend="aot_eager", fullgraph=True, dynamic=dynamic)
        try:
            assert_same(traced, program, args, rtol=0, atol=0)
        except Exception as error:
            pytest.skip(f"aot_eager fails too: {str(error)[:80]}")
        raise
