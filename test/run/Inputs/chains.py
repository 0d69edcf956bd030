"""Print a program that is one chain of about N ops, and counts its links: chains.py KIND N."""

import sys
from collections.abc import Iterator

TENSOR, MEMREF = "tensor<4xi32>", "memref<4xi32>"
ONE = f"%one = arith.constant dense<1> : {TENSOR}"


def on_tensors(count: int, link: str) -> Iterator[str]:
    yield f"func.func @main(%v0: {TENSOR}) -> {TENSOR} {{\n{ONE}"
    for i in range(count):
        yield f"%v{i + 1} = {link.replace('%v', f'%v{i}')}"
    yield f"return %v{count} : {TENSOR} }}"


def elementwise(count: int) -> Iterator[str]:
    """Each two links add 1, as max(v, v + 1), which no pattern can shorten."""
    yield f"func.func @main(%v0: {TENSOR}) -> {TENSOR} {{\n{ONE}"
    for i in range(count // 2):
        yield f"%w{i} = arith.addi %v{i}, %one : {TENSOR}"
        yield f"%v{i + 1} = arith.maxsi %v{i}, %w{i} : {TENSOR}"
    yield f"return %v{count // 2} : {TENSOR} }}"


def calls(count: int) -> Iterator[str]:
    yield f"func.func private @next(%x: {TENSOR}) -> {TENSOR} {{\n{ONE}"
    yield f"%y = arith.addi %x, %one : {TENSOR}\nreturn %y : {TENSOR} }}"
    yield from on_tensors(count, f"call @next(%v) : ({TENSOR}) -> {TENSOR}")


def mutations(count: int) -> Iterator[str]:
    yield f"hop.custom_op @next(x = mut %x: {MEMREF}) {{\n{ONE}\n%old = nd.read %x : {MEMREF}"
    yield f"%new = arith.addi %old, %one : {TENSOR}\nnd.write %new to %x : {MEMREF}\nhop.yield }}"
    link = f"hop.auto_functionalized_v2 @next(x = base 0) bases(%v) : ({TENSOR}) -> {TENSOR}"
    yield from on_tensors(count, link)


def views(count: int) -> Iterator[str]:
    """Each link drops the first element, so an iota that is long enough ends up at the count."""
    yield f'func.func @main(%v0: memref<{count + 4}xi32> {{weft.input = "iota"}}) -> {TENSOR} {{'
    for i in range(count):
        size = count + 3 - i
        yield f"%v{i + 1} = nd.view %v{i} offset 1 sizes [{size}] strides [1]"
        yield f"  : memref<{size + 1}xi32> -> memref<{size}xi32>"
    yield f"%r = nd.read %v{count} : {MEMREF}\nreturn %r : {TENSOR} }}"


def products(count: int) -> Iterator[str]:
    """Each link multiplies by [[1, 1], [0, 1]], and stays a step of its own."""
    matrix = "tensor<2x2xf32>"
    yield f"func.func @main(%v0: {matrix}) -> {matrix} {{"
    yield f"%shear = arith.constant dense<[[1.0, 1.0], [0.0, 1.0]]> : {matrix}"
    for i in range(count):
        yield f"%v{i + 1} = nd.matmul %v{i}, %shear : {matrix}, {matrix} -> {matrix}"
    yield f"return %v{count} : {matrix} }}"


def scalars(count: int) -> Iterator[str]:
    yield "func.func @main(%v0: index, %step: index) -> index {"
    for i in range(count):
        yield f"%v{i + 1} = arith.addi %v{i}, %step : index"
    yield f"return %v{count} : index }}"


KINDS = {kind.__name__: kind for kind in (elementwise, calls, mutations, views, products, scalars)}
print("\n".join(KINDS[sys.argv[1]](int(sys.argv[2]))))
