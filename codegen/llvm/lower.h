// Lowers a kernel.func to an LLVM function, in the same way for every target.
#ifndef WEFT_CODEGEN_LOWER_H
#define WEFT_CODEGEN_LOWER_H

#include "llvm/target.h"

#include <weft/ir.h>

// Adds the function `name` to the module. If the kernel has kernel.report ops, the function takes
// one more parameter, the address of a word to which the nth of them, in text order, stores n.
WeftStatus lower_kernel(const Build *b, const WeftOp *kernel, const char *name);

// The rest is for the files that hold the rules.

typedef struct {
  const Build *b;
  Frame frame;
  WeftMap values;   // from WeftValue to LLVMValueRef
  WeftMap rules;    // from WeftOpDef to Rule
  unsigned reports; // how many kernel.report ops have been lowered
} Lowering;

typedef struct Rule Rule;

// One op that is being lowered.
typedef struct {
  Lowering *lowering;
  const Build *b;
  const Rule *rule;
  const WeftOp *op;
  Values args, results; // the rule sets `results`
} Site;

enum {
  // The rule sees f16 and bf16 operands as f32, and its float results are rounded to their types.
  RULE_WIDENS = 1 << 0,
  RULE_GPU_ONLY = 1 << 1,
};

// Most rules cannot fail and have one result, which `value` returns. The others have `lower`.
struct Rule {
  const WeftOpDef *op;
  LLVMValueRef (*value)(const Site *site);
  unsigned flags;
  int code;         // for the rule's function: an opcode or a predicate
  const char *name; // likewise: an intrinsic, a function or PTX
  WeftStatus (*lower)(const Site *site);
};

// Each list ends with a zero entry.
extern const Rule ARITH_RULES[], MATH_RULES[], SCF_RULES[], KERNEL_RULES[];

// The type that holds values of `type`, or NULL if kernels have none.
LLVMTypeRef lower_type(const Build *b, const WeftType *type);

static inline LLVMTypeRef result_type(const Site *site) {
  return lower_type(site->b, weft_op_result_type(site->op, 0));
}

// Lowers a block's ops, given its arguments, and sets `yielded` to its terminator's operands.
WeftStatus lower_block(Lowering *lowering, const WeftBlock *block, Values arguments,
                       Values *yielded);

// Rules that arith and math share.
LLVMValueRef lower_to_intrinsic(const Site *site);
LLVMValueRef lower_to_target_math(const Site *site);
// The first operand with the sign bit flipped, cleared or copied from the second.
enum { SIGN_FLIP, SIGN_CLEAR, SIGN_COPY };
LLVMValueRef lower_sign_change(const Site *site);

#endif
