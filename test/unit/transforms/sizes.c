// Whatever the size analysis claims of random index arithmetic must hold for actual numbers.
// RUN: unit-transforms-sizes
#include "check.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/func.h>
#include <weft/dialect/nd.h>
#include <weft/registry.h>
#include <weft/sizes.h>

enum { RANK = 3, VALUES = 14, POINTS = 6, FUNCTIONS = 1500 };

static uint64_t state = 1;
static int64_t pick(int64_t count) {
  return (int64_t)((state = weft_hash_mix(state, 0)) % (uint64_t)count);
}

typedef struct {
  int64_t dims[RANK], free; // of the tensor argument, and the index argument
} Point;

static int64_t floor_div(int64_t a, int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static int64_t evaluate(const WeftValue *value, const Point *point) {
  int64_t constant;
  const WeftOp *op = weft_value_op(value);
  if (!op) return point->free;
  if (weft_value_constant_int(value, &constant)) return constant;
  if (weft_op_is(op, &weft_nd_dim_op)) return point->dims[weft_op_int(op, WEFT_DIM_AXIS)];
  int64_t a = evaluate(weft_op_operand(op, 0), point), b = evaluate(weft_op_operand(op, 1), point);
  switch (weft_scalar_code(op)) {
  case WEFT_ARITH_ADDI: return a + b;
  case WEFT_ARITH_SUBI: return a - b;
  case WEFT_ARITH_MULI: return a * b;
  case WEFT_ARITH_MINSI: return WEFT_MIN(a, b);
  case WEFT_ARITH_MAXSI: return WEFT_MAX(a, b);
  case WEFT_ARITH_DIVSI: return a / b;
  case WEFT_ARITH_REMSI: return a % b;
  case WEFT_ARITH_CEILDIVSI: return -floor_div(-a, b);
  default: CHECK(weft_scalar_code(op) == WEFT_ARITH_FLOORDIVSI); return floor_div(a, b);
  }
}

static WeftValue *random_op(WeftBuilder *b, WeftValue *const *values, size_t count) {
  static WeftValue *(*const any[])(WeftBuilder *, WeftValue *, WeftValue *) = {
      weft_arith_addi, weft_arith_subi, weft_arith_minsi, weft_arith_maxsi};
  static WeftValue *(*const by_constant[])(WeftBuilder *, WeftValue *, WeftValue *) = {
      weft_arith_addi,  weft_arith_muli,       weft_arith_divsi,
      weft_arith_remsi, weft_arith_floordivsi, weft_arith_ceildivsi};
  WeftValue *a = values[pick((int64_t)count)];
  switch (pick(5)) {
  case 0: return weft_arith_muli(b, a, values[pick(RANK + 1)]);
  case 1:
  case 2: return any[pick(WEFT_COUNT(any))](b, a, values[pick((int64_t)count)]);
  default: {
    WeftValue *constant = weft_arith_index_constant(b, 1 + pick(8));
    return by_constant[pick(WEFT_COUNT(by_constant))](b, a, constant);
  }
  }
}

static size_t proofs, quotients;

static void check_pair(WeftSizes *sizes, WeftBuilder *b, WeftValue *x, WeftValue *y,
                       const Point *points) {
  const WeftSize *a = weft_size_of_index(sizes, x), *c = weft_size_of_index(sizes, y);
  bool proven = weft_size_proves_le(sizes, a, c);
  const WeftSize *quotient = weft_size_exact_div(sizes, a, c);
  proofs += proven && x != y;
  quotients += quotient && x != y;
  for (const Point *point = points; point < points + POINTS; point++) {
    int64_t left = evaluate(x, point), right = evaluate(y, point), multiple = weft_size_multiple(a);
    CHECK(evaluate(weft_size_build(sizes, b, a), point) == left);
    CHECK(multiple ? left % multiple == 0 : left == 0);
    CHECK(!proven || left <= right);
    CHECK(!quotient || evaluate(weft_size_build(sizes, b, quotient), point) * right == left);
  }
}

static void check_function(WeftContext *ctx) {
  WeftArena *arena = weft_scratch_begin(ctx);
  const WeftType *tensor =
      weft_type_tensor(WEFT_INTS(WEFT_DYNAMIC, WEFT_DYNAMIC, WEFT_DYNAMIC), weft_type_f32(ctx));
  WeftBuilder b = {ctx};
  WeftOp *func = weft_func_func(
      &b, "f", weft_type_function(ctx, WEFT_TYPES(tensor, weft_type_index(ctx)), (WeftTypes){0}));
  b = weft_builder_at_end(weft_func_body(func));
  WeftValue *values[VALUES] = {weft_block_argument(b.block, 1)};
  for (size_t i = 1; i < VALUES; i++)
    values[i] = i <= RANK ? weft_nd_dim(&b, weft_block_argument(b.block, 0), i - 1).value
                          : random_op(&b, values, i);
  Point points[POINTS];
  for (size_t i = 0; i < POINTS; i++) {
    for (size_t axis = 0; axis < RANK; axis++) points[i].dims[axis] = pick(i < 2 ? 2 : 12);
    points[i].free = pick(15) - 7;
  }
  WeftSizes *sizes = weft_sizes_create(arena, func);
  for (size_t i = RANK + 1; i < VALUES; i++)
    for (size_t j = 0; j < VALUES; j += 1 + (size_t)pick(3)) {
      check_pair(sizes, &b, values[i], values[j], points);
      check_pair(sizes, &b, values[j], values[i], points);
    }
  weft_scratch_end(ctx, arena);
}

int main(void) {
  WeftContext *ctx = weft_context_create();
  CHECK(weft_register_all(ctx) == WEFT_OK);
  for (int i = 0; i < FUNCTIONS; i++) check_function(ctx);
  CHECK(proofs > FUNCTIONS && quotients > FUNCTIONS);
  weft_context_destroy(ctx);
  return 0;
}
