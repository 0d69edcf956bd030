// The passes that take a tensor program to launches of kernels.
#ifndef WEFT_CODEGEN_PIPELINE_H
#define WEFT_CODEGEN_PIPELINE_H

#include "llvm/target.h"

#include <weft/compiler.h>
#include <weft/ir.h>

// Lowers a valid module in place, from whichever stage it is at, and leaves it open. Only the entry
// function, which is returned, and what it needs remain. Returns NULL on failure.
WeftOp *run_pipeline(WeftOp *module, const Target *target, const WeftPipelineOptions *options);

#endif
