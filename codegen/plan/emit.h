// Turns a fully lowered function into the runtime's plan.
#ifndef WEFT_CODEGEN_EMIT_H
#define WEFT_CODEGEN_EMIT_H

#include "llvm/target.h"

#include <weft/compiler.h>
#include <weft/ir.h>

// A kernel that the plan launches, and whose code is yet to be set.
typedef struct {
  const WeftOp *func;
  WeftPlanKernel id;
} PlannedKernel;

typedef struct {
  const PlannedKernel *items;
  size_t count;
} PlannedKernels;

typedef struct {
  PlannedKernels kernels;
  WeftStepSummaries steps;
} Emitted;

// What comes out lives in `arena`, and refers to no IR but the kernels.
WeftStatus emit_plan(const WeftOp *function, const Target *target, WeftPlan *plan, WeftArena *arena,
                     Emitted *emitted);

#endif
