// The sizes of values, from the ops that define them.
#include "polynomial.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/func.h>
#include <weft/dialect/hop.h>
#include <weft/dialect/kernel.h>
#include <weft/dialect/nd.h>

enum { GUESSED_SIZE = 1024, GUESSED_RANKS = 8 };

static const WeftType *shaped_type(const WeftValue *value) {
  return weft_coll_payload(value->type);
}
static size_t rank_of(const WeftValue *value) { return weft_type_rank(shaped_type(value)); }

size_t size_slot_count(const WeftValue *value) {
  if (weft_type_is_index(value->type)) return 1;
  if (!weft_type_satisfies(shaped_type(value), &weft_nd_tensor_or_memref)) return rank_of(value);
  return rank_of(value) << weft_type_is_memref(shaped_type(value));
}

// What the type says, or WEFT_DYNAMIC.
static int64_t static_slot(const WeftValue *value, size_t slot) {
  const WeftType *type = shaped_type(value);
  if (weft_type_is_index(type)) return WEFT_DYNAMIC;
  if (slot < weft_type_rank(type)) return weft_type_size(type, slot);
  int64_t strides[WEFT_MAX_RANK], offset;
  weft_type_strides(type, strides, &offset);
  return strides[slot - weft_type_rank(type)];
}

// Rules never recurse along the chain of definitions. One that meets a value without slots leaves
// it pending, goes on with a stand-in, and is run again.
static const WeftSize *peek(WeftSizes *sizes, WeftValue *value, size_t slot) {
  int64_t known = static_slot(value, slot);
  if (known != WEFT_DYNAMIC) return weft_size_constant(sizes, known);
  const WeftSize **slots = weft_map_get(&sizes->slots, value);
  if (slots) return size_current(sizes, slots[slot]);
  if (!sizes->pending.count || WEFT_LAST(&sizes->pending) != value)
    WEFT_PUSH(&sizes->pending, value);
  return weft_size_constant(sizes, 1);
}

static const WeftSize *peek_operand(WeftSizes *sizes, const WeftOp *op, size_t operand,
                                    size_t slot) {
  return peek(sizes, weft_op_operand(op, operand), slot);
}

static const WeftSize *peek_mixed(WeftSizes *sizes, WeftMixed entry) {
  return entry.value ? peek(sizes, entry.value, 0) : weft_size_constant(sizes, entry.constant);
}

static const WeftSize *peek_entry(WeftSizes *sizes, const WeftOp *op, unsigned list, size_t index) {
  return peek_mixed(sizes, weft_op_mixed(sizes->arena, op, list).items[index]);
}

const WeftSize *size_of_group(WeftSizes *sizes, const WeftOp *op) {
  WeftGroup group = weft_coll_group(op);
  if (group.size != WEFT_DYNAMIC) return weft_size_constant(sizes, group.size);
  const WeftSize **ranks = (const WeftSize **)weft_map_slot(&sizes->ranks, group.op);
  if (!*ranks)
    *ranks =
        size_new_leaf(sizes, (Unknown){UNKNOWN_RANKS, .group = weft_op_attr(op, WEFT_COLL_GROUP),
                                       .divisor = 1, .least = 1, .typical = GUESSED_RANKS});
  return size_current(sizes, *ranks);
}

// Each rule returns NULL if the op says nothing.

static const WeftSize *division_rule(WeftSizes *sizes, WeftScalarCode code, const WeftSize *a,
                                     const WeftSize *b) {
  if (code == WEFT_ARITH_FLOORDIVSI) return weft_size_floor_div(sizes, a, b);
  // The others agree with floor division only on what is not negative.
  const WeftSize *zero = weft_size_constant(sizes, 0);
  if (!weft_size_proves_le(sizes, zero, b)) return NULL;
  if (code == WEFT_ARITH_CEILDIVSI) return weft_size_ceil_div(sizes, a, b);
  if (!weft_size_proves_le(sizes, zero, a)) return NULL;
  if (code == WEFT_ARITH_CEILDIVUI) return weft_size_ceil_div(sizes, a, b);
  const WeftSize *quotient = weft_size_floor_div(sizes, a, b);
  if (code == WEFT_ARITH_DIVSI || code == WEFT_ARITH_DIVUI) return quotient;
  return weft_size_sub(sizes, a, weft_size_mul(sizes, quotient, b));
}

static const WeftSize *arithmetic_rule(WeftSizes *sizes, const WeftOp *op) {
  if (op->num_operands != 2 || !weft_type_is_index(weft_op_operand_type(op, 0))) return NULL;
  const WeftSize *a = peek_operand(sizes, op, 0, 0), *b = peek_operand(sizes, op, 1, 0);
  WeftScalarCode code = weft_scalar_code(op);
  switch (code) {
  case WEFT_ARITH_ADDI: return weft_size_add(sizes, a, b);
  case WEFT_ARITH_SUBI: return weft_size_sub(sizes, a, b);
  case WEFT_ARITH_MULI: return weft_size_mul(sizes, a, b);
  case WEFT_ARITH_MINSI: return weft_size_min(sizes, a, b);
  case WEFT_ARITH_MAXSI: return weft_size_max(sizes, a, b);
  case WEFT_ARITH_FLOORDIVSI:
  case WEFT_ARITH_CEILDIVSI:
  case WEFT_ARITH_CEILDIVUI:
  case WEFT_ARITH_DIVSI:
  case WEFT_ARITH_DIVUI:
  case WEFT_ARITH_REMSI:
  case WEFT_ARITH_REMUI: return division_rule(sizes, code, a, b);
  default: return NULL;
  }
}

static const WeftSize *index_rule(WeftSizes *sizes, WeftValue *value, const WeftOp *op) {
  int64_t constant;
  if (weft_value_constant_int(value, &constant)) return weft_size_constant(sizes, constant);
  if (weft_op_is(op, &weft_coll_size_op)) return size_of_group(sizes, op);
  bool is_stride = weft_op_is(op, &weft_nd_stride_op);
  if (!is_stride && !weft_op_is(op, &weft_nd_dim_op)) return arithmetic_rule(sizes, op);
  size_t first = is_stride ? rank_of(weft_op_operand(op, 0)) : 0;
  return peek_operand(sizes, op, 0, first + (size_t)weft_op_int(op, WEFT_DIM_AXIS));
}

// The size that the op's tensor operands share: a static one if any has it.
static const WeftSize *shared_dim(WeftSizes *sizes, WeftUses operands, size_t axis) {
  WeftValue *chosen = NULL;
  WEFT_FOR_EACH (use, operands) {
    if (!weft_type_is_ranked(use->value->type)) continue;
    if (!chosen || static_slot(use->value, axis) != WEFT_DYNAMIC) chosen = use->value;
  }
  return chosen ? peek(sizes, chosen, axis) : NULL;
}

static const WeftSize *concat_rule(WeftSizes *sizes, const WeftOp *op, size_t axis) {
  if ((int64_t)axis != weft_op_int(op, WEFT_CONCAT_AXIS))
    return shared_dim(sizes, weft_op_operands(op), axis);
  const WeftSize *sum = weft_size_constant(sizes, 0);
  WEFT_FOR_EACH (use, weft_op_operands(op))
    sum = weft_size_add(sizes, sum, peek(sizes, use->value, axis));
  return sum;
}

static size_t unreduced_axis(const WeftOp *op, size_t axis) {
  WEFT_FOR_EACH (reduced, weft_op_ints(op, WEFT_REDUCE_AXES)) axis += *reduced <= (int64_t)axis;
  return axis;
}

static const WeftSize *collective_rule(WeftSizes *sizes, const WeftOp *op, size_t member,
                                       size_t axis) {
  const WeftSize *input = peek_operand(sizes, op, member, axis);
  if (axis) return input;
  WeftCollective c = weft_coll_decode(sizes->arena, op);
  if (c.kind == WEFT_COLL_ALL_GATHER) return weft_size_mul(sizes, input, size_of_group(sizes, op));
  if (c.kind == WEFT_COLL_REDUCE_SCATTER)
    return weft_size_floor_div(sizes, input, size_of_group(sizes, op));
  if (!c.out_splits.count) return input;
  const WeftSize *sum = weft_size_constant(sizes, 0);
  WEFT_FOR_EACH (split, c.out_splits) sum = weft_size_add(sizes, sum, peek_mixed(sizes, *split));
  return sum;
}

static bool is_one_of(const WeftOp *op, const WeftOpDef *const *defs) {
  while (*defs && !weft_op_is(op, *defs)) defs++;
  return *defs;
}

static const WeftSize *dim_rule(WeftSizes *sizes, WeftValue *value, const WeftOp *op, size_t axis) {
  if (weft_op_has_trait(op, WEFT_ELEMENTWISE)) return shared_dim(sizes, weft_op_operands(op), axis);
  if (is_one_of(op, WEFT_OP_LIST(&weft_nd_empty_op, &weft_nd_iota_op, &weft_nd_broadcast_op,
                                 &weft_nd_reshape_op, &weft_nd_slice_op, &weft_nd_alloc_op,
                                 &weft_nd_view_op)))
    return peek_entry(sizes, op, WEFT_ND_SIZES, axis);
  if (is_one_of(op, WEFT_OP_LIST(&weft_nd_update_op, &weft_nd_scatter_op, &weft_nd_scan_op,
                                 &weft_nd_read_op, &weft_nd_to_memref_op, &weft_nd_clone_op)))
    return peek_operand(sizes, op, 0, axis);
  if (weft_op_is(op, &weft_nd_permute_op))
    return peek_operand(sizes, op, 0, (size_t)weft_op_ints(op, WEFT_PERMUTE_DIMS).items[axis]);
  if (weft_op_is(op, &weft_nd_reduce_op))
    return peek_operand(sizes, op, 0, unreduced_axis(op, axis));
  if (weft_op_is(op, &weft_nd_matmul_op))
    return peek_operand(sizes, op, axis + 1 == rank_of(value), axis);
  if (weft_op_is(op, &weft_nd_gather_op))
    return shared_dim(sizes, weft_op_operand_group(op, 1), axis);
  if (weft_op_is(op, &weft_nd_concat_op)) return concat_rule(sizes, op, axis);
  if (weft_op_is(op, &weft_nd_pad_op)) {
    const WeftSize *low = weft_size_add(sizes, peek_operand(sizes, op, 0, axis),
                                        peek_entry(sizes, op, WEFT_PAD_LOW, axis));
    return weft_size_add(sizes, low, peek_entry(sizes, op, WEFT_PAD_HIGH, axis));
  }
  return weft_coll_is_start(op) ? collective_rule(sizes, op, value->index, axis) : NULL;
}

static const WeftSize *stride_rule(WeftSizes *sizes, const WeftOp *op, size_t axis) {
  if (weft_op_is(op, &weft_nd_alloc_op) || weft_op_is(op, &weft_nd_view_op))
    return peek_entry(sizes, op, WEFT_ND_STRIDES, axis);
  if (!weft_op_is(op, &weft_nd_to_memref_op) && !weft_op_is(op, &weft_nd_clone_op)) return NULL;
  if (weft_op_ints(op, WEFT_COPY_STRIDES).count)
    return peek_entry(sizes, op, WEFT_COPY_STRIDES, axis);
  const WeftSize *stride = weft_size_constant(sizes, 1);
  while (++axis < rank_of(weft_op_operand(op, 0)))
    stride = weft_size_mul(sizes, stride, peek_operand(sizes, op, 0, axis));
  return stride;
}

// The value whose slots `value` has too, or NULL.
static WeftValue *twin_of(const WeftValue *value) {
  const WeftOp *op = weft_value_op(value);
  if (!op) {
    op = weft_block_parent(weft_value_block(value));
    return weft_op_is(op, &weft_kernel_fused_op) ? weft_op_operand(op, value->index) : NULL;
  }
  if (weft_op_is(op, &weft_kernel_fused_op))
    return weft_op_operand(weft_kernel_body(op)->last, value->index);
  if (weft_op_is(op, &weft_coll_wait_tensor_op)) return weft_op_operand(op, 0);
  const WeftUse *base = weft_hop_base_of(value);
  if (base) return base->value;
  if (!weft_coll_is_start(op)) return NULL;
  WeftUses into = weft_op_operand_group(op, WEFT_COLL_INTO);
  return into.count ? into.items[value->index].value : NULL;
}

static const WeftSize *rule(WeftSizes *sizes, WeftValue *value, size_t slot) {
  WeftValue *twin = twin_of(value);
  if (twin) return peek(sizes, twin, slot);
  const WeftOp *op = weft_value_op(value);
  if (!op) return NULL;
  if (weft_type_is_index(value->type)) return index_rule(sizes, value, op);
  size_t rank = rank_of(value);
  return slot < rank ? dim_rule(sizes, value, op, slot) : stride_rule(sizes, op, slot - rank);
}

static const int64_t *find_hint(const WeftValue *value, size_t axis) {
  const WeftBlock *block = weft_value_block(value);
  const WeftOp *owner = value->is_argument ? weft_block_parent(block) : NULL;
  if (!weft_op_is(owner, &weft_func_func_op) || block != weft_func_body(owner)) return NULL;
  const WeftAttr *hint = weft_func_arg_attr(owner, value->index, "weft.size_hint");
  if (!hint || !weft_attr_satisfies(hint, &weft_i64_array) || axis >= hint->dense.count)
    return NULL;
  return &weft_attr_ints_value(hint).items[axis];
}

// For a slot that no rule gives. The slots before it are filled.
static const WeftSize *unknown_slot(WeftSizes *sizes, WeftValue *value, const WeftSize **slots,
                                    size_t slot) {
  size_t rank = rank_of(value);
  const int64_t *hint = find_hint(value, slot);
  Unknown leaf = {UNKNOWN_DIM,
                  .value = value,
                  .axis = slot,
                  .divisor = 1,
                  .typical = hint ? *hint : GUESSED_SIZE,
                  .is_hinted = hint};
  if (weft_type_is_index(value->type)) {
    leaf.kind = UNKNOWN_INDEX;
    leaf.least = weft_value_defined_by(value, &weft_coll_rank_op) ? 0 : UNBOUNDED;
  } else if (slot >= rank) {
    const WeftSize *row_major = weft_size_constant(sizes, 1);
    for (size_t axis = slot - rank + 1; axis < rank; axis++)
      row_major = weft_size_mul(sizes, row_major, slots[axis]);
    if (!shaped_type(value)->shaped.layout) return row_major;
    leaf = (Unknown){UNKNOWN_STRIDE, .value = value, .axis = slot - rank, .divisor = 1,
                     .typical = weft_size_typical(row_major)};
  }
  return size_new_leaf(sizes, leaf);
}

// Leaves the value without slots if it finds that others must come first.
static void fill_slots(WeftSizes *sizes, WeftValue *value) {
  size_t count = size_slot_count(value), waiting = sizes->pending.count;
  const WeftSize **slots = WEFT_NEW_ARRAY(sizes->arena, const WeftSize *, count);
  for (size_t slot = 0; slot < count; slot++) {
    int64_t known = static_slot(value, slot);
    slots[slot] =
        known == WEFT_DYNAMIC ? rule(sizes, value, slot) : weft_size_constant(sizes, known);
  }
  if (sizes->pending.count > waiting) return;
  // What is defined in a kernel cannot stand for a size outside it, so it is never cut short.
  bool in_kernel = weft_op_is(weft_block_parent(weft_value_block(value)), &weft_kernel_fused_op);
  for (size_t slot = 0; slot < count; slot++)
    if (!slots[slot] || (slots[slot]->depth > MAX_DEPTH && !in_kernel))
      slots[slot] = unknown_slot(sizes, value, slots, slot);
  weft_map_put(&sizes->slots, value, slots);
}

const WeftSize *size_of_slot(WeftSizes *sizes, WeftValue *value, size_t slot) {
  const WeftSize *size = peek(sizes, value, slot);
  if (!sizes->pending.count) return size;
  while (sizes->pending.count) {
    WeftValue *next = WEFT_LAST(&sizes->pending);
    if (weft_map_has(&sizes->slots, next))
      sizes->pending.count--;
    else
      fill_slots(sizes, next);
  }
  return peek(sizes, value, slot);
}

WeftSizes *sizes_create_empty(WeftArena *arena, WeftOp *function) {
  WeftSizes sizes = {arena,
                     function,
                     .polynomials = {arena},
                     .functions = {arena},
                     .slots = {arena},
                     .ranks = {arena},
                     .pending = {arena}};
  return weft_arena_copy(arena, &sizes, sizeof sizes);
}

const WeftSize *weft_size_of_index(WeftSizes *sizes, WeftValue *index) {
  return size_of_slot(sizes, index, 0);
}

const WeftSize *weft_size_of_dim(WeftSizes *sizes, WeftValue *shaped, size_t axis) {
  return size_of_slot(sizes, shaped, axis);
}

const WeftSize *weft_size_of_stride(WeftSizes *sizes, WeftValue *memref, size_t axis) {
  return size_of_slot(sizes, memref, rank_of(memref) + axis);
}

const WeftSize *weft_size_of_mixed(WeftSizes *sizes, WeftMixed entry) {
  return entry.value ? weft_size_of_index(sizes, entry.value)
                     : weft_size_constant(sizes, entry.constant);
}

const WeftSize *weft_size_of_elements(WeftSizes *sizes, WeftValue *shaped) {
  const WeftSize *count = weft_size_constant(sizes, 1);
  for (size_t axis = 0; axis < rank_of(shaped); axis++)
    count = weft_size_mul(sizes, count, weft_size_of_dim(sizes, shaped, axis));
  return count;
}
