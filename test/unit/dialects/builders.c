// RUN: unit-dialects-builders | FileCheck %s
// The builders of func, arith, math and cf make valid IR.
#include "check.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/cf.h>
#include <weft/dialect/func.h>
#include <weft/dialect/math.h>
#include <weft/ir.h>
#include <weft/registry.h>

// CHECK-LABEL: func @f(
//  CHECK-SAME:   %[[C:.+]]: i1, %[[X:.+]]: f32 {t.note}) -> f32
//  CHECK-NEXT:   %[[HALF:.+]] = arith.constant 5.000000e-01 : f32
//  CHECK-NEXT:   %[[NEG:.+]] = arith.negf %[[X]]
//  CHECK-NEXT:   %[[EXP:.+]] = math.exp %[[NEG]]
//  CHECK-NEXT:   %[[FMA:.+]] = math.fma %[[EXP]], %[[HALF]], %[[X]]
//  CHECK-NEXT:   cf.cond_br %[[C]], ^bb1(%[[FMA]] : f32), ^bb1(%[[X]] : f32)
//  CHECK-NEXT: ^bb1(%[[Y:.+]]: f32)
//  CHECK-NEXT:   %[[R:.+]] = call @f(%[[C]], %[[Y]])
//  CHECK-NEXT:   return %[[R]]
static void build_body(WeftOp *func) {
  WeftBuilder entry = weft_builder_at_end(weft_func_body(func));
  WeftValue *c = weft_block_argument(entry.block, 0), *x = weft_block_argument(entry.block, 1);
  WeftValue *half = weft_arith_float_constant(&entry, x->type, 0.5);
  WeftValue *exp = weft_math_exp(&entry, weft_arith_negf(&entry, x));
  WeftValue *fma = weft_math_fma(&entry, exp, half, x);

  WeftBuilder exit = weft_builder_in_new_block(&entry, entry.block->region, WEFT_TYPES(x->type));
  weft_cf_cond_br(&entry, c, exit.block, WEFT_VALUES(fma), exit.block, WEFT_VALUES(x));
  WeftOp *call = weft_func_call(&exit, func, WEFT_VALUES(c, weft_block_argument(exit.block, 0)));
  weft_func_return(&exit, WEFT_VALUES(weft_op_result(call, 0)));
}

int main(void) {
  WeftContext *ctx = weft_context_create();
  CHECK(weft_register_all(ctx) == WEFT_OK);
  WeftOp *module = weft_module_create(ctx, weft_loc_unknown());
  WeftBuilder b = weft_builder_at_end(weft_module_body(module));
  WeftOp *func = weft_func_func(&b, "f", weft_type_from_text(ctx, weft_string("(i1, f32) -> f32")));
  build_body(func);

  weft_func_set_arg_attr(func, 1, "t.note", weft_attr_unit(ctx));
  CHECK(weft_func_arg_attr(func, 1, "t.note") && !weft_func_arg_attr(func, 0, "t.note"));
  CHECK(!weft_func_result_attr(func, 0, "t.note"));
  CHECK(weft_verify(module) == WEFT_OK && weft_op_write(module, NULL, stdout) == WEFT_OK);
  weft_context_destroy(ctx);
}
