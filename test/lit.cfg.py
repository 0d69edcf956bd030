"""lit's view of the tests: where tools are, and which features this machine has."""

import os
import shutil
import subprocess
import sys

import lit.formats

source, build = config.weft_source, config.weft_build
shared = source.parent / "shared"

config.name = "weft"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

folders = [build / "bin", build / "test" / "bin", config.weft_filecheck.resolve().parent]
path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
config.environment.update(
    os.environ,
    PATH=path,
    WEFT_CACHE_DIR=str(build / "test" / "kernel-cache"),
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
)

# Ranks stay on loopback. NCCL lets two share a GPU only if they seem to be on separate hosts.
mpirun = (
    "mpirun --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo"
    " -x NCCL_SOCKET_IFNAME=lo -x NCCL_IB_DISABLE=1"
    " -x LSAN_OPTIONS=detect_leaks=0"  # Open MPI keeps memory, in modules that it unloads.
)
config.substitutions += [
    ("%shared", str(shared)),
    ("%source", str(source)),
    ("%build", str(build)),
    ("%examples", str(source / "examples")),
    ("%python", sys.executable),
    ("%cc", config.weft_cc),
    ("%mpirun", mpirun),
    ("%own-host", "sh -c 'NCCL_HOSTID=rank$OMPI_COMM_WORLD_RANK exec \"$@\"' --"),
]


def has_gpu():
    smi = shutil.which("nvidia-smi")
    return smi and b"GPU 0" in subprocess.run([smi, "-L"], capture_output=True).stdout


programs = {
    "compiler": "weft-run",
    "compute-sanitizer": "compute-sanitizer",
    "mlir-opt": "mlir-opt-22",
    "mpi": "mpirun",
    "ptxas": "ptxas",
}
features = {name: shutil.which(program, path=path) for name, program in programs.items()}
features.update(gpu=has_gpu(), shared=shared.is_dir(), sanitizer=config.weft_sanitize)
config.available_features.update(name for name, present in features.items() if present)
