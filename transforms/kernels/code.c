#include "code.h"

#include <weft/dialect/scf.h>

Kernel *kernel_create(Host *host, bool is_narrow) {
  WeftContext *ctx = host->ctx;
  const WeftSize *one = size_of(host, 1), *zero = size_of(host, 0);
  Kernel *k = WEFT_NEW(host->arena, Kernel);
  *k = (Kernel){.host = host,
                .body = weft_block_create(ctx),
                .index = weft_type_int(ctx, is_narrow ? 32 : 64),
                .parameters = {host->arena},
                .known = {host->arena},
                .written = {host->arena},
                .threads = one,
                .cluster = one,
                .shared_bytes = zero,
                .work = zero};
  k->b = (WeftBuilder){ctx, k->body, .loc = host->b.loc};
  weft_block_add_argument(k->body, code_i32(k), k->b.loc);
  return k;
}

//===--- Parameters ------------------------------------------------------------------------===//

WeftValue *code_block_id(const Kernel *k) { return weft_block_argument(k->body, 0); }

WeftValue *code_thread_id(Kernel *k) {
  if (!k->host->target.is_gpu) return code_int(k, code_i32(k), 0);
  return WEFT_BUILD_VALUE(&k->b, weft_kernel_thread_id_op, .type = code_i32(k));
}

static WeftValue *add_parameter(Kernel *k, Parameter parameter, const WeftType *type) {
  WEFT_PUSH(&k->parameters, parameter);
  return weft_block_add_argument(k->body, type, k->b.loc);
}

static WeftValue *find_parameter(Kernel *k, WeftMap *known, Parameter parameter,
                                 const WeftType *type) {
  const void *key = parameter.value ? (const void *)parameter.value : parameter.size;
  if (!weft_map_has(known, key)) weft_map_put(known, key, add_parameter(k, parameter, type));
  return weft_map_get(known, key);
}

WeftValue *code_pointer(Kernel *k, WeftValue *memref, bool is_written) {
  WeftMap *known = is_written && !k->is_batch ? &k->written : &k->known;
  WeftValue *pointer =
      find_parameter(k, known, (Parameter){memref}, weft_kernel_ptr_type(k->b.ctx));
  k->parameters.items[pointer->index - 1].is_written |= is_written;
  return pointer;
}

WeftValue *code_scalar(Kernel *k, WeftValue *scalar) {
  return find_parameter(k, &k->known, (Parameter){scalar}, scalar->type);
}

WeftValue *code_size(Kernel *k, const WeftSize *size, const WeftType *type) {
  int64_t value;
  if (weft_size_is_constant(size, &value)) return code_int(k, type, value);
  return code_cast(k, find_parameter(k, &k->known, (Parameter){.size = size}, k->index), type,
                   true);
}

WeftValue *code_opaque_size(Kernel *k, const WeftSize *size, const WeftType *type) {
  return add_parameter(k, (Parameter){.size = size}, type);
}

//===--- Types and constants ---------------------------------------------------------------===//

int code_lanes(const WeftValue *value) {
  return value && weft_type_is_vector(value->type) ? (int)weft_type_size(value->type, 0) : 1;
}

const WeftType *code_type(const WeftType *element, int lanes) {
  return lanes == 1 ? element : weft_type_vector(WEFT_INTS(lanes), element);
}

const WeftType *code_i32(const Kernel *k) { return weft_type_i32(k->host->ctx); }

static WeftBuilder at_entry(const Kernel *k) {
  return (WeftBuilder){k->b.ctx, k->body, k->body->first, k->b.loc};
}

WeftValue *code_constant(Kernel *k, const WeftAttr *value) {
  WeftValue **constant = (WeftValue **)weft_map_slot(&k->known, value);
  WeftBuilder entry = at_entry(k);
  if (!*constant) *constant = weft_arith_constant(&entry, value);
  return *constant;
}

WeftValue *code_int(Kernel *k, const WeftType *type, int64_t value) {
  return code_constant(k, weft_attr_int(weft_type_element(type), value));
}

WeftValue *code_index(Kernel *k, int64_t value) { return code_int(k, k->index, value); }

static WeftValue *iota_of(Kernel *k, const WeftType *type, int lanes) {
  size_t bytes = weft_type_element_bytes(type);
  uint8_t *data = weft_arena_calloc(k->host->arena, lanes, bytes);
  for (int lane = 0; lane < lanes; lane++) data[lane * bytes] = lane;
  return code_constant(k, weft_attr_dense(code_type(type, lanes), data, lanes));
}

WeftValue *code_iota(Kernel *k, int lanes) { return iota_of(k, k->index, lanes); }

//===--- Arithmetic ------------------------------------------------------------------------===//

WeftValue *code_spread(Kernel *k, WeftValue *value, int lanes) {
  if (code_lanes(value) >= lanes) return value;
  const WeftType *type = code_type(value->type, lanes);
  const WeftAttr *constant = weft_value_constant(value);
  if (constant) return code_constant(k, weft_attr_splat(type, constant));
  return WEFT_BUILD_VALUE(&k->b, weft_kernel_splat_op, .operands = WEFT_VALUES(value),
                          .type = type);
}

WeftValue *code_extract(Kernel *k, WeftValue *vector, int first, int count) {
  return WEFT_BUILD_VALUE(&k->b, weft_kernel_extract_op, .operands = WEFT_VALUES(vector),
                          .type = code_type(vector->type->element, count),
                          .attrs = {[WEFT_EXTRACT_LANE] = weft_attr_i64(k->b.ctx, first)});
}

static void spread_both(Kernel *k, WeftValue **a, WeftValue **b) {
  *a = code_spread(k, *a, code_lanes(*b));
  *b = code_spread(k, *b, code_lanes(*a));
}

// The constant that a scalar op gives for constant operands, or NULL.
static WeftValue *fold(Kernel *k, WeftScalarOp op, const WeftValue *a, const WeftValue *b) {
  const WeftAttr *x = weft_value_constant(a), *y = weft_value_constant(b);
  if (!x || !y || !weft_type_is_scalar(a->type) || !weft_type_is_scalar(b->type)) return NULL;
  WeftBits operands[] = {weft_attr_bits(x), weft_attr_bits(y)}, result;
  if (!weft_scalar_evaluate(&op, operands, &result)) return NULL;
  return code_constant(k, weft_attr_from_bits(op.result, result));
}

WeftValue *code_binary(Kernel *k, WeftScalarCode code, WeftValue *a, WeftValue *b) {
  WeftValue *folded = fold(k, weft_scalar_op(code, a->type), a, b);
  if (folded) return folded;
  spread_both(k, &a, &b);
  return WEFT_BUILD_VALUE(&k->b, *weft_scalar_def(code), .operands = WEFT_VALUES(a, b),
                          .type = a->type);
}

static bool is_int(const WeftValue *value, int64_t wanted) {
  int64_t constant;
  return weft_value_constant_int(value, &constant) && constant == wanted;
}

WeftValue *code_add(Kernel *k, WeftValue *a, WeftValue *b) {
  if (is_int(a, 0)) return b;
  return is_int(b, 0) ? a : code_binary(k, WEFT_ARITH_ADDI, a, b);
}

WeftValue *code_sub(Kernel *k, WeftValue *a, WeftValue *b) {
  return is_int(b, 0) ? a : code_binary(k, WEFT_ARITH_SUBI, a, b);
}

WeftValue *code_mul(Kernel *k, WeftValue *a, WeftValue *b) {
  if (is_int(a, 1) || is_int(b, 0)) return b;
  return is_int(b, 1) || is_int(a, 0) ? a : code_binary(k, WEFT_ARITH_MULI, a, b);
}

WeftValue *code_scale(Kernel *k, WeftValue *a, int64_t factor) {
  return code_mul(k, a, code_int(k, a->type, factor));
}

WeftValue *code_div(Kernel *k, WeftValue *a, WeftValue *b) {
  return is_int(b, 1) || is_int(a, 0) ? a : code_binary(k, WEFT_ARITH_DIVUI, a, b);
}

WeftValue *code_rem(Kernel *k, WeftValue *a, WeftValue *b) {
  if (is_int(b, 1) || is_int(a, 0)) return code_int(k, a->type, 0);
  return code_binary(k, WEFT_ARITH_REMUI, a, b);
}

WeftValue *code_compare(Kernel *k, WeftCmpI predicate, WeftValue *a, WeftValue *b) {
  WeftScalarOp op = {WEFT_ARITH_CMPI, predicate, a->type, a->type, weft_type_i1(k->b.ctx)};
  WeftValue *folded = fold(k, op, a, b);
  if (folded) return folded;
  spread_both(k, &a, &b);
  return weft_arith_cmpi(&k->b, predicate, a, b);
}

WeftValue *code_less(Kernel *k, WeftValue *a, WeftValue *b) {
  return code_compare(k, WEFT_CMPI_SLT, a, b);
}

WeftValue *code_is_zero(Kernel *k, WeftValue *a) {
  return code_compare(k, WEFT_CMPI_EQ, a, code_int(k, a->type, 0));
}

WeftValue *code_cast(Kernel *k, WeftValue *value, const WeftType *element, bool is_signed) {
  const WeftType *from = weft_type_element(value->type);
  if (from == element) return value;
  bool widens = from->width < element->width;
  WeftScalarCode extend = is_signed ? WEFT_ARITH_EXTSI : WEFT_ARITH_EXTUI;
  WeftScalarCode code = weft_type_is_float(from) ? (widens ? WEFT_ARITH_EXTF : WEFT_ARITH_TRUNCF)
                                                 : (widens ? extend : WEFT_ARITH_TRUNCI);
  WeftValue *folded = fold(k, (WeftScalarOp){code, 0, from, from, element}, value, value);
  if (folded) return folded;
  return WEFT_BUILD_VALUE(&k->b, *weft_scalar_def(code), .operands = WEFT_VALUES(value),
                          .type = code_type(element, code_lanes(value)));
}

WeftValue *code_first_lanes(Kernel *k, int lanes, WeftValue *count) {
  count = code_binary(k, WEFT_ARITH_MINSI, count, code_index(k, lanes));
  return code_less(k, iota_of(k, code_i32(k), lanes), code_cast(k, count, code_i32(k), true));
}

WeftValue *code_to_index(Kernel *k, WeftValue *value) {
  return code_cast(k, value, k->index, false);
}

static bool is_true(const WeftValue *condition) {
  int64_t constant;
  return !condition || (weft_value_constant_int(condition, &constant) && constant);
}

WeftValue *code_and(Kernel *k, WeftValue *a, WeftValue *b) {
  if (is_true(a)) return is_true(b) ? NULL : b;
  return is_true(b) ? a : code_binary(k, WEFT_ARITH_ANDI, a, b);
}

WeftValue *code_select(Kernel *k, WeftValue *condition, WeftValue *then, WeftValue *other) {
  spread_both(k, &then, &other);
  if (is_true(condition) || then == other) return then;
  if (is_int(condition, 0)) return other;
  int lanes = code_lanes(condition);
  return weft_arith_select(&k->b, condition, code_spread(k, then, lanes),
                           code_spread(k, other, lanes));
}

//===--- Memory ----------------------------------------------------------------------------===//

static WeftOp *build_access(Kernel *k, Address at, const WeftType *type, WeftValue *stored) {
  int alignment =
      at.alignment ? at.alignment : (int)weft_type_element_bytes(weft_type_element(type));
  WeftOpSpec spec = {
      .groups = {[WEFT_ACCESS_POINTER] = {&at.pointer, 1},
                 [WEFT_ACCESS_OFFSET] = {&at.offset, 1},
                 [WEFT_ACCESS_MASK] = {&at.mask, !is_true(at.mask)},
                 [WEFT_ACCESS_VALUE] = {&stored, stored != NULL}},
      .type = stored ? NULL : type,
      .attrs = {[WEFT_ACCESS_ALIGNMENT] = weft_attr_i64(k->b.ctx, alignment)},
  };
  return weft_build(&k->b, stored ? &weft_kernel_store_op : &weft_kernel_load_op, &spec);
}

WeftValue *code_load(Kernel *k, Address from, const WeftType *type) {
  return weft_op_result(build_access(k, from, type, NULL), 0);
}

void code_store(Kernel *k, Address to, WeftValue *value) {
  build_access(k, to, value->type, value);
}

WeftValue *code_advance(Kernel *k, WeftValue *pointer, WeftValue *count, int bytes_each) {
  if (weft_type_is(pointer->type, &weft_kernel_ptr_def))
    count = code_cast(k, count, weft_type_i64(k->b.ctx), true);
  WeftValue *bytes = code_scale(k, count, bytes_each);
  if (is_int(bytes, 0)) return pointer;
  return WEFT_BUILD_VALUE(&k->b, weft_kernel_advance_op, .operands = WEFT_VALUES(pointer, bytes));
}

WeftValue *code_shared(Kernel *k, int64_t bytes) {
  WeftBuilder entry = at_entry(k);
  return WEFT_BUILD_VALUE(&entry, weft_kernel_shared_op,
                          .attrs = {bytes ? weft_attr_i64(k->b.ctx, bytes) : NULL});
}

WeftValue *code_shuffle(Kernel *k, WeftValue *value, WeftValue *lane, bool is_butterfly) {
  return WEFT_BUILD_VALUE(&k->b, weft_kernel_shuffle_op, .operands = WEFT_VALUES(value, lane),
                          .attrs = {is_butterfly ? weft_attr_unit(k->b.ctx) : NULL});
}

void code_do(Kernel *k, const WeftOpDef *def) { weft_build(&k->b, def, &(WeftOpSpec){0}); }

//===--- Control flow ----------------------------------------------------------------------===//

static WeftValues span_of(const Values *values) {
  return values ? (WeftValues){values->items, values->count} : (WeftValues){0};
}

static Scope enter(Kernel *k, WeftOp *op) {
  Scope scope = {op, k->b};
  k->b = weft_scf_body(&k->b, op, 0);
  return scope;
}

static void leave(Kernel *k, Scope scope, Values *values) {
  weft_scf_yield(&k->b, span_of(values));
  k->b = scope.outside;
  for (size_t i = 0; values && i < values->count; i++)
    values->items[i] = weft_op_result(scope.op, i);
}

Scope code_loop(Kernel *k, WeftValue *from, WeftValue *to, WeftValue *step, Values *carried) {
  WeftOp *loop = weft_scf_for(&k->b, from, to, step, span_of(carried));
  for (size_t i = 0; carried && i < carried->count; i++)
    carried->items[i] = weft_scf_for_carried(loop, i);
  return enter(k, loop);
}

void code_end_loop(Kernel *k, Scope loop, Values *carried) { leave(k, loop, carried); }

Scope code_if(Kernel *k, WeftValue *condition, const Values *values) {
  if (is_true(condition)) return (Scope){0};
  WeftValues old = span_of(values);
  WeftOp *branch = weft_scf_if(&k->b, condition, weft_values_types(k->host->arena, old), old.count);
  if (old.count) {
    WeftBuilder otherwise = weft_scf_body(&k->b, branch, WEFT_IF_ELSE);
    weft_scf_yield(&otherwise, old);
  }
  return enter(k, branch);
}

void code_end_if(Kernel *k, Scope branch, Values *values) {
  if (branch.op) leave(k, branch, values);
}
