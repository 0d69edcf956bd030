// Collectives in flight: their type, their wait, and the rules that hold until it.
#include "common.h"

#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

static const char *verify_future(const WeftType *type) {
  bool holds_array = weft_type_satisfies(weft_coll_payload(type), &weft_nd_tensor_or_memref);
  return holds_array ? NULL : "a future must be of a ranked tensor or memref of numbers";
}

static WeftOp *owner_of(const WeftValue *value) {
  return value->is_argument ? weft_block_parent(weft_value_block(value)) : weft_value_op(value);
}

// Finds the one op that consumes `future`, seeing through the spelling of order edges.
static WeftStatus find_consumer(WeftValue *future, WeftOp **consumer) {
  for (WeftValue *alias = future;;) {
    const WeftUse *only = NULL;
    WEFT_FOR_USES (use, alias) {
      if (weft_op_is(use->user, &weft_nd_dim_op) ||
          weft_op_is(use->user, &weft_hop_control_deps_op))
        continue;
      if (only) return weft_op_error(only->user, "uses a future that is consumed elsewhere too");
      only = use;
    }
    if (!only)
      return weft_op_error(owner_of(future),
                           "has a future that is neither waited for nor returned");
    *consumer = only->user;
    WeftOp *parent = weft_op_parent(only->user);
    if (!weft_op_is(only->user, &weft_hop_yield_op) ||
        !weft_op_is(parent, &weft_hop_control_deps_op))
      return WEFT_OK;
    alias = weft_op_result(parent, weft_use_index(only));
  }
}

static WeftStatus verify_consumed_once(WeftValue *future) {
  if (weft_value_defined_by(future, &weft_hop_control_deps_op)) return WEFT_OK; // only an alias
  WeftOp *consumer = NULL;
  WEFT_TRY(find_consumer(future, &consumer));
  const WeftBlock *home = future->is_argument
                              ? weft_value_block(future)
                              : weft_hop_outside_order(weft_value_op(future))->block;
  if (weft_hop_outside_order(consumer)->block == home) return WEFT_OK;
  return weft_op_error(consumer,
                       "uses a future from outside its region, which may not run exactly once");
}

const WeftTypeDef weft_coll_future_type = {
    .name = "coll.future",
    .doc =
        "The result of a collective that may still be in flight. Only coll.wait_tensor opens it.",
    .params = {{.name = "value", .kind = &weft_type_attr}},
    .format = "`<` $value `>`",
    .verify = verify_future,
    .verify_uses = verify_consumed_once,
};

const WeftTypeConstraint coll_any_future = {"a !coll.future", .def = &weft_coll_future_type};

const WeftType *weft_coll_future(const WeftType *value) {
  return weft_type_custom(value->context, &weft_coll_future_type,
                          WEFT_ATTRS(weft_attr_type(value)));
}

bool weft_coll_is_future(const WeftType *type) {
  return weft_type_is(type, &weft_coll_future_type);
}

const WeftType *weft_coll_payload(const WeftType *type) {
  return weft_coll_is_future(type) ? weft_type_param(type, 0)->type : type;
}

static bool infer_wait(WeftInference *inference) {
  WEFT_PUSH(&inference->results, weft_coll_payload(inference->operands.items[0]->type));
  return true;
}

static WeftStatus verify_wait(WeftOp *op) {
  const WeftType *payload = weft_coll_payload(weft_op_operand_type(op, 0));
  if (weft_op_result_type(op, 0) == payload) return WEFT_OK;
  return weft_op_error(op, "result must be %s", weft_type_text(payload));
}

// The collective's buffers are not operands of its wait, so it counts as writing any memory. One
// that was started elsewhere may still be reading any memory, even if its result is a tensor.
static void wait_effects(WeftOp *op, WeftEffects *effects) {
  if (weft_type_is_memref(weft_op_result_type(op, 0)))
    weft_effects_add(effects, WEFT_WRITE, NULL);
  else if (!weft_coll_is_start(weft_value_op(weft_op_operand(op, 0))))
    weft_effects_add(effects, WEFT_READ, NULL);
}

const WeftOpDef weft_coll_wait_tensor_op = {
    .name = "coll.wait_tensor",
    .doc = "Makes what follows wait for a collective, and gives its result.",
    .operands = {{.name = "future", .type = &coll_any_future}},
    .results = {{.name = "result", .type = &weft_nd_tensor_or_memref}},
    .traits = WEFT_ORDERED,
    .format = "$future attr-dict `:` type($future)",
    .verify = verify_wait,
    .infer = infer_wait,
    .effects = wait_effects,
};

WeftValue *weft_coll_wait(WeftBuilder *b, WeftValue *future) {
  return WEFT_BUILD_VALUE(b, weft_coll_wait_tensor_op, .operands = WEFT_VALUES(future));
}

typedef struct {
  WeftOp *start, *begin, *end; // the last two stand in one block
  WeftArena *scratch;
} Flight;

static bool happens_in_flight(const Flight *flight, WeftOp *op) {
  op = weft_op_ancestor_in(op, flight->begin->block);
  return op && weft_op_is_before(flight->begin, op) && weft_op_is_before(op, flight->end);
}

// `is_larger` says that only a part of the memref is held.
static WeftStatus verify_untouched(const Flight *flight, WeftValue *memref, bool is_larger,
                                   unsigned forbidden) {
  WEFT_FOR_USES (use, memref) {
    if (!happens_in_flight(flight, use->user)) continue;
    // A launch is given a pointer, and does not say which elements it touches.
    if (is_larger && weft_op_is(use->user, &weft_kernel_launch_op)) continue;
    WeftEffects effects = weft_op_effects(flight->scratch, use->user);
    WEFT_FOR_EACH (effect, effects) {
      if (effect->value != memref || !(effect->kinds & forbidden)) continue;
      weft_op_error(use->user, "%s a buffer that a collective still holds",
                    effect->kinds & WEFT_WRITE ? "writes" : "reads");
      weft_op_note(flight->start, "the collective starts here");
      return WEFT_FAILED;
    }
  }
  return WEFT_OK;
}

// Checks what is sure to overlap `held`: its own views, and the dense memrefs that it is a view of.
static WeftStatus verify_held(const Flight *flight, WeftValue *held, unsigned forbidden) {
  if (weft_type_count_elements(held->type) == 0) return WEFT_OK;
  for (WeftOp *view = weft_value_defined_by(held, &weft_nd_view_op); view;) {
    WeftValue *source = weft_op_operand(view, 0);
    if (!source->type->shaped.layout) WEFT_TRY(verify_untouched(flight, source, true, forbidden));
    view = weft_value_defined_by(source, &weft_nd_view_op);
  }
  WEFT_ARRAY(WeftValue *) views = {flight->scratch};
  WEFT_PUSH(&views, held);
  while (views.count) {
    WeftValue *memref = WEFT_POP(&views);
    WEFT_TRY(verify_untouched(flight, memref, false, forbidden));
    WEFT_FOR_USES (use, memref)
      if (weft_op_is(use->user, &weft_nd_view_op)) WEFT_PUSH(&views, weft_op_result(use->user, 0));
  }
  return WEFT_OK;
}

static WeftStatus verify_member_buffers(WeftOp *start, size_t index, WeftArena *scratch) {
  WeftOp *consumer = NULL;
  WEFT_TRY(find_consumer(weft_op_result(start, index), &consumer));
  Flight flight = {start, weft_hop_outside_order(start), weft_hop_outside_order(consumer), scratch};
  if (flight.begin->block != flight.end->block)
    return WEFT_OK; // the future's own rule refuses that
  WeftUses into = weft_op_operand_group(start, WEFT_COLL_INTO);
  if (!coll_is_transfer(start, index, true))
    WEFT_TRY(verify_held(&flight, weft_op_operand(start, index), WEFT_WRITE));
  if (coll_is_transfer(start, index, false)) return WEFT_OK;
  return verify_held(&flight, into.items[index].value, WEFT_READ | WEFT_WRITE);
}

WeftStatus coll_verify_held_buffers(WeftOp *start) {
  if (!weft_op_operand_group(start, WEFT_COLL_INTO).count) return WEFT_OK;
  WeftArena *scratch = weft_scratch_begin(weft_op_context(start));
  WeftStatus status = WEFT_OK;
  for (size_t i = 0; i < start->num_results && status == WEFT_OK; i++)
    status = verify_member_buffers(start, i, scratch);
  weft_scratch_end(weft_op_context(start), scratch);
  return status;
}
