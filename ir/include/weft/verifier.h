// Checking IR.
#ifndef WEFT_VERIFIER_H
#define WEFT_VERIFIER_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

// Checks `root` and all inside it: tables, hooks, dominance, isolation, symbols and order edges.
// Reports the first fault in each isolated op, such as a function.
WeftStatus weft_verify(WeftOp *root);

// For hooks: checks the type of the first result.
WeftStatus weft_op_expect_result_type(const WeftOp *op, const WeftType *expected);

WEFT_END_DECLS

#endif
