"""Print programs that narrow a vector into the middle of a larger one."""

CASTS = [
    ("arith.truncf", "f32", "bf16"),
    ("arith.truncf", "f32", "f16"),
    ("arith.truncf", "f64", "f32"),
    ("arith.fptosi", "f32", "i8"),
    ("arith.trunci", "i16", "i8"),
    ("arith.trunci", "i32", "i16"),
    ("arith.trunci", "i64", "i8"),
    ("arith.trunci", "i64", "i32"),
    ("arith.trunci", "i32", "i1"),
]

parts = [
    f"""func.func @main(%out: memref<99x{to}>, %x: tensor<{n}x{source}>) {{
  %part = nd.view %out offset 3 sizes [{n}] strides [1] : memref<99x{to}> -> memref<{n}x{to}>
  %y = {cast} %x : tensor<{n}x{source}> to tensor<{n}x{to}>
  nd.write %y to %part : memref<{n}x{to}>
  return
}}"""
    for cast, source, to in CASTS
    for n in (65, 66)
]
print("\n// -----\n".join(parts))
