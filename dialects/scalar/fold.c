// Constant folding for all ops of arith and math, on scalars and on dense data.
#include "scalar/tables.h"

typedef struct {
  WeftScalarOp scalar;
  const WeftAttr *operands[WEFT_SCALAR_MAX_OPERANDS];
  size_t num_operands;
  size_t count; // of elements to compute: 1 if every operand repeats one
} Folding;

static bool gather_constants(const WeftOp *op, Folding *folding) {
  folding->num_operands = op->num_operands;
  folding->count = 1;
  for (size_t i = 0; i < op->num_operands; i++) {
    const WeftAttr *attr = folding->operands[i] = weft_value_constant(weft_op_operand(op, i));
    if (!attr) return false;
    if (attr->kind != WEFT_ATTR_DENSE && attr->kind != WEFT_ATTR_INTEGER &&
        attr->kind != WEFT_ATTR_FLOAT)
      return false;
    if (attr->kind == WEFT_ATTR_DENSE && attr->dense.count != 1) folding->count = attr->dense.count;
  }
  folding->scalar = weft_scalar_describe(op);
  return weft_scalar_can_evaluate(&folding->scalar);
}

static bool evaluate_at(const Folding *folding, size_t index, WeftBits *results) {
  WeftBits operands[WEFT_SCALAR_MAX_OPERANDS];
  for (size_t i = 0; i < folding->num_operands; i++) {
    const WeftAttr *attr = folding->operands[i];
    operands[i] =
        attr->kind == WEFT_ATTR_DENSE ? weft_attr_element_bits(attr, index) : weft_attr_bits(attr);
  }
  return weft_scalar_evaluate(&folding->scalar, operands, results);
}

// Returns NULL if any element is undefined.
static const WeftAttr *fold_result(const Folding *folding, const WeftValue *result) {
  const WeftType *type = result->type;
  WeftBits bits[WEFT_SCALAR_MAX_RESULTS];
  if (!weft_type_is_static(type)) return NULL;
  if (folding->count == 1)
    return evaluate_at(folding, 0, bits) ? weft_attr_from_bits(type, bits[result->index]) : NULL;

  WeftArena *scratch = weft_scratch_begin(type->context);
  size_t bytes = weft_type_element_bytes(type), done = 0;
  char *data = weft_arena_alloc(scratch, folding->count * bytes);
  for (; done < folding->count && evaluate_at(folding, done, bits); done++)
    memcpy(data + done * bytes, &bits[result->index], bytes);
  const WeftAttr *attr = done == folding->count ? weft_attr_dense(type, data, done) : NULL;
  weft_scratch_end(type->context, scratch);
  return attr;
}

WeftFold fold_constants(WeftOp *op) {
  Folding folding;
  if (!gather_constants(op, &folding)) return (WeftFold){0};
  return (WeftFold){.attr = fold_result(&folding, weft_op_result(op, 0))};
}

bool fold_constant_pair(WeftRewriter *rw, WeftOp *op) {
  Folding folding;
  if (!gather_constants(op, &folding)) return false;
  const WeftAttr *first = fold_result(&folding, weft_op_result(op, 0));
  const WeftAttr *second = fold_result(&folding, weft_op_result(op, 1));
  if (!first || !second) return false;
  WeftValue *values[] = {weft_arith_constant(rw->builder, first),
                         weft_arith_constant(rw->builder, second)};
  weft_rewriter_replace_all(rw, op, (WeftValues){values, 2});
  return true;
}
