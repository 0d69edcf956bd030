// NVIDIA's math library for GPUs, which comes as LLVM bitcode.
#ifndef WEFT_CODEGEN_LIBDEVICE_H
#define WEFT_CODEGEN_LIBDEVICE_H

#include <llvm-c/Types.h>
#include <weft/support.h>

// The file $WEFT_LIBDEVICE if that is set, else the embedded copy, else a CUDA Toolkit's. Empty if
// there is none.
WeftString libdevice_find(WeftArena *arena);

// Whether the module calls functions that libdevice has yet to define.
bool libdevice_is_needed(LLVMModuleRef module);

// Defines them, as internal functions. Returns what went wrong, or NULL.
const char *libdevice_link(WeftString bitcode, LLVMModuleRef module);

#endif
