// Loads host kernels into this process.
#ifndef WEFT_CODEGEN_JIT_H
#define WEFT_CODEGEN_JIT_H

#include <weft/runtime/plan.h>
#include <weft/support.h>

typedef struct LLVMOrcOpaqueLLJIT Jit;

// These return NULL on failure.
Jit *jit_create(WeftRunError *error);
// Links an object file and returns its function `entry`, a name that is new to `jit`. Several
// threads may call this at once.
WeftHostKernel *jit_load(Jit *jit, WeftString object, const char *entry, WeftRunError *error);

// Unloads all code. Accepts NULL.
void jit_destroy(Jit *jit);

// The function of glibc or libgcc that generated code gets for `name`, or NULL.
void *jit_library_function(const char *name);

#endif
