import os

import pytest
import torch


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", choices=["cpu", "cuda"])
    parser.addoption("--programs", default="0:80", help="the seeds of generated programs")
    parser.addoption("--samples", type=int, default=2, help="OpInfo calls an overload and dtype")


@pytest.fixture(scope="session", autouse=True)
def private_kernel_cache(tmp_path_factory):
    os.environ.setdefault("WEFT_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))


@pytest.fixture
def device(request):
    return torch.device(request.config.getoption("--device"))


@pytest.fixture
def randn(device):
    return lambda *shape, **options: torch.randn(shape, device=device, **options)


@pytest.fixture(autouse=True)
def fresh_state():
    torch.compiler.reset()
    torch.manual_seed(0)
