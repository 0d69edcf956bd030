"""The programs modelled on public bug reports, which live beside the checkout."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from harness import Compiled, environment_with_tests

CASES = Path(__file__).resolve().parents[3] / "shared" / "cases"

pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="needs ../shared")


def test_all_match_eager_with_arithmetic_left_to_weft(device):
    runner = [sys.executable, CASES / "run_cases.py", "--jobs=2", f"--device={device}", CASES]
    result = subprocess.run(
        [*runner, "--backend=strict_backend:backend", "--verbose"],
        env=environment_with_tests(),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@torch.no_grad()
def test_ten_calls_with_inputs_that_move_and_results_still_held(device, monkeypatch):
    """On a GPU, all but the first few calls replay CUDA graphs."""
    paths = [path for path in sorted(CASES.glob("*.py")) if "WORLD_SIZE" not in path.read_text()]
    assert paths
    monkeypatch.syspath_prepend(CASES)  # Dynamo imports the module of a function that it traces.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for path in paths:
        build, histories = importlib.import_module(path.stem).build, []
        for wrap in (Compiled, lambda fn: fn):
            torch.manual_seed(0)
            fn, calls = wrap(build(device)[0]), [build(device)[1] for _ in range(10)]
            histories.append([(args, fn(*args)) for args in calls])
        torch.testing.assert_close(*histories, rtol=1e-4, atol=1e-4, equal_nan=True, msg=path.name)
