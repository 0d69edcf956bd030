// --pad-matmuls: a GPU's tensor cores run at full speed only if each matrix is a multiple of 16
// bytes long in the direction in which it is contiguous. Aligned strides are not enough.
#include <weft/dialect/arith.h>
#include <weft/dialect/func.h>
#include <weft/dialect/nd.h>
#include <weft/ir.h>
#include <weft/sizes.h>

typedef struct {
  bool always;
} Options;

enum { PADDED };

enum {
  ALIGNED_BYTES = 16,
  // The multiply-adds on which a slow kernel loses as much time as it takes to copy an element, and
  // to launch the copies.
  COPY_WORK = 256,
  LAUNCH_WORK = 1 << 29,
};

// How many zeros to add to each of the last two axes.
typedef struct {
  int64_t rows, columns;
} Margin;

typedef struct {
  Margin margin;
  WeftValue *value;
} Padded;

typedef struct {
  WeftPass *pass;
  WeftSizes *sizes;
  WeftMap padded; // the last copy of each matrix, which a gradient's two products share
} Padder;

static size_t last_axis(const WeftValue *matrix) { return weft_type_rank(matrix->type) - 1; }

static bool is_transpose(const WeftOp *op) {
  if (!weft_op_is(op, &weft_nd_permute_op)) return false;
  WeftInts dims = weft_op_ints(op, WEFT_PERMUTE_DIMS);
  return dims.count >= 2 && weft_ints_are_iota((WeftInts){dims.items, dims.count - 2}) &&
         dims.items[dims.count - 1] == (int64_t)dims.count - 2;
}

static bool lies_by_columns(const Padder *p, const WeftValue *matrix) {
  const WeftOp *op = weft_value_op(matrix);
  bool is_transposed = is_transpose(op);
  if (is_transposed) op = weft_value_op(weft_op_operand(op, 0));
  if (!weft_op_is(op, &weft_nd_read_op)) return is_transposed;
  const WeftSize *stride = weft_size_of_stride(p->sizes, weft_op_operand(op, 0), last_axis(matrix));
  return is_transposed == weft_size_is(stride, 1);
}

static bool is_wanted_by_columns(const WeftValue *result) {
  WEFT_FOR_USES (use, result)
    if (is_transpose(use->user)) return true;
  return false;
}

static int64_t missing_along(const WeftValue *matrix, size_t axis) {
  int64_t size = weft_type_size(matrix->type, axis);
  int64_t multiple = ALIGNED_BYTES / weft_type_element_bytes(matrix->type->element);
  return size == WEFT_DYNAMIC || size == 1 ? 0 : (multiple - size % multiple) % multiple;
}

static bool is_none(Margin margin) { return !margin.rows && !margin.columns; }

static const WeftType *longer_type(const Padder *p, const WeftType *type, size_t axis,
                                   int64_t count) {
  WeftInts shape = weft_type_shape(type);
  int64_t *sizes = weft_arena_copy(p->pass->scratch, shape.items, shape.count * sizeof *sizes);
  if (sizes[axis] != WEFT_DYNAMIC) sizes[axis] += count;
  return weft_type_tensor((WeftInts){sizes, shape.count}, type->element);
}

static WeftValue *extend(const Padder *p, WeftBuilder *b, WeftValue *tensor, size_t axis,
                         int64_t count) {
  if (!count) return tensor;
  WeftMixedList sizes = weft_nd_dims(p->pass->scratch, b, tensor);
  ((WeftMixed *)sizes.items)[axis] = weft_mixed_constant(count);
  WeftValue *zero = weft_arith_constant(b, weft_attr_float(tensor->type->element, 0));
  return WEFT_BUILD_VALUE(b, weft_nd_concat_op, .type = longer_type(p, tensor->type, axis, count),
                          .operands =
                              WEFT_VALUES(tensor, weft_nd_broadcast(b, zero, (WeftInts){0}, sizes)),
                          .attrs = {[WEFT_CONCAT_AXIS] = weft_attr_i64(b->ctx, axis)});
}

static WeftValue *pad_once(Padder *p, WeftBuilder *b, WeftValue *matrix, Margin margin) {
  const Padded *known = weft_map_get(&p->padded, matrix);
  if (known && known->margin.rows == margin.rows && known->margin.columns == margin.columns &&
      weft_value_block(known->value) == b->block)
    return known->value;
  WeftValue *padded = extend(p, b, matrix, last_axis(matrix) - 1, margin.rows);
  padded = extend(p, b, padded, last_axis(matrix), margin.columns);
  weft_map_put(&p->padded, matrix,
               weft_arena_copy(p->pass->scratch, &(Padded){margin, padded}, sizeof(Padded)));
  return padded;
}

static WeftValue *transpose(const Padder *p, WeftBuilder *b, WeftValue *matrix) {
  const WeftOp *op = weft_value_op(matrix);
  if (is_transpose(op)) return weft_op_operand(op, 0);
  size_t last = last_axis(matrix);
  int64_t *dims = WEFT_NEW_ARRAY(p->pass->scratch, int64_t, last + 1);
  for (size_t i = 0; i <= last; i++) dims[i] = i + 1 < last ? i : 2 * last - 1 - i;
  return weft_nd_permute(b, matrix, (WeftInts){dims, last + 1});
}

// The copy is row-major, so it is made of the matrix as that lies.
static WeftValue *pad(Padder *p, WeftBuilder *b, WeftValue *matrix, Margin margin) {
  if (is_none(margin)) return matrix;
  if (!lies_by_columns(p, matrix)) return pad_once(p, b, matrix, margin);
  Margin turned = {margin.columns, margin.rows};
  return transpose(p, b, pad_once(p, b, transpose(p, b, matrix), turned));
}

static double count_copied(const Padder *p, WeftValue *matrix, Margin margin) {
  return is_none(margin) ? 0 : (double)weft_size_typical(weft_size_of_elements(p->sizes, matrix));
}

// Of the operands and the result.
typedef struct {
  Margin lhs, rhs, result;
} Margins;

static Margins find_margins(const Padder *p, const WeftOp *op) {
  const WeftValue *lhs = weft_op_operand(op, WEFT_MATMUL_LHS);
  const WeftValue *rhs = weft_op_operand(op, WEFT_MATMUL_RHS);
  size_t last = last_axis(lhs);
  bool along_m = lies_by_columns(p, lhs) || is_wanted_by_columns(weft_op_result(op, 0));
  bool along_k = !lies_by_columns(p, lhs) || lies_by_columns(p, rhs);
  int64_t m = along_m ? missing_along(lhs, last - 1) : 0;
  int64_t k = along_k ? missing_along(lhs, last) : 0, n = missing_along(rhs, last);
  return (Margins){{m, k}, {k, n}, {m, n}};
}

static bool pays(const Padder *p, WeftOp *op, Margins margins) {
  WeftValue *lhs = weft_op_operand(op, WEFT_MATMUL_LHS), *result = weft_op_result(op, 0);
  double work = (double)weft_size_typical(weft_size_of_elements(p->sizes, result)) *
                (double)weft_size_typical(weft_size_of_dim(p->sizes, lhs, last_axis(lhs)));
  double copied = count_copied(p, lhs, margins.lhs) + count_copied(p, result, margins.result) +
                  count_copied(p, weft_op_operand(op, WEFT_MATMUL_RHS), margins.rhs);
  return work > COPY_WORK * copied + LAUNCH_WORK;
}

static WeftValue *cut(const Padder *p, WeftBuilder *b, WeftValue *padded, Margin margin) {
  if (is_none(margin)) return padded;
  WeftArena *arena = p->pass->scratch;
  WeftMixedList list = weft_nd_dims(arena, b, padded);
  WeftMixed *sizes = (WeftMixed *)list.items,
            *starts = WEFT_NEW_ARRAY(arena, WeftMixed, list.count);
  int64_t *steps = WEFT_NEW_ARRAY(arena, int64_t, list.count);
  for (size_t i = 0; i < list.count; i++) {
    int64_t added = i + 2 < list.count ? 0 : i + 2 == list.count ? margin.rows : margin.columns;
    if (added) sizes[i] = weft_mixed_constant(weft_type_size(padded->type, i) - added);
    starts[i] = weft_mixed_constant(0);
    steps[i] = 1;
  }
  return weft_nd_slice(b, padded, (WeftMixedList){starts, list.count}, list,
                       (WeftInts){steps, list.count});
}

// matmul(a, b) => slice(matmul(pad(a), pad(b)))
static void pad_matmul(Padder *p, WeftOp *op, Margins margins) {
  WeftBuilder b = weft_builder_before(op);
  WeftValue *lhs = pad(p, &b, weft_op_operand(op, WEFT_MATMUL_LHS), margins.lhs);
  WeftValue *rhs = pad(p, &b, weft_op_operand(op, WEFT_MATMUL_RHS), margins.rhs);
  WeftValue *bias = weft_op_field_operand(op, WEFT_MATMUL_BIAS);
  if (bias) bias = extend(p, &b, bias, 0, margins.result.columns);
  WeftOp *product = weft_build_clone(&b, op, NULL);
  weft_op_set_operand(product, WEFT_MATMUL_LHS, lhs);
  weft_op_set_operand(product, WEFT_MATMUL_RHS, rhs);
  if (bias) weft_op_set_operand(product, WEFT_MATMUL_BIAS, bias);
  WeftValue *result = weft_op_result(product, 0);
  const WeftType *taller = longer_type(p, result->type, last_axis(result) - 1, margins.result.rows);
  weft_value_set_type(result, longer_type(p, taller, last_axis(result), margins.result.columns));
  weft_value_replace_uses(weft_op_result(op, 0), cut(p, &b, result, margins.result));
  weft_op_share_edges(op, product);
  weft_op_drop_edges(op);
  weft_op_erase(op);
}

// Whether no size is static in one of its matrices and dynamic in another.
static bool states_sizes_alike(const WeftOp *op) {
  const WeftType *lhs = weft_op_operand_type(op, WEFT_MATMUL_LHS),
                 *out = weft_op_result_type(op, 0);
  const WeftType *rhs = weft_op_operand_type(op, WEFT_MATMUL_RHS);
  size_t last = weft_type_rank(lhs) - 1;
  return weft_type_size(lhs, last - 1) == weft_type_size(out, last - 1) &&
         weft_type_size(lhs, last) == weft_type_size(rhs, last - 1) &&
         weft_type_size(rhs, last) == weft_type_size(out, last);
}

static bool uses_tensor_cores(const WeftOp *op) {
  if (!weft_op_is(op, &weft_nd_matmul_op) || !op->num_results) return false;
  const WeftType *element = weft_op_operand_type(op, WEFT_MATMUL_LHS)->element;
  return weft_type_is_float(element) &&
         (element->width == 16 || weft_op_attr(op, WEFT_MATMUL_TF32));
}

static WeftStatus pad_matmuls(WeftPass *pass, const void *data) {
  const Options *options = data;
  WEFT_ARRAY(WeftOp *) products = {pass->scratch};
  WEFT_FOR_NESTED_OPS (op, pass->op)
    if (uses_tensor_cores(op) && states_sizes_alike(op)) WEFT_PUSH(&products, op);
  if (!products.count) return WEFT_OK;
  Padder p = {pass, weft_sizes_create(pass->scratch, pass->op), {pass->scratch}};
  WEFT_FOR_EACH (op, products) {
    Margins margins = find_margins(&p, *op);
    if (is_none(margins.lhs) && is_none(margins.rhs)) continue;
    if (!options->always && !pays(&p, *op, margins)) continue;
    pad_matmul(&p, *op, margins);
    pass->statistics[PADDED]++;
  }
  return WEFT_OK;
}

const WeftPassDef weft_pad_matmuls_pass = {
    .name = "pad-matmuls",
    .doc = "Pads large matrix products with zeros, to the sizes that a GPU's fastest kernels take.",
    .anchor = &weft_func_func_op,
    .options = {{"always", WEFT_BOOL, offsetof(Options, always),
                 "also where the copies do not pay"}},
    .options_size = sizeof(Options),
    .defaults = &(const Options){0},
    .statistics = {[PADDED] = {"padded", "products that were padded"}},
    .run = pad_matmuls,
};
