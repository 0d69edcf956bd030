// What the register operations compute, for the builder's folding and for the executor.
#ifndef WEFT_RUNTIME_PLAN_ARITHMETIC_H
#define WEFT_RUNTIME_PLAN_ARITHMETIC_H

#include <weft/runtime/plan.h>

static inline int64_t divide_registers(WeftRegOp op, int64_t a, int64_t b) {
  if (op == WEFT_REG_UDIV) return (uint64_t)a / (uint64_t)b;
  if (op == WEFT_REG_UREM) return (uint64_t)a % (uint64_t)b;
  // INT64_MIN / -1 wraps here, where the instruction would trap.
  int64_t quotient = b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
  int64_t remainder = b == -1 ? 0 : a % b;
  bool negative = (a < 0) != (b < 0);
  switch (op) {
  case WEFT_REG_REM: return remainder;
  case WEFT_REG_FLOOR_DIV: return quotient - (remainder && negative);
  case WEFT_REG_CEIL_DIV: return quotient + (remainder && !negative);
  default: return quotient;
  }
}

// Returns false for a division by zero, or if a checked operation overflows.
static inline bool compute_register(WeftRegOp op, int64_t a, int64_t b, int64_t *result) {
  uint64_t ua = a, ub = b;
  switch (op) {
  case WEFT_REG_ADD: *result = ua + ub; break;
  case WEFT_REG_SUB: *result = ua - ub; break;
  case WEFT_REG_MUL: *result = ua * ub; break;
  case WEFT_REG_CHECKED_ADD: return !__builtin_add_overflow(a, b, result);
  case WEFT_REG_CHECKED_MUL: return !__builtin_mul_overflow(a, b, result);
  case WEFT_REG_DIV:
  case WEFT_REG_REM:
  case WEFT_REG_FLOOR_DIV:
  case WEFT_REG_CEIL_DIV:
  case WEFT_REG_UDIV:
  case WEFT_REG_UREM:
    if (!b) return false;
    *result = divide_registers(op, a, b);
    break;
  case WEFT_REG_MIN: *result = WEFT_MIN(a, b); break;
  case WEFT_REG_MAX: *result = WEFT_MAX(a, b); break;
  case WEFT_REG_AND: *result = a & b; break;
  case WEFT_REG_OR: *result = a | b; break;
  case WEFT_REG_XOR: *result = a ^ b; break;
  case WEFT_REG_SHL: *result = ua << (b & 63); break;
  case WEFT_REG_SHR: *result = a >> (b & 63); break;
  case WEFT_REG_USHR: *result = ua >> (b & 63); break;
  case WEFT_REG_EQ: *result = a == b; break;
  case WEFT_REG_NE: *result = a != b; break;
  case WEFT_REG_LT: *result = a < b; break;
  case WEFT_REG_LE: *result = a <= b; break;
  case WEFT_REG_ULT: *result = ua < ub; break;
  case WEFT_REG_ULE: *result = ua <= ub; break;
  default: __builtin_unreachable();
  }
  return true;
}

#endif
