// Finds the memory that a function writes, touches and exposes, by following each access back to
// where its memref may have come from.
#include "plan/emitter.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

typedef WEFT_ARRAY(const WeftValue *) Worklist;

static void push_origins(Worklist *pending, const WeftValue *value) {
  const WeftOp *op = weft_value_op(value);
  if (weft_op_is(op, &weft_nd_view_op) || weft_op_is(op, &weft_coll_wait_tensor_op)) {
    WEFT_PUSH(pending, weft_op_operand(op, 0));
    return;
  }
  // A start has marked the memory of its futures itself.
  WeftUseList sources = weft_value_sources(pending->arena, value);
  WEFT_FOR_EACH (source, sources) WEFT_PUSH(pending, (*source)->value);
}

static void mark(WeftMap *set, Worklist *pending, const WeftValue *memref) {
  if (!weft_type_is_memref(weft_coll_payload(memref->type))) return;
  WEFT_PUSH(pending, memref);
  while (pending->count) {
    const WeftValue *value = WEFT_POP(pending);
    if (weft_map_add(set, value)) push_origins(pending, value);
  }
}

static bool touches_operands(const WeftOp *op) {
  return weft_op_is(op, &weft_kernel_launch_op) || weft_op_is(op, &weft_nd_matmul_op) ||
         weft_op_is(op, &weft_nd_item_op) || weft_coll_is_start(op);
}

static bool exposes_operands(const WeftOp *op) {
  return weft_op_is(op, &weft_func_return_op) || weft_op_is(op, &weft_hop_call_op) ||
         weft_coll_is_start(op);
}

static void mark_operands(WeftMap *set, Worklist *pending, const WeftOp *op) {
  WEFT_FOR_EACH (use, weft_op_operands(op)) mark(set, pending, use->value);
}

Accesses find_accesses(WeftArena *arena, const WeftOp *function) {
  Accesses accesses = {{arena}, {arena}, {arena}};
  Worklist pending = {arena};
  WEFT_FOR_NESTED_OPS (op, function) {
    if (exposes_operands(op)) mark_operands(&accesses.exposed, &pending, op);
    bool touches = touches_operands(op);
    if (!touches && !weft_op_is(op, &weft_hop_call_op)) continue;
    WeftEffects effects = weft_op_effects(arena, op);
    WEFT_FOR_EACH (effect, effects)
      if (effect->value && effect->kinds & WEFT_WRITE)
        mark(&accesses.written, &pending, effect->value);
    if (touches) mark_operands(&accesses.touched, &pending, op);
  }
  return accesses;
}
