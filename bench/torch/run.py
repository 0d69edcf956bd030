"""Times weft through torch.compile, beside eager, Inductor and Inductor's reduce-overhead mode, and
the same graphs through weft-run.

    run.py [FILTER] [--device cpu|cuda] [--peers eager,inductor,reduce-overhead,weft-run]

FILTER is a regular expression for the names of workloads. Each backend's first results are checked
against eager's. A compile time is that of the first step above aot_eager's, with caches that
are empty when the process starts; one throwaway compile has paid for each backend's imports.
"""

import argparse
import dataclasses
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from torch.utils._pytree import tree_leaves
from workloads import WORKLOADS, Case

WEFT_RUN = Path(__file__).parents[2] / "build" / "bin" / "weft-run"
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
    """Its first call compiles."""
    fn, untraced = case.fn, []
    if settings is not None:
        fn = torch.compile(fn, dynamic=bool(case.traced_args), **settings)
        untraced = [case.traced_args] * bool(case.traced_args)
    if case.trained:
        with torch.no_grad():
            seed = torch.randn_like(case.fn(*case.args))

    def step():
        if untraced:
            fn(*untraced.pop())
        output = fn(*case.args)
        return (output, torch.autograd.grad(output, case.trained, seed)) if case.trained else output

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


def seconds_in_weft_run(build, device):
    """Of the same graphs without Python, through the C API.

    None if they call PyTorch, or have dynamic sizes, which weft-run would take from their hints.
    """
    reports = []
    measure(build, {"backend": "weft", "options": {"report": reports.append}}, device, False)
    if any(report.names("call") or "weft.size_hint" in report.ir for report in reports):
        return None
    output = subprocess.run(
        [WEFT_RUN, "--split-input-file", "--benchmark", "--quiet", f"--device={device.type}"],
        input="// -----\n".join(report.ir for report in reports),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    return sum(map(float, re.findall(r"([\d.]+) us per call", output))) / 1e6


def describe_run(name, backend, seconds, ideal_seconds):
    share = f"  {ideal_seconds / seconds:5.0%} of copy" * bool(ideal_seconds)
    return f"{name:56}{backend:16}{seconds * 1e6:11.1f} us{share}"


def report(name, backends, device, bandwidth):
    """Prints a line for each backend, and returns its run and compile times."""
    build, times = WORKLOADS[name], {}
    ideal_seconds = build(device).fewest_bytes / bandwidth
    want = measure(lambda device: as_reference(build(device)), None, device, False).results
    # The first trace of a workload fills PyTorch's own caches, which every later backend enjoys.
    tracing = min(
        measure(build, {"backend": "aot_eager"}, device, False).first_seconds for _ in range(2)
    )
    for backend in filter(BACKENDS.__contains__, backends):
        m = measure(build, BACKENDS[backend], device)
        times[backend] = m.seconds, m.first_seconds - tracing
        cells = [
            describe_run(name, backend, m.seconds, ideal_seconds),
            f"compile {times[backend][1]:6.2f} s" * (backend != "eager"),
            f"peak +{m.peak_bytes >> 20} MiB" * (m.peak_bytes >= 1 << 20),
            "WRONG RESULT" * (not agrees(m.results, want)),
        ]
        print("  ".join(filter(None, cells)), flush=True)
    if "weft-run" in backends and (seconds := seconds_in_weft_run(build, device)):
        print(describe_run(name, "weft-run", seconds, ideal_seconds), flush=True)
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
    peers = "eager,inductor,weft-run" + ",reduce-overhead" * (device.type == "cuda")
    backends = [
        *filter(None, (peers if options.peers is None else options.peers).split(",")),
        "weft",
    ]
    if not (names := [name for name in WORKLOADS if re.search(options.filter, name)]):
        parser.error(f"no workload matches '{options.filter}'")

    def warm_up(device):
        x = torch.ones(4, 4, device=device, requires_grad=True)
        return Case(lambda x: (x @ x).cos().sum(0), (x,), trained=(x,))

    for backend in filter(BACKENDS.__contains__, backends):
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
