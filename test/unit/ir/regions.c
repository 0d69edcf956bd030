// RUN: unit-ir-regions
// Following values through regions, and copying regions.
#include "check.h"

#include <weft/dialect/scf.h>
#include <weft/ir.h>
#include <weft/registry.h>

static const char program[] =
    "func.func @f(%n: index, %start: f32, %c: i1) -> f32 {\n"
    "  %r = scf.for %i = %n to %n step %n iter_args(%x = %start) -> f32 {\n"
    "    %a = arith.addf %x, %start : f32\n"
    "    %b = arith.mulf %x, %x : f32\n"
    "    scf.if %c {} else {}\n"
    "    scf.yield %a : f32\n"
    "  }\n"
    "  return %r : f32\n"
    "}\n";

static WeftOp *find(WeftOp *root, const WeftOpDef *def) {
  WEFT_FOR_NESTED_OPS (op, root)
    if (weft_op_is(op, def)) return op;
  return NULL;
}

static void values_flow_round_loops(WeftArena *arena, WeftOp *loop) {
  WeftBlock *body = weft_op_body(loop, 0);
  WeftUse *initial = &loop->operands[3], *yielded = body->last->operands;
  CHECK(weft_value_sources(arena, weft_block_argument(body, 0)).count == 0);
  WeftUseList sources = weft_value_sources(arena, weft_block_argument(body, 1));
  CHECK(sources.count == 2 && sources.items[0] == initial && sources.items[1] == yielded);
  CHECK(weft_use_targets(arena, yielded).count == 2 &&
        weft_use_targets(arena, loop->operands).count == 0);
  CHECK(weft_op_flows(arena, loop).count == 4);
  CHECK(weft_op_captures(arena, loop).count == 2);

  const WeftOp *branch = find(loop, &weft_scf_if_op);
  CHECK(weft_region_may_follow(body->region, body->region));
  CHECK(!weft_region_may_follow(weft_op_region(branch, 0), weft_op_region(branch, 1)));
}

static void clones_keep_edges(WeftOp *loop) {
  WeftOp *add = weft_op_body(loop, 0)->first;
  weft_edge_add(add, add->next);
  WeftOp *copy = weft_op_clone(loop, NULL), *copied_add = weft_op_body(copy, 0)->first;
  CHECK(weft_edge_exists(copied_add, copied_add->next));
  CHECK(weft_op_operand(copied_add, 0) == weft_block_argument(copied_add->block, 1));
  CHECK(weft_ops_equivalent(loop, copy) && weft_op_hash(loop) == weft_op_hash(copy));
  weft_edge_remove(copied_add, copied_add->next);
  CHECK(!weft_ops_equivalent(loop, copy));
  weft_op_erase(copy);
}

int main(void) {
  WeftContext *ctx = weft_context_create();
  CHECK(weft_register_all(ctx) == WEFT_OK);
  WeftOp *module = weft_parse_module(ctx, weft_string(program), "program", 1);
  CHECK(module && weft_verify(module) == WEFT_OK);
  values_flow_round_loops(weft_context_arena(ctx), find(module, &weft_scf_for_op));
  clones_keep_edges(find(module, &weft_scf_for_op));
  CHECK(weft_verify(module) == WEFT_OK);
  weft_context_destroy(ctx);
}
