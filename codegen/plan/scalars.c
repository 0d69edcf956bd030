// Arithmetic on the host. What sizes need is a step of the plan; all else calls the evaluator that
// folds and the interpreter use.
#include "plan/emitter.h"

#include <weft/dialect/arith.h>
#include <weft/dialect/cf.h>

static bool is_identity(const Emitter *e, WeftRegOp op, WeftReg reg) {
  int64_t value;
  if (!weft_plan_is_constant(e->plan, reg, &value)) return false;
  if (op == WEFT_REG_ADD || op == WEFT_REG_CHECKED_ADD) return value == 0;
  return (op == WEFT_REG_MUL || op == WEFT_REG_CHECKED_MUL) && value == 1;
}

WeftReg compute(Emitter *e, WeftRegOp op, WeftReg left, WeftReg right) {
  if (is_identity(e, op, right)) return left;
  return is_identity(e, op, left) ? right : weft_plan_compute(e->plan, op, left, right);
}

static int64_t register_value(const WeftType *type, WeftBits bits) {
  bool extends_sign = !weft_type_is_float(type) && type->width > 1;
  return (int64_t)(extends_sign ? (WeftBits)weft_bits_signed(bits, type->width) : bits);
}

WeftStatus emit_constant(Emitter *e, const WeftOp *op) {
  const WeftValue *result = weft_op_result(op, 0);
  if (!weft_type_is_scalar(result->type))
    return weft_op_error(op, "cannot be compiled: read-only memory is made by 'nd.constant'");
  WeftBits bits = weft_attr_bits(weft_op_attr(op, 0));
  bind_scalar(e, result, constant(e, register_value(result->type, bits)));
  return WEFT_OK;
}

WeftReg narrow_integer(Emitter *e, WeftReg bits, const WeftType *type) {
  if (type->width == 64) return bits;
  if (type->width == 1) return compute(e, WEFT_REG_AND, bits, constant(e, 1));
  WeftReg spare = constant(e, 64 - type->width);
  return compute(e, WEFT_REG_SHR, compute(e, WEFT_REG_SHL, bits, spare), spare);
}

// A plan outlives its context, so it keeps copies of the types, which for scalars is enough.
typedef struct {
  WeftScalarCode code;
  int mode;
  WeftType operands[WEFT_SCALAR_MAX_OPERANDS], first_result, wanted_result;
  size_t operand_count, wanted;
} Evaluation;

static WeftStatus evaluate(const void *state, const int64_t *registers, int64_t *result,
                           WEFT_UNUSED WeftRunError *error) {
  const Evaluation *it = state;
  WeftScalarOp op = {it->code, it->mode, &it->operands[0], &it->operands[it->operand_count - 1],
                     &it->first_result};
  WeftBits operands[WEFT_SCALAR_MAX_OPERANDS] = {0}, results[WEFT_SCALAR_MAX_RESULTS];
  for (size_t i = 0; i < it->operand_count; i++)
    operands[i] = weft_bits_truncate((uint64_t)registers[i], it->operands[i].width);
  bool defined = weft_scalar_evaluate(&op, operands, results);
  *result = defined ? register_value(&it->wanted_result, results[it->wanted]) : 0;
  return WEFT_OK;
}

static WeftType detached(const WeftType *scalar) {
  WeftType copy = *scalar;
  copy.context = NULL;
  copy.print_cache = NULL;
  return copy;
}

WeftReg convert_float(Emitter *e, WeftReg bits, const WeftType *from, const WeftType *to) {
  if (from == to) return bits;
  WeftScalarCode code = from->width < to->width ? WEFT_ARITH_EXTF : WEFT_ARITH_TRUNCF;
  Evaluation it = {code, 0, {detached(from)}, detached(to), detached(to), .operand_count = 1};
  return weft_plan_evaluate(e->plan, evaluate, &it, sizeof it, &bits, 1);
}

static WeftStatus emit_evaluation(Emitter *e, const WeftOp *op, const WeftReg *operands) {
  WeftScalarOp described = weft_scalar_describe(op);
  if (!weft_scalar_can_evaluate(&described))
    return weft_op_error(op, "cannot be computed on %s", weft_type_text(described.first));
  Evaluation it = {described.code, described.mode, .first_result = detached(described.result),
                   .operand_count = op->num_operands};
  for (size_t i = 0; i < op->num_operands; i++)
    it.operands[i] = detached(weft_op_operand_type(op, i));
  for (it.wanted = 0; it.wanted < op->num_results; it.wanted++) {
    const WeftValue *result = weft_op_result(op, it.wanted);
    it.wanted_result = detached(result->type);
    bind_scalar(e, result,
                weft_plan_evaluate(e->plan, evaluate, &it, sizeof it, operands, op->num_operands));
  }
  return WEFT_OK;
}

static WeftReg compare(Emitter *e, WeftCmpI predicate, WeftReg x, WeftReg y) {
  static const struct {
    WeftRegOp op;
    bool swaps;
  } STEPS[] = {
      [WEFT_CMPI_EQ] = {WEFT_REG_EQ},         [WEFT_CMPI_NE] = {WEFT_REG_NE},
      [WEFT_CMPI_SLT] = {WEFT_REG_LT},        [WEFT_CMPI_SLE] = {WEFT_REG_LE},
      [WEFT_CMPI_SGT] = {WEFT_REG_LT, true},  [WEFT_CMPI_SGE] = {WEFT_REG_LE, true},
      [WEFT_CMPI_ULT] = {WEFT_REG_ULT},       [WEFT_CMPI_ULE] = {WEFT_REG_ULE},
      [WEFT_CMPI_UGT] = {WEFT_REG_ULT, true}, [WEFT_CMPI_UGE] = {WEFT_REG_ULE, true},
  };
  return STEPS[predicate].swaps ? compute(e, STEPS[predicate].op, y, x)
                                : compute(e, STEPS[predicate].op, x, y);
}

typedef struct {
  WeftScalarCode code;
  WeftRegOp step;
  enum { ANY_WIDTH, FULL_WIDTH, DIVIDES } kind;
} Binary;

static const Binary BINARIES[] = {
    {WEFT_ARITH_ADDI, WEFT_REG_ADD, FULL_WIDTH},
    {WEFT_ARITH_SUBI, WEFT_REG_SUB, FULL_WIDTH},
    {WEFT_ARITH_MULI, WEFT_REG_MUL, FULL_WIDTH},
    {WEFT_ARITH_MINSI, WEFT_REG_MIN, FULL_WIDTH},
    {WEFT_ARITH_MAXSI, WEFT_REG_MAX, FULL_WIDTH},
    {WEFT_ARITH_SHLI, WEFT_REG_SHL, FULL_WIDTH},
    {WEFT_ARITH_SHRSI, WEFT_REG_SHR, FULL_WIDTH},
    {WEFT_ARITH_SHRUI, WEFT_REG_USHR, FULL_WIDTH},
    {WEFT_ARITH_ANDI, WEFT_REG_AND, ANY_WIDTH},
    {WEFT_ARITH_ORI, WEFT_REG_OR, ANY_WIDTH},
    {WEFT_ARITH_XORI, WEFT_REG_XOR, ANY_WIDTH},
    {WEFT_ARITH_DIVSI, WEFT_REG_DIV, DIVIDES},
    {WEFT_ARITH_REMSI, WEFT_REG_REM, DIVIDES},
    {WEFT_ARITH_DIVUI, WEFT_REG_UDIV, DIVIDES},
    {WEFT_ARITH_REMUI, WEFT_REG_UREM, DIVIDES},
    {WEFT_ARITH_FLOORDIVSI, WEFT_REG_FLOOR_DIV, DIVIDES},
    {WEFT_ARITH_CEILDIVSI, WEFT_REG_CEIL_DIV, DIVIDES},
};

static WeftReg compute_binary(Emitter *e, const WeftOp *op, const Binary *binary, WeftReg x,
                              WeftReg y) {
  // Dividing by zero would fail the run.
  if (binary->kind == DIVIDES) y = weft_plan_select(e->plan, y, y, constant(e, 1));
  // What must not wrap is probably a size, which had better fail the run than be too small.
  WeftRegOp step = binary->step;
  if (weft_arith_overflow(op) & WEFT_OVERFLOW_NSW) {
    if (step == WEFT_REG_ADD) step = WEFT_REG_CHECKED_ADD;
    if (step == WEFT_REG_MUL) step = WEFT_REG_CHECKED_MUL;
  }
  return compute(e, step, x, y);
}

// Returns false if the plan has no step for the op.
static bool compute_directly(Emitter *e, const WeftOp *op, const WeftReg *in, WeftReg *out) {
  WeftScalarOp it = weft_scalar_describe(op);
  bool keeps_register =
      it.first->width > 1 ? it.code == WEFT_ARITH_EXTSI : it.code == WEFT_ARITH_EXTUI;
  if (keeps_register) {
    *out = in[0];
  } else if (it.code == WEFT_ARITH_SELECT) {
    *out = weft_plan_select(e->plan, in[0], in[1], in[2]);
  } else if (it.code == WEFT_ARITH_CMPI && it.first->width > 1) {
    *out = compare(e, it.mode, in[0], in[1]);
  } else if (it.code == WEFT_ARITH_TRUNCI ||
             (it.code == WEFT_ARITH_INDEX_CAST && it.first->width > 1)) {
    *out = narrow_integer(e, in[0], it.result);
  } else {
    const Binary *binary = BINARIES, *end = BINARIES + WEFT_COUNT(BINARIES);
    while (binary != end && binary->code != it.code) binary++;
    if (binary == end || (binary->kind != ANY_WIDTH && it.first->width != 64)) return false;
    *out = compute_binary(e, op, binary, in[0], in[1]);
  }
  return true;
}

WeftStatus emit_scalar_op(Emitter *e, const WeftOp *op) {
  if (!weft_type_is_scalar(weft_op_result_type(op, 0)))
    return weft_op_error(op, "cannot be compiled for %s; choose between memrefs with 'scf.if'",
                         weft_type_text(weft_op_result_type(op, 0)));
  WeftReg operands[WEFT_SCALAR_MAX_OPERANDS] = {0}, result;
  for (size_t i = 0; i < op->num_operands; i++) operands[i] = reg_of(e, weft_op_operand(op, i));
  if (!compute_directly(e, op, operands, &result)) return emit_evaluation(e, op, operands);
  bind_scalar(e, weft_op_result(op, 0), result);
  return WEFT_OK;
}

WeftStatus emit_assert(Emitter *e, const WeftOp *op) {
  weft_plan_check(e->plan, reg_of(e, weft_op_operand(op, 0)), weft_cf_assert_message(op).data, NULL,
                  0);
  return WEFT_OK;
}
