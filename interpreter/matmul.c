// nd.matmul. Its factors are unpacked first, since each element is read many times.
#include "machine.h"

typedef struct {
  double real;      // of a float,
  uint64_t integer; // or else of an integer
  bool is_poison;
} Number;

static Number to_number(const WeftType *type, Scalar scalar) {
  if (!weft_type_is_float(type)) return (Number){0, (uint64_t)scalar.bits, scalar.is_poison};
  return (Number){weft_float_to_double(type->format, scalar.bits), 0, scalar.is_poison};
}

static Scalar to_scalar(const WeftType *type, Number number) {
  if (weft_type_is_float(type))
    return (Scalar){weft_float_from_double(type->format, number.real), number.is_poison};
  return (Scalar){weft_bits_truncate(number.integer, type->width), number.is_poison};
}

// In row-major order.
static Number *unpack(Machine *m, const Array *array) {
  Number *numbers = WEFT_NEW_ARRAY(m->scratch, Number, array_count(array)), *next = numbers;
  WEFT_FOR_POSITIONS (c, array) *next++ = to_number(array->element, load_element(m, array, c.at));
  return numbers;
}

static Number add_products(Number sum, const Number *row, const Number *column, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    sum.real += row[i].real * column[i].real;
    sum.integer += row[i].integer * column[i].integer;
    sum.is_poison |= row[i].is_poison | column[i].is_poison;
  }
  return sum;
}

static Array *transposed(Machine *m, Array *matrix) {
  WeftInts dims = matrix->rank == 2 ? WEFT_INTS(1, 0) : WEFT_INTS(0, 2, 1);
  return array_permute(m, matrix, dims);
}

static Array *multiply(Machine *m, Array *lhs, Array *rhs, const Array *bias,
                       const WeftType *element) {
  size_t row_axis = lhs->rank - 2, last = lhs->rank - 1;
  int64_t height = lhs->sizes[row_axis], depth = lhs->sizes[last], width = rhs->sizes[last];
  WeftInts sizes = with_size(m, sizes_of(lhs), last, width);
  expect_sizes(m, rhs, with_size(m, sizes, row_axis, depth));
  if (bias) expect_sizes(m, bias, WEFT_INTS(width));

  Array *result = array_create(m, element, sizes, (WeftInts){0});
  const Number *rows = unpack(m, lhs), *columns = unpack(m, transposed(m, rhs));
  WEFT_FOR_POSITIONS (c, result) {
    int64_t batch = row_axis ? c.at[0] : 0;
    Number sum = bias ? to_number(bias->element, load_element(m, bias, &c.at[last])) : (Number){0};
    sum = add_products(sum, rows + (batch * height + c.at[row_axis]) * depth,
                       columns + (batch * width + c.at[last]) * depth, depth);
    store_element(m, result, c.at, to_scalar(element, sum));
  }
  return result;
}

static Array *optional_array(Machine *m, const WeftOp *op, unsigned field) {
  const WeftValue *value = weft_op_field_operand(op, field);
  return value ? value_of(m, value).array : NULL;
}

void run_matmul(Machine *m, const WeftOp *op) {
  Array *lhs = array_operand(m, op, WEFT_MATMUL_LHS), *rhs = array_operand(m, op, WEFT_MATMUL_RHS);
  Array *bias = optional_array(m, op, WEFT_MATMUL_BIAS),
        *into = optional_array(m, op, WEFT_MATMUL_INTO);
  if (!into) {
    give_array(m, op, multiply(m, lhs, rhs, bias, weft_op_result_type(op, 0)->element));
    return;
  }
  if (arrays_overlap(into, lhs) || arrays_overlap(into, rhs) ||
      (bias && arrays_overlap(into, bias)))
    machine_fail(m, "writes over one of its inputs");
  array_copy(m, into, multiply(m, lhs, rhs, bias, into->element));
}
