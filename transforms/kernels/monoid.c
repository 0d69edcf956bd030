#include "monoid.h"

#include <math.h>
#include <weft/dialect/math.h>

WeftReduction scatter_reduction(WeftScatterKind kind) {
  static const WeftReduction reductions[] = {[WEFT_SCATTER_ADD] = WEFT_REDUCE_SUM,
                                             [WEFT_SCATTER_MUL] = WEFT_REDUCE_PROD,
                                             [WEFT_SCATTER_MAX] = WEFT_REDUCE_MAX,
                                             [WEFT_SCATTER_MIN] = WEFT_REDUCE_MIN};
  return reductions[kind];
}

static bool seeks_maximum(int kind) {
  return kind == WEFT_REDUCE_MAX || kind == WEFT_REDUCE_ARGMAX || kind == REDUCE_SOFTMAX;
}

static bool seeks_minimum(int kind) {
  return kind == WEFT_REDUCE_MIN || kind == WEFT_REDUCE_ARGMIN;
}

const WeftAttr *reduction_identity(int kind, const WeftType *type) {
  if (weft_type_is_float(type)) {
    double number = kind == WEFT_REDUCE_PROD;
    return weft_attr_float(type, seeks_maximum(kind)   ? -INFINITY
                                 : seeks_minimum(kind) ? INFINITY
                                                       : number);
  }
  int64_t largest = type->width == 1 ? -1 : INT64_MAX >> (64 - type->width);
  if (seeks_maximum(kind)) return weft_attr_int(type, ~largest);
  if (seeks_minimum(kind)) return weft_attr_int(type, largest);
  bool is_all_ones = kind == WEFT_REDUCE_UMIN || kind == WEFT_REDUCE_AND;
  return weft_attr_int(type, is_all_ones ? -1 : kind == WEFT_REDUCE_PROD);
}

State state_identity(Kernel *k, int kind, const WeftType *type, const WeftType *extra, int lanes) {
  State state = {kind, code_spread(k, code_constant(k, reduction_identity(kind, type)), lanes)};
  int extra_kind = kind == REDUCE_SOFTMAX ? WEFT_REDUCE_SUM : WEFT_REDUCE_MIN;
  if (extra)
    state.extra = code_spread(k, code_constant(k, reduction_identity(extra_kind, extra)), lanes);
  return state;
}

static WeftValue *combine_values(Kernel *k, int kind, WeftValue *a, WeftValue *b) {
  static const WeftScalarCode codes[][3] = {
      // of floats, of integers, of booleans
      [WEFT_REDUCE_SUM] = {WEFT_ARITH_ADDF, WEFT_ARITH_ADDI, WEFT_ARITH_XORI},
      [WEFT_REDUCE_PROD] = {WEFT_ARITH_MULF, WEFT_ARITH_MULI, WEFT_ARITH_ANDI},
      [WEFT_REDUCE_MAX] = {WEFT_ARITH_MAXIMUMF, WEFT_ARITH_MAXSI, WEFT_ARITH_ORI},
      [WEFT_REDUCE_MIN] = {WEFT_ARITH_MINIMUMF, WEFT_ARITH_MINSI, WEFT_ARITH_ANDI},
      [WEFT_REDUCE_UMAX] = {0, WEFT_ARITH_MAXUI, WEFT_ARITH_ORI},
      [WEFT_REDUCE_UMIN] = {0, WEFT_ARITH_MINUI, WEFT_ARITH_ANDI},
      [WEFT_REDUCE_AND] = {0, WEFT_ARITH_ANDI, WEFT_ARITH_ANDI},
      [WEFT_REDUCE_OR] = {0, WEFT_ARITH_ORI, WEFT_ARITH_ORI},
  };
  const WeftType *type = weft_type_element(a->type);
  return code_binary(k, codes[kind][weft_type_is_float(type) ? 0 : 1 + (type->width == 1)], a, b);
}

static WeftValue *either(Kernel *k, WeftValue *a, WeftValue *b) {
  return code_binary(k, WEFT_ARITH_ORI, a, b);
}

// Whether `a` beats `b` by its value alone. NaN beats every number.
static WeftValue *beats(Kernel *k, int kind, WeftValue *a, WeftValue *b) {
  bool is_max = seeks_maximum(kind);
  if (!weft_type_is_float(weft_type_element(a->type)))
    return code_compare(k, is_max ? WEFT_CMPI_SGT : WEFT_CMPI_SLT, a, b);
  WeftValue *is_beyond = weft_arith_cmpf(&k->b, is_max ? WEFT_CMPF_UGT : WEFT_CMPF_ULT, a, b);
  return code_and(k, is_beyond, weft_arith_cmpf(&k->b, WEFT_CMPF_ORD, b, b));
}

// Ties go to the earlier position, so the order of combining does not matter.
static State combine_with_positions(Kernel *k, State a, State b) {
  WeftValue *is_earlier = code_less(k, b.extra, a.extra);
  WeftValue *wins_tie =
      code_compare(k, WEFT_CMPI_UGT, is_earlier, beats(k, a.kind, a.value, b.value));
  return state_select(k, either(k, beats(k, a.kind, b.value, a.value), wins_tie), b, a);
}

// exp(x - maximum), which is 0 rather than NaN while nothing but -inf has been seen.
static WeftValue *rescale(Kernel *k, WeftValue *x, WeftValue *maximum) {
  const WeftType *type = weft_type_element(maximum->type);
  WeftValue *lowest = state_identity(k, WEFT_REDUCE_MAX, type, NULL, code_lanes(maximum)).value;
  WeftValue *is_lowest = weft_arith_cmpf(&k->b, WEFT_CMPF_OEQ, maximum, lowest);
  WeftValue *shift = code_select(k, is_lowest, code_constant(k, weft_attr_float(type, 0)), maximum);
  WeftValue *power = weft_math_exp(&k->b, code_binary(k, WEFT_ARITH_SUBF, x, shift));
  // The fast form errs in proportion to |x - maximum|, so only in terms that hardly count.
  weft_arith_set_fastmath(weft_value_op(power), WEFT_FAST_AFN);
  return power;
}

static State combine_softmax(Kernel *k, State a, State b) {
  WeftValue *maximum = combine_values(k, WEFT_REDUCE_MAX, a.value, b.value);
  WeftValue *first = code_binary(k, WEFT_ARITH_MULF, a.extra, rescale(k, a.value, maximum));
  WeftValue *second = code_binary(k, WEFT_ARITH_MULF, b.extra, rescale(k, b.value, maximum));
  return (State){a.kind, maximum, code_binary(k, WEFT_ARITH_ADDF, first, second)};
}

State state_combine(Kernel *k, State a, State b) {
  if (a.kind == REDUCE_SOFTMAX) return combine_softmax(k, a, b);
  if (reduction_has_positions(a.kind)) return combine_with_positions(k, a, b);
  return (State){a.kind, combine_values(k, a.kind, a.value, b.value)};
}

State state_select(Kernel *k, WeftValue *condition, State then, State other) {
  State state = {then.kind, code_select(k, condition, then.value, other.value)};
  if (then.extra) state.extra = code_select(k, condition, then.extra, other.extra);
  return state;
}

State state_masked(Kernel *k, State state, WeftValue *mask) {
  if (!mask) return state;
  const WeftType *extra = state.extra ? weft_type_element(state.extra->type) : NULL;
  State identity = state_identity(k, state.kind, weft_type_element(state.value->type), extra, 1);
  return state_select(k, mask, state, identity);
}

static State take_lanes(Kernel *k, State state, int first, int count) {
  State part = {state.kind, code_extract(k, state.value, first, count)};
  if (state.extra) part.extra = code_extract(k, state.extra, first, count);
  return part;
}

State state_fold_lanes(Kernel *k, State state) {
  for (int half = code_lanes(state.value) / 2; half; half /= 2) {
    State low = take_lanes(k, state, 0, half);
    state = state_combine(k, low, take_lanes(k, state, half, half));
  }
  return state;
}

static WeftValue *fold_into(Kernel *k, int kind, WeftValue *total, WeftValue *lanes,
                            WeftValue *mask) {
  if (code_lanes(total) == 1) lanes = state_fold_lanes(k, (State){kind, lanes}).value;
  return code_select(k, mask, combine_values(k, kind, total, lanes), total);
}

State state_add_to_softmax(Kernel *k, State state, Values numbers, Values masks) {
  WeftValue *maximum = state.value;
  for (size_t i = 0; i < numbers.count; i++)
    maximum = fold_into(k, WEFT_REDUCE_MAX, maximum, numbers.items[i], masks.items[i]);
  WeftValue *sum = code_binary(k, WEFT_ARITH_MULF, state.extra, rescale(k, state.value, maximum));
  for (size_t i = 0; i < numbers.count; i++)
    sum = fold_into(k, WEFT_REDUCE_SUM, sum, rescale(k, numbers.items[i], maximum), masks.items[i]);
  return (State){state.kind, maximum, sum};
}

void states_pack(const States *states, Values *values) {
  WEFT_FOR_EACH (state, *states) {
    WEFT_PUSH(values, state->value);
    if (state->extra) WEFT_PUSH(values, state->extra);
  }
}

size_t states_unpack(States *states, WeftValue *const *values) {
  size_t count = 0;
  WEFT_FOR_EACH (state, *states) {
    state->value = values[count++];
    if (state->extra) state->extra = values[count++];
  }
  return count;
}
