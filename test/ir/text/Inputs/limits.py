"""Check that input past each limit gets a located error, and that input below it passes."""

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path


def attribute(text: str) -> str:
    return f'"t.op"() {{a = {text}}} : () -> ()'


def aliases(count: int, sigil: str, first: str, next_one: str) -> str:
    lines = [f"{sigil}a0 = {first}"]
    lines += [f"{sigil}a{n + 1} = {next_one.replace('@', f'{sigil}a{n}')}" for n in range(count)]
    return "\n".join([*lines, attribute(f"{sigil}a{count}")])


NESTED: dict[str, Callable[[int], str]] = {
    "regions": lambda n: '"t.op"() ({' * n + "}) : () -> ()" * n,
    "modules": lambda n: "module {" * n + "}" * n,
    "arrays": lambda n: attribute("[" * n + "]" * n),
    "dictionaries": lambda n: attribute("{a = " * n + "1" + "}" * n),
    "tuples": lambda n: attribute("tuple<" * n + ">" * n),
    "functions": lambda n: attribute("(" * n + ") -> ()" * n),
    "locations": lambda n: attribute("loc(" + '"a"(' * n + '"b"' + ")" * n + ")"),
    "parentheses": lambda n: attribute(f"affine_map<(i) -> ({'(' * n}i{')' * n})>"),
    "negations": lambda n: attribute(f"affine_map<(i) -> ({'-' * n}i)>"),
    "divisions": lambda n: attribute(f"affine_map<(i)[s] -> (i{' floordiv s' * n})>"),
    "elements": lambda n: attribute(f"dense<{'[' * n}1{']' * n}> : tensor<{'1x' * n}i8>"),
    "opaque bodies": lambda n: attribute("#t.a" + "<" * n + ">" * n),
    "type aliases": lambda n: aliases(n, "!", "i1", "tuple<@>"),
    "attribute aliases": lambda n: aliases(n, "#", "1", "[@]"),
}
TOO_BIG = {
    "the names stand for": '%a:2000000000 = "t.op"() : () -> i1',
    "the integer is above the limit": '%a:4000000000 = "t.op"() : () -> i1',
    "the size overflows": attribute(f"tensor<{'9' * 30}xf32>"),
    "the number of elements .* overflows": attribute(f"dense<1> : tensor<{'4294967296x' * 3}i8>"),
    "the literal has the shape": attribute("dense<[1]> : tensor<400000000000xi64>"),
    "neither 1 nor": attribute('dense<"0x0102"> : tensor<400000000000xi1>'),
    "wider than the limit": attribute("1 : i16777215"),
    "out of range": attribute("9" * 5_000_000 + " : i16384"),
    "aliases expand past the limit": aliases(100, "!", "i1", "tuple<@, @>"),
}


def run(text: str, *flags: str) -> subprocess.CompletedProcess[str]:
    command = ["weft-opt", "--allow-unregistered-dialect", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace")


def expect_error(what: str, text: str, message: str) -> None:
    done = run(text)
    if done.returncode != 1 or not re.match(rf"\S+:\d+:\d+: error: .*{message}", done.stderr):
        sys.exit(f"{what}: exit status {done.returncode}\n{done.stderr[:500]}")


for name, make in NESTED.items():
    expect_error(name, make(200_000), "nesting is deeper than the limit")
    if (shallow := run(make(990), "--verify-roundtrip")).returncode:
        sys.exit(
            f"{name} within the limit: exit status {shallow.returncode}\n{shallow.stderr[:500]}"
        )
for message, text in TOO_BIG.items():
    expect_error(message, text, message)

# Each prefix of a file is either whole in itself or gets a located error.
source = re.sub(r"(?m)^//.*\n", "", Path(sys.argv[1]).read_text())
cut = run("\n// -----\n".join(source[:n] for n in range(len(source))), "--split-input-file")
errors = re.findall(r"^.*error: ", cut.stderr, re.MULTILINE)
assert cut.returncode == 1 and len(errors) > len(source) * 0.9, cut.stderr[-500:]
assert all(re.match(r"\S+:\d+:\d+: ", error) for error in errors)
