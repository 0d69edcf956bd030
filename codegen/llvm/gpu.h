// The hooks of the GPU target that have files of their own, and what only GPUs can do.
#ifndef WEFT_CODEGEN_GPU_H
#define WEFT_CODEGEN_GPU_H

#include "llvm/target.h"

enum { GPU_GLOBAL_SPACE = 1, GPU_SHARED_SPACE = 3 };

LLVMValueRef gpu_load(const Build *b, const Access *access);
void gpu_store(const Build *b, const Access *access, LLVMValueRef value);
LLVMValueRef gpu_math(const Build *b, const char *name, Values args, bool approximate);

// Runs PTX that touches memory or other threads, and so stays where it is. In `text`, $0, $1, ...
// are the results and then the arguments. `result` is NULL, a scalar type or a struct of them.
// Unlike the names of LLVM's intrinsics, PTX is the same in every version of LLVM.
LLVMValueRef build_ptx(const Build *b, const char *text, LLVMTypeRef result, Values args);

// Reads a special register, such as "tid.x".
LLVMValueRef gpu_register(const Build *b, const char *name);

// Whether kernels wait for their predecessors themselves, and so may be launched early.
static inline bool gpu_launches_early(const Target *target) {
  return target->compute_capability >= 90;
}

#endif
