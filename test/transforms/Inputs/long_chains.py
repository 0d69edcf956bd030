"""Print three functions that count to N: through calls, through blocks and through order edges."""

import sys

count = int(sys.argv[1])
start = "() -> i32 {\n%one = arith.constant 1 : i32\n%v0 = arith.constant 0 : i32"

print(f"func.func private @f0{start}\nreturn %v0 : i32 }}")
for i in range(count):
    name = "@calls" if i + 1 == count else f"private @f{i + 1}"
    print(f"func.func {name}{start}\n%v = call @f{i}() : () -> i32")
    print("%r = arith.addi %v, %one : i32\nreturn %r : i32 }")

print(f"func.func @blocks{start}")
for i in range(count):
    print(f"cf.br ^b{i}\n^b{i}:\n%v{i + 1} = arith.addi %v{i}, %one : i32")
print(f"return %v{count} : i32 }}")

print(f"func.func @edges{start}")
for i in range(count):
    print(f"%v{i + 1} = hop.control_deps after(%v{i} : i32) {{")
    print(f"%r = arith.addi %v{i}, %one : i32\nhop.yield %r : i32 }} : i32")
print(f"return %v{count} : i32 }}")
