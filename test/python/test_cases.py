"""The programs of cases.py against eager. ranks.py repeats those with collectives."""

import os
import subprocess
import sys

import pytest
from cases import CASES, cases_for, check_ten_calls
from harness import environment_with_tests

pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="needs ../shared")


def test_all_match_eager_with_arithmetic_left_to_weft(device):
    jobs = min(os.cpu_count(), 8)
    runner = [sys.executable, CASES / "run_cases.py", f"--jobs={jobs}", f"--device={device}", CASES]
    result = subprocess.run(
        [*runner, "--backend=strict_backend:backend", "--verbose"],
        env=environment_with_tests(),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_ten_calls_with_inputs_that_move_and_results_still_held(device):
    check_ten_calls(cases_for(None), device)
