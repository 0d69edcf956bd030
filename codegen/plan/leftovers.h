// Explains an op that should have been lowered before its program got to a plan.
#ifndef WEFT_CODEGEN_LEFTOVERS_H
#define WEFT_CODEGEN_LEFTOVERS_H

#include <weft/op.h>

// Reports an error that names the pass that was missed, if there is one. Returns WEFT_FAILED.
WeftStatus report_leftover(const WeftOp *op);

#endif
