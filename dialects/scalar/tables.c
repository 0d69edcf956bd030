#include "scalar/tables.h"

static const WeftType *mapped_element(const WeftType *type) {
  return weft_type_is_vector(type) || weft_type_is_tensor(type) ? type->element : type;
}

static bool is_fixed_int_like(const WeftType *type) {
  return weft_type_is_signless(mapped_element(type));
}

static bool is_int_like(const WeftType *type) {
  return is_fixed_int_like(type) || weft_type_is_index(mapped_element(type));
}

static bool is_float_like(const WeftType *type) { return weft_type_is_float(mapped_element(type)); }
static bool is_bool_like(const WeftType *type) { return weft_type_is_i1(mapped_element(type)); }

#define OR_SHAPED ", or a vector or tensor of them"
const WeftTypeConstraint int_like = {"a signless integer or index" OR_SHAPED, is_int_like};
const WeftTypeConstraint fixed_int_like = {"a signless integer" OR_SHAPED, is_fixed_int_like};
const WeftTypeConstraint float_like = {"a float" OR_SHAPED, is_float_like};
const WeftTypeConstraint bool_like = {"an i1" OR_SHAPED, is_bool_like};

static const WeftType *bools_like(const WeftType *type) {
  return weft_type_with_element(type, weft_type_i1(type->context));
}

bool infer_bools(WeftInference *inference) {
  WEFT_PUSH(&inference->results, bools_like(inference->operands.items[0]->type));
  return true;
}

WeftStatus verify_bools(WeftOp *op) {
  return weft_op_expect_result_type(op, bools_like(weft_op_operand_type(op, 0)));
}

WeftValue *build_scalar_op(WeftBuilder *b, const WeftOpDef *def, WeftValues operands,
                           const WeftType *type) {
  return WEFT_BUILD_VALUE(b, *def, .operands = operands, .type = type);
}
