"""Generated programs against eager. `--programs FIRST:END` chooses the seeds."""

from generator import generate
from harness import Compiled, assert_same


def pytest_generate_tests(metafunc):
    first, end = map(int, metafunc.config.getoption("--programs").split(":"))
    metafunc.parametrize("seed", range(first, end))


def test_program_matches_eager(device, seed):
    source, program, args = generate(seed, device)
    print(source)
    assert_same(Compiled(program, dynamic=seed % 4 == 3), program, args, rtol=0, atol=0)
