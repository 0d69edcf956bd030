// The role and the cost of each op.
#include "fusion.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>

// Limits on what counts as cheap. A GPU runs about 20 instructions in the time that it takes to
// read two bytes, and a kept value is both written and read.
enum { CHEAP_INSTRUCTIONS = 32, CHEAP_OPS = 64, SECTOR_BYTES = 32, MAX_WORK = 1 << 20 };

static bool is_tensor_op(const WeftOp *op) {
  if (!op->num_results) return false;
  WEFT_FOR_EACH (result, weft_op_results(op))
    if (!weft_type_satisfies(result->type, &weft_nd_tensor)) return false;
  WEFT_FOR_EACH (use, weft_op_operands(op)) {
    const WeftType *type = use->value->type;
    if (!weft_type_is_scalar(type) && !weft_type_satisfies(type, &weft_nd_tensor)) return false;
  }
  return true;
}

bool fusion_is_generator(const WeftOp *op) {
  if (!op || !is_tensor_op(op)) return false;
  if (weft_op_is(op, &weft_arith_constant_op)) return weft_attr_as_splat(weft_op_attr(op, 0));
  if (weft_op_is(op, &weft_nd_broadcast_op)) return !weft_nd_is_tensor_view(op);
  return weft_op_is(op, &weft_nd_iota_op);
}

bool fusion_fixes_place(const WeftUse *use) {
  return weft_op_is(use->user, &weft_nd_write_op) || weft_op_is(use->user, &weft_nd_to_memref_op) ||
         weft_op_is(use->user, &weft_func_return_op);
}

// Whether the tensor will be computed, rather than found in memory that could be updated.
static bool is_computed(const Fusion *f, WeftValue *tensor) {
  for (int depth = 0; depth < CHEAP_OPS; depth++) {
    const WeftOp *op = weft_value_op(tensor);
    if (fusion_is_generator(op)) return true;
    const Item *item = fusion_producer(f, tensor);
    if (!item || item->role != ROLE_VIEW) return item && item->role == ROLE_MAP;
    tensor = weft_op_operand(op, 0);
  }
  return false;
}

// Each element would have to ask every update of the chain whether it covers it.
static bool ends_long_overlay(const Fusion *f, const WeftOp *update) {
  for (int i = 0; i < MAX_SELECTED_PIECES; i++) {
    const Item *base = fusion_producer(f, weft_op_operand(update, 0));
    if (!base || weft_op_def(base->op) != weft_op_def(update)) return false;
    update = base->op;
  }
  return true;
}

static Role find_role(const Fusion *f, const WeftOp *op) {
  if (!is_tensor_op(op)) return ROLE_OUTSIDE;
  if (fusion_is_generator(op) || weft_nd_is_tensor_view(op)) return ROLE_VIEW;
  if (weft_kernel_is_shared_reduction(op)) return ROLE_REDUCE;
  if (weft_op_is(op, &weft_nd_scan_op)) return ROLE_SCAN;
  if (weft_op_is(op, &weft_nd_update_op) || weft_kernel_is_pointwise_scatter(op))
    return is_computed(f, weft_op_operand(op, 0)) && !ends_long_overlay(f, op) ? ROLE_MAP
                                                                               : ROLE_IN_PLACE;
  if (weft_op_is(op, &weft_nd_scatter_op)) return ROLE_IN_PLACE;
  bool is_map = weft_scalar_code(op) || weft_op_is(op, &weft_nd_reduce_op) ||
                weft_op_is(op, &weft_nd_concat_op) || weft_op_is(op, &weft_nd_pad_op) ||
                weft_op_is(op, &weft_nd_gather_op);
  return is_map ? ROLE_MAP : ROLE_OUTSIDE;
}

int fusion_count_terms(const WeftOp *op) {
  if (!weft_op_is(op, &weft_nd_reduce_op) || weft_kernel_is_shared_reduction(op)) return 1;
  uint64_t terms = 1;
  WEFT_FOR_EACH (axis, weft_op_ints(op, WEFT_REDUCE_AXES))
    terms *= weft_type_size(weft_op_operand_type(op, 0), *axis);
  return WEFT_MAX(terms, 1);
}

static int count_instructions(const WeftOp *op) {
  WeftScalarCode code = weft_scalar_code(op);
  switch (code) {
  case WEFT_NOT_SCALAR_OP: return fusion_count_terms(op) > 1 ? CHEAP_INSTRUCTIONS + 1 : 2;
  case WEFT_MATH_ABSF:
  case WEFT_MATH_ABSI:
  case WEFT_MATH_FMA:
  case WEFT_MATH_FLOOR:
  case WEFT_MATH_CEIL:
  case WEFT_MATH_ISNAN:
  case WEFT_MATH_COPYSIGN: return 1;
  case WEFT_ARITH_DIVF:
  case WEFT_MATH_EXP:
  case WEFT_MATH_SQRT:
  case WEFT_MATH_RSQRT: return 8;
  case WEFT_ARITH_DIVSI:
  case WEFT_ARITH_DIVUI:
  case WEFT_ARITH_FLOORDIVSI:
  case WEFT_ARITH_REMSI:
  case WEFT_ARITH_REMUI:
  case WEFT_ARITH_REMF: return 20;
  default: return code >= WEFT_MATH_ACOS ? 20 : 1;
  }
}

int64_t fusion_typical_elements(const Fusion *f, WeftValue *tensor) {
  return weft_size_typical(weft_size_of_elements(f->sizes, tensor));
}

static void add_leaf(Recipe *recipe, WeftValue *leaf) {
  if (recipe->leaf_count > MAX_LEAVES) return;
  for (size_t i = 0; i < recipe->leaf_count; i++)
    if (recipe->leaves[i] == leaf) return;
  if (recipe->leaf_count < MAX_LEAVES) recipe->leaves[recipe->leaf_count] = leaf;
  recipe->leaf_count++;
}

static void add_ingredient(const Fusion *f, Item *item, WeftValue *operand) {
  const Item *source = fusion_producer(f, operand);
  bool is_inlinable = source && (source->role == ROLE_VIEW || source->role == ROLE_MAP);
  if (is_inlinable && (source->is_cheap || weft_value_has_one_use(operand)))
    item->work = WEFT_MIN(item->work + source->work, MAX_WORK);
  if (!is_inlinable || !source->is_cheap) {
    if (!fusion_is_generator(weft_value_op(operand))) add_leaf(&item->recipe, operand);
    return;
  }
  item->recipe.instructions += source->recipe.instructions;
  item->recipe.ops += source->recipe.ops;
  for (size_t i = 0; i < source->recipe.leaf_count; i++)
    add_leaf(&item->recipe, source->recipe.leaves[i]);
}

static bool is_cheap(const Fusion *f, const Item *item) {
  const Recipe *recipe = &item->recipe;
  if (recipe->ops > CHEAP_OPS || recipe->leaf_count > MAX_LEAVES) return false;
  if (item->role == ROLE_VIEW) return true;
  if (recipe->instructions > CHEAP_INSTRUCTIONS) return false;
  WeftValue *result = weft_op_result(item->op, 0);
  double elements = fusion_typical_elements(f, result), bytes = 0;
  for (size_t i = 0; i < recipe->leaf_count; i++) {
    double read = WEFT_MIN(elements, fusion_typical_elements(f, recipe->leaves[i]));
    bytes += read * weft_type_element_bytes(recipe->leaves[i]->type->element);
  }
  double own = elements * weft_type_element_bytes(result->type->element);
  return bytes <= 1.5 * WEFT_MAX(own, SECTOR_BYTES);
}

static void estimate(const Fusion *f, Item *item) {
  item->work = item->role == ROLE_MAP ? count_instructions(item->op) : 0;
  item->recipe = (Recipe){.instructions = item->work, .ops = item->role == ROLE_MAP};
  WEFT_FOR_EACH (use, weft_op_operands(item->op))
    if (weft_type_is_tensor(use->value->type)) add_ingredient(f, item, use->value);
  // Views are free, but an endless chain of them must still be cut somewhere.
  item->recipe.ops += item->role == ROLE_VIEW;
  item->is_cheap = is_cheap(f, item);
}

// Whether it takes so long that kernels should not be moved across it without a good reason.
static bool is_call(const WeftOp *op) {
  const WeftDialectDef *dialect = op->info->dialect;
  return op->num_regions || dialect == &weft_hop_dialect || dialect == &weft_func_dialect ||
         weft_op_is(op, &weft_nd_matmul_op) || weft_op_is(op, &weft_nd_item_op);
}

void fusion_find_items(Fusion *f) {
  WEFT_FOR_OPS (op, f->block) f->count++;
  f->items = WEFT_NEW_ARRAY(f->arena, Item, f->count);
  size_t index = 0, calls = 0, collectives = 0;
  WEFT_FOR_OPS (op, f->block) {
    Item *item = &f->items[index];
    *item = (Item){op,
                   index++,
                   find_role(f, op),
                   .overwriters = {f->arena},
                   .calls_before = calls,
                   .collectives_before = collectives};
    weft_map_put(&f->by_op, op, item);
    if (item->role == ROLE_VIEW || item->role == ROLE_MAP) estimate(f, item);
    calls += is_call(op);
    collectives += op->info->dialect == &weft_coll_dialect;
  }
}
