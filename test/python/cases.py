"""The programs modelled on public bug reports, which live beside the checkout."""

import importlib
import re
import sys
from pathlib import Path
from unittest import mock

import torch
from harness import Compiled
from torch.distributed._functional_collectives import AsyncCollectiveTensor
from torch.utils._pytree import tree_map_only

CASES = Path(__file__).resolve().parents[3] / "shared" / "cases"


def cases_for(ranks):
    """`ranks` is None for those that need no process group."""

    def world_size(path):
        found = re.search(r"^WORLD_SIZE = (\d+)", path.read_text(), re.MULTILINE)
        return found and int(found[1])

    paths = sorted(set(CASES.glob("*.py")) - {CASES / "run_cases.py"})
    return [path for path in paths if world_size(path) == ranks]


@torch.no_grad()
def check_ten_calls(paths, device, seed=0):
    """With inputs that move, and results still held. On a GPU most calls replay CUDA graphs."""
    assert paths
    # Dynamo imports the module of a function that it traces.
    with mock.patch.multiple(sys, path=[str(CASES), *sys.path], dont_write_bytecode=True):
        for path in paths:
            build, histories = importlib.import_module(path.stem).build, []
            for wrap in (Compiled, lambda fn: fn):
                torch.manual_seed(seed)
                fn, calls = wrap(build(device)[0]), [build(device)[1] for _ in range(10)]
                history = [(args, fn(*args)) for args in calls]
                histories.append(tree_map_only(AsyncCollectiveTensor, lambda x: x.wait(), history))
            torch.testing.assert_close(
                *histories, rtol=1e-4, atol=1e-4, equal_nan=True, msg=path.name
            )
