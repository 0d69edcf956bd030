"""Print functions that each fold to a constant of their own."""

import sys

for i in range(int(sys.argv[1])):
    print(f"""func.func @f{i}() -> i32 {{
  %a = arith.constant {i} : i32
  %b = arith.addi %a, %a {{test.do = "remark"}} : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}}""")
