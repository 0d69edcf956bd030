// Runs LLVM: from kernel.func ops to code. Any number of threads may do so at once.
#ifndef WEFT_CODEGEN_BACKEND_H
#define WEFT_CODEGEN_BACKEND_H

#include "llvm/target.h"

#include <weft/ir.h>

typedef enum {
  CODE_LLVM_IR,  // as lowered, before any pass of LLVM's
  CODE_ASSEMBLY, // PTX, on a GPU
  CODE_LOADABLE, // an object file on the host; PTX on a GPU
} CodeForm;

typedef struct {
  const WeftOp *func;
  const char *entry; // an identifier of C that starts with "weft_"
} EntryPoint;

typedef struct {
  const EntryPoint *items;
  size_t count;
} EntryPoints;

// Compiles the kernels into one unit of code, which lives in `arena` and is followed by a NUL.
// Errors that belong to no op of theirs are reported at `owner`.
WeftStatus generate_code(const Target *target, const WeftOp *owner, EntryPoints kernels,
                         CodeForm form, WeftArena *arena, WeftString *code);

// Registers LLVM's targets, once for the process.
void initialize_llvm(void);

#endif
