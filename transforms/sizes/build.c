// Sizes as ops, and as text.
#include "polynomial.h"

#include <inttypes.h>
#include <weft/dialect/arith.h>
#include <weft/dialect/coll.h>
#include <weft/dialect/nd.h>

bool size_value_precedes(const WeftValue *value, const WeftBlock *block, const WeftOp *before) {
  const WeftOp *definer = weft_value_op(value);
  if (definer && weft_op_is_erased(definer)) return false;
  while (block != weft_value_block(value)) {
    before = block ? weft_block_parent(block) : NULL;
    if (!before || weft_op_has_trait(before, WEFT_ISOLATED)) return false;
    block = before->block;
  }
  return !definer || !before || weft_op_is_before(definer, before);
}

static bool is_defined_before(const Unknown *leaf, void *state) {
  const WeftOp *op = state;
  return !leaf->value || size_value_precedes(leaf->value, op->block, op);
}

bool weft_size_is_available(const WeftSize *size, const WeftOp *op) {
  return size_all_leaves(size, is_defined_before, (void *)op);
}

static WeftValue *build_source(WeftBuilder *b, const Unknown *leaf) {
  switch (leaf->kind) {
  case UNKNOWN_INDEX: return leaf->value;
  case UNKNOWN_DIM: return weft_mixed_build(b, weft_nd_dim(b, leaf->value, leaf->axis));
  case UNKNOWN_STRIDE: return weft_mixed_build(b, weft_nd_stride(b, leaf->value, leaf->axis));
  default: return WEFT_BUILD_VALUE(b, weft_coll_size_op, .attrs = {leaf->group});
  }
}

// A size that wrapped could pass a bounds check. With nsw, overflow fails the run.
static WeftValue *unwrapped(WeftValue *result) {
  WeftOp *op = weft_value_op(result);
  if (weft_op_is(op, &weft_arith_addi_op) || weft_op_is(op, &weft_arith_muli_op))
    weft_arith_set_overflow(op, WEFT_OVERFLOW_NSW);
  return result;
}

static WeftValue *build_unknown(WeftSizes *sizes, WeftBuilder *b, const Unknown *unknown) {
  if (unknown_is_leaf(unknown)) {
    WeftValue *source = build_source(b, unknown);
    if (unknown->divisor == 1) return source;
    return weft_arith_floordivsi(b, source, weft_arith_index_constant(b, unknown->divisor));
  }
  WeftValue *left = weft_size_build(sizes, b, unknown->left);
  WeftValue *right = weft_size_build(sizes, b, unknown->right);
  switch (unknown->kind) {
  case UNKNOWN_FLOOR_DIV: return weft_arith_floordivsi(b, left, right);
  case UNKNOWN_MIN: return weft_arith_minsi(b, left, right);
  case UNKNOWN_MAX: return weft_arith_maxsi(b, left, right);
  case UNKNOWN_SUM: return unwrapped(weft_arith_addi(b, left, right));
  default: return unwrapped(weft_arith_muli(b, left, right));
  }
}

// Splits off one operation, so that the parts are shared with other sizes.
static WeftValue *build_anew(WeftSizes *sizes, WeftBuilder *b, const WeftSize *size) {
  int64_t constant;
  if (weft_size_is_constant(size, &constant)) return weft_arith_index_constant(b, constant);
  if (size_as_unknown(size)) return build_unknown(sizes, b, size_as_unknown(size));
  const Term *last = &size->items[size->count - 1];
  if (size->count > 1) {
    const WeftSize *rest = size_without_term(sizes, size, last);
    WeftValue *left = weft_size_build(sizes, b, rest);
    return unwrapped(
        weft_arith_addi(b, left, weft_size_build(sizes, b, size_of_term(sizes, last))));
  }
  Term rest = *last;
  const WeftSize *factor = rest.coefficient != 1
                               ? weft_size_constant(sizes, rest.coefficient)
                               : size_of_unknown(sizes, rest.factors[--rest.degree]);
  rest.coefficient = 1;
  WeftValue *left = weft_size_build(sizes, b, size_of_term(sizes, &rest));
  return unwrapped(weft_arith_muli(b, left, weft_size_build(sizes, b, factor)));
}

WeftValue *weft_size_build(WeftSizes *sizes, WeftBuilder *b, const WeftSize *size) {
  WeftSize *memo = (WeftSize *)size;
  if (!memo->built || !size_value_precedes(memo->built, b->block, b->before)) {
    WeftBuilder quiet = *b; // size arithmetic takes no part in the order of what it is built for
    quiet.rewriter = NULL;
    memo->built = build_anew(sizes, &quiet, size);
  }
  return memo->built;
}

WeftMixed weft_size_build_mixed(WeftSizes *sizes, WeftBuilder *b, const WeftSize *size) {
  int64_t constant;
  if (weft_size_is_constant(size, &constant)) return weft_mixed_constant(constant);
  return weft_mixed_value(weft_size_build(sizes, b, size));
}

static void print_unknown(WeftSizes *sizes, WeftBuffer *out, const Unknown *unknown) {
  static const char *const names[] = {
      [UNKNOWN_FLOOR_DIV] = "floor_div", "min", "max", "add", "mul"};
  if (unknown_is_leaf(unknown))
    weft_buffer_printf(out, "s%" PRIu32, unknown->id);
  else
    weft_buffer_printf(out, "%s(%s, %s)", names[unknown->kind],
                       weft_size_text(sizes, unknown->left), weft_size_text(sizes, unknown->right));
}

const char *weft_size_text(WeftSizes *sizes, const WeftSize *size) {
  WeftBuffer out = {sizes->arena};
  WEFT_FOR_EACH (term, *size) {
    if (term != size->items) weft_buffer_puts(&out, " + ");
    bool spelled = term->coefficient != 1 || !term->degree;
    if (spelled) weft_buffer_put_int(&out, term->coefficient);
    for (uint32_t i = 0; i < term->degree; i++) {
      if (i || spelled) weft_buffer_putc(&out, '*');
      print_unknown(sizes, &out, term->factors[i]);
    }
  }
  return size->count ? weft_buffer_string(&out).data : "0";
}
