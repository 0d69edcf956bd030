"""Times weft through torch.compile, beside eager, Inductor and Inductor's reduce-overhead mode.

    run.py [FILTER] [--device cpu|cuda] [--peers eager,inductor]

FILTER is a regular expression for the names of workloads. Each backend's first results are checked
against eager's. A compile time is that of the first step above aot_eager's, with caches that
are empty when the process starts; one throwaway compile has paid for each backend's imports.
"""

import argparse
import dataclasses
import os
import re
import statistics
import tempfile
import time

import torch
from torch.utils._pytree import tree_leaves
from workloads import WORKLOADS, Case

BACKENDS = {
    "eager": None,
    "inductor": {},
    "reduce-overhead": {"mode": "reduce-overhead"},
    "weft": {"backend": "weft"},
}


@dataclasses.dataclass
class Measurement:
    first_seconds: float
    results: list
    seconds: float = 0
    peak_bytes: int = 0


def synchronize(device):
    if device.type == "cuda":
        torch.cuda.synchronize()


def elapsed(step, calls, device):
    synchronize(device)
    start = time.perf_counter()
    for _ in range(calls):
        step()
    synchronize(device)
    return time.perf_counter() - start


def seconds_per_call(step, device):
    """The median of seven batches of about 20 ms, after warming up."""
    elapsed(step, 4, device)
    calls = max(1, round(0.02 / (elapsed(step, 3, device) / 3)))
    return statistics.median(elapsed(step, calls, device) / calls for _ in range(7))


def make_step(case, settings):
    fn = case.fn if settings is None else torch.compile(case.fn, dynamic=case.dynamic, **settings)
    if not case.trained:
        return lambda: fn(*case.args)
    with torch.no_grad():
        seed = torch.randn_like(case.fn(*case.args))

    def step():
        output = fn(*case.args)
        return output, torch.autograd.grad(output, case.trained, seed)

    return step


def measure(build, settings, device, timed=True):
    torch.compiler.reset()
    torch.manual_seed(0)
    step, results = make_step(build(device), settings), []
    first = elapsed(lambda: results.extend(tree_leaves(step())), 1, device)
    measurement = Measurement(first, [x.detach().clone() for x in results])
    results.clear()
    if timed:
        measurement.seconds = seconds_per_call(step, device)
    if timed and device.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
        resting = torch.cuda.memory_allocated()
        step()
        measurement.peak_bytes = torch.cuda.max_memory_allocated() - resting
    return measurement


def agrees(got, want):
    """Relative to each whole tensor, since eager rounds its 16-bit intermediates and sums."""
    for a, b in zip(got, want, strict=True):
        tolerance = 1e-4 if b.dtype == torch.float32 else 4e-2
        if not (a.float() - b.float()).norm() <= tolerance * b.float().norm():
            return False
    return True


def as_reference(case):
    return dataclasses.replace(case, fn=case.reference or case.fn)


def copy_bandwidth(device):
    source = torch.ones(256 << 20, dtype=torch.uint8, device=device)
    target = torch.empty_like(source)
    return 2 * source.nbytes / seconds_per_call(lambda: target.copy_(source), device)


def report(name, backends, device, bandwidth):
    """Prints a line for each backend, and returns its run and compile times."""
    build, times = WORKLOADS[name], {}
    fewest_bytes = build(device).fewest_bytes
    want = measure(lambda device: as_reference(build(device)), None, device, False).results
    # The first trace of a workload fills PyTorch's own caches, which every later backend enjoys.
    tracing = min(
        measure(build, {"backend": "aot_eager"}, device, False).first_seconds for _ in range(2)
    )
    for backend in backends:
        m = measure(build, BACKENDS[backend], device)
        times[backend] = m.seconds, m.first_seconds - tracing
        cells = [
            f"{name:48}{backend:16}{m.seconds * 1e6:11.1f} us",
            f"{fewest_bytes / m.seconds / bandwidth:5.0%} of copy" * bool(fewest_bytes),
            f"compile {times[backend][1]:6.2f} s" * (backend != "eager"),
            f"peak +{m.peak_bytes >> 20} MiB" * (m.peak_bytes >= 1 << 20),
            "WRONG RESULT" * (not agrees(m.results, want)),
        ]
        print("  ".join(filter(None, cells)), flush=True)
    return times


def summarize(rows):
    for column, what in enumerate(("run", "compile")):
        # A compile that is lost in the noise of tracing counts as 10 ms.
        floor = 0.01 * column
        ratios = [max(r["inductor"][column], floor) / max(r["weft"][column], floor) for r in rows]
        mean, worst = statistics.geometric_mean(ratios), min(ratios)
        print(f"Inductor's {what} time over weft's: geometric mean {mean:.2f}, least {worst:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("filter", nargs="?", default="")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--peers", help="by default all that the device has")
    options = parser.parse_args()
    device = torch.device(options.device)
    peers = "eager,inductor" + ",reduce-overhead" * (device.type == "cuda")
    backends = [
        *filter(None, (peers if options.peers is None else options.peers).split(",")),
        "weft",
    ]
    if not (names := [name for name in WORKLOADS if re.search(options.filter, name)]):
        return

    def warm_up(device):
        x = torch.ones(4, 4, device=device, requires_grad=True)
        return Case(lambda x: (x @ x).cos().sum(0), (x,), trained=(x,))

    for backend in backends:
        measure(warm_up, BACKENDS[backend], device, timed=False)
    bandwidth = copy_bandwidth(device)
    hardware = (
        torch.cuda.get_device_name()
        if device.type == "cuda"
        else f"{torch.get_num_threads()} threads"
    )
    print(f"torch {torch.__version__}, {hardware}, copy {bandwidth / 1e9:.0f} GB/s")
    rows = [report(name, backends, device, bandwidth) for name in names]
    if "inductor" in backends:
        summarize(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as caches:
        for variable in ("WEFT_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
            os.environ[variable] = os.path.join(caches, variable)
        os.environ.update(CUDA_CACHE_DISABLE="1", GLOO_SOCKET_IFNAME="lo", NCCL_SOCKET_IFNAME="lo")
        main()
