"""The programs modelled on public bug reports, which live beside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import environment_with_tests

CASES = Path(__file__).resolve().parents[3] / "shared" / "cases"


@pytest.mark.skipif(not CASES.is_dir(), reason="needs ../shared")
def test_all_match_eager_with_arithmetic_left_to_weft(device):
    runner = [sys.executable, CASES / "run_cases.py", "--jobs=2", f"--device={device}", CASES]
    result = subprocess.run(
        [*runner, "--backend=strict_backend:backend", "--verbose"],
        env=environment_with_tests(),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
