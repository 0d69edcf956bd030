"""Runs the scenarios of ranks.py, each launch once, and reports them one by one."""

import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import ranks
from cases import CASES
from harness import environment_with_tests


@functools.cache
def launch(size, device):
    """For each rank, the error of each scenario that it finished, or None."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, ranks.__file__, str(size), device, folder]
        log = subprocess.run(
            command, env=environment_with_tests(), capture_output=True, text=True
        ).stderr
        files = [Path(folder, f"rank{rank}.json") for rank in range(size)]
        return [json.loads(file.read_text()) if file.exists() else {} for file in files], log


@pytest.mark.parametrize(
    ("size", "name"), [(n, f.__name__) for n in ranks.SCENARIOS for f in ranks.SCENARIOS[n]]
)
def test_scenario(device, size, name):
    if device.type == "cuda" and size > 2:
        pytest.skip("more than two ranks run on the CPU")
    if name.startswith("cases_") and not CASES.is_dir():
        pytest.skip("needs ../shared")
    outcomes, log = launch(size, device.type)
    errors = [outcome.get(name, f"did not finish:\n{log[-3000:]}") for outcome in outcomes]
    assert not any(errors), "\n".join(filter(None, errors))
