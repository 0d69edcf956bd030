// The hooks of the host target that have a file of their own.
#ifndef WEFT_CODEGEN_HOST_H
#define WEFT_CODEGEN_HOST_H

#include "llvm/target.h"

LLVMValueRef host_math(const Build *b, const char *name, Values args, bool approximate);

#endif
