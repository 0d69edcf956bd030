// Ünïcödé in a comment
func.func @"größe"(%x: !t.lines<
    second>) -> i32 attributes {"t.名前" = "é"} {
  %one = arith.constant 1 : i32 // one
  return %one : i32
}
