"""Check that sizes that overflow or do not fit, and truncated files, get a located error.

usage: limits.py SCRATCH PROGRAM [LAUNCHER...]
"""

import re
import subprocess
import sys
from pathlib import Path

scratch, program, launcher = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
RUN, INTERPRET = ["weft-run"], ["weft-run", "--interpret"]
TRANSLATE = ["weft-translate", "--to-ptx"]


def expect_error(command: list[str], text: str, message: str = "") -> None:
    done = subprocess.run([*launcher, *command], input=text, capture_output=True, text=True)
    if done.returncode != 1 or not re.search(rf"<stdin>:\d+:\d+: .*({message})", done.stderr):
        sys.exit(f"{command}: exit status {done.returncode}\n{text[:500]}\n{done.stderr[:500]}")


def negation(shape: str) -> str:
    tensor = f"tensor<{shape}xf32>"
    return f"""func.func @main(%x: {tensor}) -> {tensor} {{
      %y = arith.negf %x : {tensor}
      return %y : {tensor} }}"""


SQUARE = """func.func @main(%n: index, %x: tensor<f32>) -> tensor<?x?xf32> {
  %y = nd.broadcast %x [] to [%n, %n] : tensor<f32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32> }"""

SUM_OF_SQUARE = """func.func @main(%n: index, %x: tensor<f32>) -> tensor<f32> {
  %y = nd.broadcast %x [] to [%n, %n] : tensor<f32> -> tensor<?x?xf32>
  %sum = nd.reduce sum %y [0, 1] : tensor<?x?xf32> -> tensor<f32>
  return %sum : tensor<f32> }"""

STRIDED_VIEW = """func.func @main(%n: index, %x: memref<4xf32>) -> tensor<5xf32> {
  %v = nd.view %x offset 0 sizes [5] strides [%n] : memref<4xf32> -> memref<5xf32, strided<[?]>>
  %y = nd.read %v : memref<5xf32, strided<[?]>>
  return %y : tensor<5xf32> }"""

for tool in RUN, INTERPRET, TRANSLATE:
    expect_error(tool, negation(f"{2**32}x{2**32}"), r"overflows|2\^63 bytes")
    expect_error(tool, negation("9" * 30), "overflows")
    expect_error(tool, negation("x".join("1" * 65)), "cannot pass|64 axes")
    expect_error(tool, "module {" * 200_000, "deeper than the limit")

for tool in RUN, INTERPRET:
    overflows = "overflows|too many"
    expect_error([*tool, "-i", f"random sizes [{2**32}, {2**32}]"], negation("?x?"), overflows)
    expect_error([*tool, "-i", f"random sizes [2] strides [{2**62}]"], negation("?"), overflows)
    expect_error([*tool, "-i", str(2**32)], SQUARE, overflows)
    expect_error([*tool, "-i", str(2**32)], SUM_OF_SQUARE, overflows)
    expect_error([*tool, "-i", str(2**62)], STRIDED_VIEW, overflows)
    expect_error(tool, negation(str(2**48)), "more memory than there is")
    expect_error([*tool, "-i", str(2**24)], SQUARE, "more memory than|out of host memory")

source = re.sub(r"(?m)^//.*\n", "", program.read_text()).strip()
for length in range(0, len(source), 97):
    expect_error(RUN, source[:length])
    expect_error(TRANSLATE, source[: source.index("func.func") + 4 + length // 3])

array, path = (Path(__file__).parent / "matrix.npy").read_bytes(), scratch.with_suffix(".npy")
for length in 7, 10, 60, 128, len(array) - 1:
    path.write_bytes(array[:length])
    expect_error([*RUN, "-i", str(path)], negation("?x?"), "it is truncated")
for size, message in (2**20, "it is truncated"), (2**32, "its size overflows"):
    shape = f"({size}, {size}), }}".encode()
    path.write_bytes(array.replace(b"(2, 3), }".ljust(len(shape)), shape))
    expect_error([*RUN, "-i", str(path)], negation("?x?"), message)
