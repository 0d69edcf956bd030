#include "slot.h"

#include "atomics.h"
#include "monoid.h"

Slot *slot_create(Kernel *k, Lanes *lanes) {
  WeftArena *arena = k->host->arena;
  Slot *slot = WEFT_NEW(arena, Slot);
  *slot = (Slot){k, lanes, .values = WEFT_NEW_ARRAY(arena, WeftValue *, lanes->nest->graph.count)};
  return slot;
}

Slot *slot_in_row(Slot *row, Lanes *lanes, WeftValue *column, WeftValue *mask) {
  Slot *slot = slot_create(row->k, lanes);
  slot->row = row;
  slot->vars[VAR_COLUMN] = column;
  slot->mask = mask;
  slot->lane_mask = row->lane_mask;
  return slot;
}

void slot_define(Slot *slot, const Expr *expr, WeftValue *value) { slot->values[expr->id] = value; }

//===--- Positions -------------------------------------------------------------------------===//

// A position in each lane; still a scalar if they are all the same.
static WeftValue *each_lane(Slot *slot, const Expr *position) {
  Kernel *k = slot->k;
  WeftValue *value = slot_value(slot, position);
  const WeftSize *step = lanes_step(slot->lanes, position);
  if (!step || weft_size_is(step, 0)) return value;
  WeftValue *iota = code_iota(k, slot->lanes->count);
  return code_add(k, value, code_mul(k, iota, code_size(k, step, k->index)));
}

// An operand of `expr`: that of the first lane, unless `expr` must be computed in each.
static WeftValue *operand_of(Slot *slot, const Expr *expr, size_t index) {
  const Expr *operand = expr->args[index];
  return lanes_step(slot->lanes, expr) ? slot_value(slot, operand) : each_lane(slot, operand);
}

// Terms that are the same in all columns come first, so that their sum is shared.
static WeftValue *emit_sum(Slot *slot, const Expr *sum) {
  Kernel *k = slot->k;
  WeftValue *total = code_size(k, sum->size, k->index);
  for (int varies = 0; varies < 2; varies++)
    for (size_t i = 0; i < sum->count; i++) {
      if (expr_varies_with(sum->args[i], VAR_COLUMN) != varies) continue;
      WeftValue *factor = code_size(k, sum->factors[i], k->index);
      total = code_add(k, total, code_mul(k, operand_of(slot, sum, i), factor));
    }
  return total;
}

// The size is 0 only if the position is never used.
static WeftValue *divisor_of(Kernel *k, const Expr *expr) {
  return code_size(k, weft_size_max(k->host->sizes, expr->size, size_of(k->host, 1)), k->index);
}

//===--- Memory ----------------------------------------------------------------------------===//

Address slot_address(Slot *slot, Stream stream, const Expr *mask, bool is_written) {
  Kernel *k = slot->k;
  Address address = {code_pointer(k, stream.memref, is_written)};
  address.mask = code_and(k, slot->mask, mask ? slot_value(slot, mask) : NULL);
  if (lanes_are_adjacent(slot->lanes, stream.offset)) {
    address.offset = slot_value(slot, stream.offset);
    address.alignment = lanes_alignment(slot->lanes, stream);
  } else {
    address.offset = each_lane(slot, stream.offset);
    if (is_written || code_lanes(address.mask) > 1)
      address.offset = code_spread(k, address.offset, slot->lanes->count);
    if (code_lanes(address.offset) == 1) return address;
  }
  address.mask = code_and(k, address.mask, slot->lane_mask);
  return address;
}

static WeftValue *emit_load(Slot *slot, const Expr *load) {
  Address from = slot_address(slot, (Stream){load->value, load->args[0]}, load->mask, false);
  int lanes = from.alignment ? slot->lanes->count : code_lanes(from.offset);
  return code_load(slot->k, from, code_type(load->type, lanes));
}

void slot_prefetch(Slot *slot, const Expr *load) {
  Kernel *k = slot->k;
  WeftValue *pointer =
      code_advance(k, code_pointer(k, load->value, false), slot_value(slot, load->args[0]),
                   (int)weft_type_element_bytes(load->type));
  Scope exists = code_if(k, slot->mask, NULL);
  WEFT_BUILD(&k->b, weft_kernel_prefetch_op, .operands = WEFT_VALUES(pointer));
  code_end_if(k, exists, NULL);
}

static WeftValue *emit_check(Slot *slot, const Expr *check) {
  Kernel *k = slot->k;
  const WeftType *i64 = weft_type_i64(k->b.ctx);
  WeftValue *index = code_cast(k, slot_value(slot, check->args[0]), i64, true);
  WeftValue *bound = code_size(k, check->size, i64);
  WeftValue *failed = code_compare(k, WEFT_CMPI_UGE, index, bound);
  failed = code_and(k, failed, check->mask ? slot_value(slot, check->mask) : NULL);
  failed = code_and(k, code_and(k, failed, slot->lane_mask), slot->mask);
  if (failed) failed = state_fold_lanes(k, (State){WEFT_REDUCE_OR, failed}).value;
  WEFT_BUILD(&k->b, weft_kernel_report_op,
             .operands = WEFT_VALUES(failed ? failed : code_int(k, check->type, 1)),
             .attrs = {[WEFT_REPORT_MESSAGE] = check->attr});
  return code_compare(k, WEFT_CMPI_ULT, index, bound);
}

static WeftValue *combine(Kernel *k, int kind, WeftValue *a, WeftValue *b) {
  return state_combine(k, (State){kind, a}, (State){kind, b}).value;
}

// On the host, schedules see to it that no two blocks or lanes of a scatter meet.
void slot_store(Slot *slot, const Store *store, WeftValue *value, WeftValue *mask) {
  Kernel *k = slot->k;
  Address to = slot_address(slot, (Stream){store->memref, store->offset}, store->mask, true);
  to.mask = code_and(k, to.mask, mask);
  value = code_spread(k, value, slot->lanes->count);
  if (store->kind != WEFT_SCATTER_SET) {
    WeftReduction kind = scatter_reduction(store->kind);
    if (k->host->target.is_gpu) return atomics_combine(k, kind, to, value);
    value = combine(k, kind, code_load(k, to, value->type), value);
  }
  code_store(k, to, value);
}

//===--- Any expression --------------------------------------------------------------------===//

static WeftValue *emit_apply(Slot *slot, const Expr *expr) {
  Kernel *k = slot->k;
  WeftValue *operands[WEFT_SCALAR_MAX_OPERANDS];
  const WeftType *types[WEFT_SCALAR_MAX_RESULTS];
  int lanes = 1;
  for (size_t i = 0; i < expr->count; i++) {
    operands[i] = slot_value(slot, expr->args[i]);
    lanes = WEFT_MAX(lanes, code_lanes(operands[i]));
  }
  if (weft_scalar_code(expr->op) == WEFT_ARITH_SELECT)
    return code_select(k, operands[0], operands[1], operands[2]);
  for (size_t i = 0; i < expr->count; i++) operands[i] = code_spread(k, operands[i], lanes);
  for (size_t i = 0; i < expr->op->num_results; i++)
    types[i] = code_type(weft_type_element(weft_op_result_type(expr->op, i)), lanes);
  WeftOpSpec spec = {.operands = {operands, expr->count}, .types = {types, expr->op->num_results}};
  memcpy(spec.attrs, weft_op_attrs(expr->op), expr->op->info->attr_count * sizeof(WeftAttr *));
  return weft_op_result(weft_build(&k->b, weft_op_def(expr->op), &spec), expr->number);
}

static WeftValue *emit_on_position(Slot *slot, const Expr *expr) {
  Kernel *k = slot->k;
  WeftValue *position = operand_of(slot, expr, 0);
  switch (expr->kind) {
  case EXPR_DIV: return code_div(k, position, divisor_of(k, expr));
  case EXPR_MOD: return code_rem(k, position, divisor_of(k, expr));
  case EXPR_BELOW:
    return code_compare(k, WEFT_CMPI_ULT, position, code_size(k, expr->size, k->index));
  default:
    if (weft_type_is_float(expr->type)) return weft_arith_sitofp(&k->b, position, expr->type);
    return code_cast(k, position, expr->type, true);
  }
}

static WeftValue *emit_on_data(Slot *slot, const Expr *expr) {
  Kernel *k = slot->k;
  WeftValue *args[3] = {0};
  for (size_t i = 0; i < expr->count; i++) args[i] = slot_value(slot, expr->args[i]);
  switch (expr->kind) {
  case EXPR_LOOKUP: return code_cast(k, args[0], k->index, true);
  case EXPR_AND: return code_binary(k, WEFT_ARITH_ANDI, args[0], args[1]);
  case EXPR_SELECT: return code_select(k, args[0], args[1], args[2]);
  case EXPR_CAST: return code_cast(k, args[0], expr->type, expr->number);
  default: return combine(k, expr->number, args[0], args[1]);
  }
}

static WeftValue *emit(Slot *slot, const Expr *expr) {
  assert(expr->kind != EXPR_REDUCED);
  switch (expr->kind) {
  case EXPR_VAR: return slot->vars[expr->number];
  case EXPR_SUM: return emit_sum(slot, expr);
  case EXPR_CONSTANT: return code_constant(slot->k, expr->attr);
  case EXPR_SCALAR: return code_scalar(slot->k, expr->value);
  case EXPR_LOAD: return emit_load(slot, expr);
  case EXPR_FITS: return emit_check(slot, expr);
  case EXPR_APPLY: return emit_apply(slot, expr);
  case EXPR_DIV:
  case EXPR_MOD:
  case EXPR_BELOW:
  case EXPR_NUMBER: return emit_on_position(slot, expr);
  default: return emit_on_data(slot, expr);
  }
}

WeftValue *slot_value(Slot *slot, const Expr *expr) {
  if (slot->row && !expr_varies_with(expr, VAR_COLUMN)) slot = slot->row;
  if (slot->values[expr->id]) return slot->values[expr->id];
  WeftBuilder here = slot->k->b;
  if (slot->scope) slot->k->b = weft_builder_before(slot->scope);
  slot->values[expr->id] = emit(slot, expr);
  slot->k->b = here;
  return slot->values[expr->id];
}

WeftValue *slot_vector(Slot *slot, const Expr *expr) {
  return code_spread(slot->k, slot_value(slot, expr), slot->lanes->count);
}
