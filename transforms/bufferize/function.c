#include "bufferize/function.h"

#include "bufferize/memrefs.h"
#include "placement/contracts.h"

#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>

typedef struct {
  WeftValue *old, *new;
} Replacement;

// Old ops stay until the end, since sizes are still worked out from them.
typedef struct {
  const Geometry *g;
  Memrefs memrefs;
  WEFT_ARRAY(Replacement) replacements;
  WEFT_ARRAY(WeftOp *) obsolete;
  WeftOp *op; // that is being lowered
  const Step *step;
  WeftBuilder b;
} Lowering;

const WeftType *bufferized_type(const WeftType *type) {
  if (weft_coll_is_future(type)) return weft_coll_future(bufferized_type(weft_coll_payload(type)));
  if (!weft_type_satisfies(type, &weft_nd_tensor)) return type;
  return weft_type_memref(weft_type_shape(type), type->element);
}

static WeftTypes bufferized_types(WeftArena *arena, WeftTypes types) {
  const WeftType **items = WEFT_NEW_ARRAY(arena, const WeftType *, types.count);
  for (size_t i = 0; i < types.count; i++) items[i] = bufferized_type(types.items[i]);
  return (WeftTypes){items, types.count};
}

const WeftType *bufferized_signature(WeftArena *arena, const WeftType *function) {
  return weft_type_function(function->context, bufferized_types(arena, function->function.inputs),
                            bufferized_types(arena, function->function.results));
}

static void retype(WeftValue *value) { weft_value_set_type(value, bufferized_type(value->type)); }

// Operands and results

// What a value's type was before its definition was lowered.
static const WeftType *tensor_type(const WeftValue *value) {
  const WeftType *type = weft_coll_payload(value->type);
  return weft_type_tensor(weft_type_shape(type), type->element);
}

static WeftValue *operand(Lowering *l, size_t index) {
  WeftValue *value = weft_op_operand(l->op, index);
  const Place *place = l->step->operands[index];
  return place ? memrefs_view(&l->memrefs, &l->b, place, tensor_type(value)) : value;
}

// Those of the first `count` operands.
static WeftValues operands(Lowering *l, size_t count) {
  WeftValue **values = WEFT_NEW_ARRAY(l->g->arena, WeftValue *, count);
  for (size_t i = 0; i < count; i++) values[i] = operand(l, i);
  return (WeftValues){values, count};
}

// A result without a place of its own stays in that of its operand.
static WeftValues outputs(Lowering *l) {
  WeftValue **values = WEFT_NEW_ARRAY(l->g->arena, WeftValue *, l->op->num_results);
  for (size_t i = 0; i < l->op->num_results; i++) {
    const Place *place = l->step->results[i];
    const WeftType *type = tensor_type(weft_op_result(l->op, i));
    values[i] = place ? memrefs_view(&l->memrefs, &l->b, place, type) : operand(l, i);
  }
  return (WeftValues){values, l->op->num_results};
}

static void replace(Lowering *l, WeftValue *old, WeftValue *new) {
  WEFT_PUSH(&l->replacements, (Replacement){old, new});
}

static void retire(Lowering *l, WeftOp *heir) {
  if (heir) weft_op_share_edges(l->op, heir);
  WEFT_PUSH(&l->obsolete, l->op);
}

// Ops

// For those whose work, if any, is in the step's copies.
static void drop(Lowering *l) { retire(l, l->step->copies.count ? l->op->prev : NULL); }

static void lower_to_memref(Lowering *l) {
  drop(l);
  WeftValue *result = weft_op_result(l->op, 0);
  replace(l, result, memrefs_view(&l->memrefs, &l->b, l->step->results[0], result->type));
}

static void lower_constant(Lowering *l) {
  const WeftAttr *data = weft_op_attr(l->op, 0);
  const Place *place = l->step->results[0];
  if (!contract_is_splat(weft_op_result(l->op, 0))) {
    place->storage->memref = weft_nd_constant(&l->b, data);
  } else {
    Storage storage = {weft_nd_constant(&l->b, data),
                       layout_row_major(l->g, weft_op_result(l->op, 0))};
    Copy copy = {&(Place){&storage, storage.layout}, place, "the constant was not fused"};
    memrefs_copy(&l->memrefs, &l->b, &copy);
  }
  retire(l, NULL);
}

static void lower_kernel(Lowering *l) {
  if (l->step->is_redundant) {
    drop(l);
    return;
  }
  WeftValues inputs = operands(l, l->op->num_operands);
  retire(l, weft_kernel_fused_into(&l->b, l->op, inputs, outputs(l)));
}

static void lower_matmul(Lowering *l) {
  WeftValues inputs = operands(l, l->op->num_operands);
  WeftOpSpec spec = {.groups = {[WEFT_MATMUL_LHS] = {inputs.items, 1},
                                [WEFT_MATMUL_RHS] = {inputs.items + 1, 1},
                                [WEFT_MATMUL_BIAS] = {inputs.items + 2, inputs.count - 2},
                                [WEFT_MATMUL_INTO] = outputs(l)},
                     .attrs = {[WEFT_MATMUL_TF32] = weft_op_attr(l->op, WEFT_MATMUL_TF32)},
                     .extra_attrs = l->op->extra_attrs};
  retire(l, weft_builder_insert(&l->b, weft_op_create(l->op->info, l->op->loc, &spec)));
}

static void lower_start(Lowering *l) {
  WeftValues inputs = operands(l, l->op->num_results);
  WeftOp *start = weft_coll_rebuild(&l->b, l->op, inputs, outputs(l), (WeftTypes){0});
  WEFT_FOR_EACH (future, weft_op_results(l->op))
    replace(l, future, weft_op_result(start, future->index));
  retire(l, start);
}

// For ops that take memrefs as they take tensors.
static void lower_in_place(Lowering *l) {
  WEFT_FOR_EACH (use, weft_op_operands(l->op)) {
    if (!l->step->operands[weft_use_index(use)]) continue;
    weft_use_set(use, operand(l, weft_use_index(use)));
    WeftValues targets = weft_use_targets(l->g->arena, use);
    WEFT_FOR_EACH (target, targets) weft_value_set_type(*target, use->value->type);
  }
  if (!weft_op_has_flows(l->op))
    WEFT_FOR_EACH (result, weft_op_results(l->op)) retype(result);
}

typedef void LowerFn(Lowering *l);

static LowerFn *lowering_for(const WeftOp *op);

static bool survives(const WeftValue *value) {
  return value->is_argument || lowering_for(weft_value_op(value)) == lower_in_place;
}

static void lower_dim(Lowering *l) {
  WeftValue *shaped = weft_op_operand(l->op, 0);
  if (survives(shaped)) return;
  const WeftSize *size = weft_size_of_dim(l->g->sizes, shaped, weft_op_int(l->op, WEFT_DIM_AXIS));
  replace(l, weft_op_result(l->op, 0), weft_size_build(l->g->sizes, &l->b, size));
  retire(l, NULL);
}

static LowerFn *lowering_for(const WeftOp *op) {
  static const struct {
    const WeftOpDef *def;
    LowerFn *lower;
  } table[] = {
      {&weft_kernel_fused_op, lower_kernel},
      {&weft_nd_matmul_op, lower_matmul},
      {&weft_nd_read_op, drop},
      {&weft_nd_write_op, drop},
      {&weft_nd_empty_op, drop},
      {&weft_nd_to_memref_op, lower_to_memref},
      {&weft_nd_clone_op, lower_to_memref},
      {&weft_nd_dim_op, lower_dim},
      {&weft_nd_item_op, lower_in_place},
      {&weft_hop_call_op, lower_in_place},
      {&weft_coll_wait_tensor_op, lower_in_place},
      {&weft_func_return_op, lower_in_place},
      {&weft_hop_cond_op, NULL},
      {&weft_hop_while_loop_op, NULL},
  };
  for (size_t i = 0; i < WEFT_COUNT(table); i++)
    if (weft_op_is(op, table[i].def)) return table[i].lower;
  if (layout_can_view(op)) return drop;
  if (weft_coll_is_start(op)) return lower_start;
  if (weft_op_has_trait(op, WEFT_CONSTANT)) return lower_constant;
  return weft_op_has_flows(op) || weft_op_has_trait(op, WEFT_TERMINATOR) ? lower_in_place : NULL;
}

// Functions

static const char *missed_pass(const WeftOp *op) {
  if (weft_op_is(op, &weft_hop_auto_functionalized_v2_op))
    return "canonicalize-auto-functionalized";
  if (weft_op_is(op, &weft_hop_cond_op) || weft_op_is(op, &weft_hop_while_loop_op))
    return "lower-control-flow";
  if (weft_op_interface(op, &weft_call_interface)) return "inline";
  bool is_computation =
      op->info->dialect == &weft_nd_dialect || weft_op_has_trait(op, WEFT_ELEMENTWISE);
  return is_computation ? "fuse" : NULL;
}

static WeftStatus refuse(const WeftOp *op) {
  const char *pass = missed_pass(op);
  if (pass) return weft_op_error(op, "cannot be bufferized; run --%s first", pass);
  return weft_op_error(op, "cannot be bufferized; it must be lowered to the nd dialect first");
}

static WeftStatus check(const Timeline *timeline) {
  if (timeline->bad_type && weft_coll_is_future(timeline->bad_type))
    return weft_op_error(timeline->obstacle,
                         "cannot be bufferized, as a %s passes through it; wait for the collective "
                         "in the block that starts it",
                         weft_type_text(timeline->bad_type));
  if (timeline->bad_type)
    return weft_op_error(timeline->obstacle, "cannot be bufferized, as %s is not %s",
                         weft_type_text(timeline->bad_type), weft_nd_tensor_or_memref.summary);
  if (timeline->obstacle)
    return weft_op_error(timeline->obstacle,
                         "cannot be bufferized; only structured control flow, such as scf.if, "
                         "scf.for and scf.while, may stand in a function with tensors");
  WEFT_FOR_EACH (point, timeline->points)
    if (op_has_tensors((*point)->op) && !lowering_for((*point)->op)) return refuse((*point)->op);
  return WEFT_OK;
}

static bool uses_tensors(const WeftOp *function) {
  WEFT_FOR_EACH (argument, weft_block_arguments(weft_func_body(function)))
    if (value_is_tensor(*argument)) return true;
  for (WeftOp *op = weft_walk_next(function, function); op;) {
    if (op_has_tensors(op)) return true;
    op = weft_op_has_trait(op, WEFT_ISOLATED) ? weft_walk_skip(function, op)
                                              : weft_walk_next(function, op);
  }
  return false;
}

static void lower_ops(Lowering *l, const Placement *placement, int64_t *copies) {
  const Timeline *timeline = &placement->liveness->timeline;
  // Lowering an op retypes values, so what to do is settled first.
  LowerFn **lowerings = WEFT_NEW_ARRAY(l->g->arena, LowerFn *, timeline->points.count);
  WEFT_FOR_EACH (point, timeline->points)
    if (op_has_tensors((*point)->op)) lowerings[(*point)->position] = lowering_for((*point)->op);
  WEFT_FOR_EACH (argument, weft_block_arguments(weft_func_body(timeline->function)))
    retype(*argument);

  WEFT_FOR_EACH (point, timeline->points) {
    l->op = (*point)->op;
    l->step = &placement->steps[(*point)->position];
    l->b = weft_builder_before(l->op);
    WEFT_FOR_EACH (storage, l->step->allocations) memrefs_allocate(&l->memrefs, &l->b, *storage);
    WEFT_FOR_EACH (copy, l->step->copies) memrefs_copy(&l->memrefs, &l->b, copy);
    *copies += (int64_t)l->step->copies.count;
    if (lowerings[(*point)->position]) lowerings[(*point)->position](l);
  }
}

static void remove_old_ops(Lowering *l) {
  // A replacement may itself be a value that was replaced earlier.
  while (l->replacements.count) {
    Replacement replacement = WEFT_POP(&l->replacements);
    weft_value_replace_uses(replacement.old, replacement.new);
  }
  while (l->obsolete.count) weft_op_erase(WEFT_POP(&l->obsolete));
}

WeftStatus bufferize_function(WeftArena *arena, WeftOp *function, int64_t *copies) {
  if (!uses_tensors(function)) return WEFT_OK;
  const Liveness *liveness = liveness_create(arena, function);
  WEFT_TRY(check(&liveness->timeline));
  Placement placement = placement_create(liveness);
  const Geometry *g = &liveness->geometry;
  Lowering l = {g, {g, {arena}}, .replacements = {arena}, .obsolete = {arena}};
  lower_ops(&l, &placement, copies);
  remove_old_ops(&l);
  return WEFT_OK;
}
