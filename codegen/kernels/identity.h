// What a kernel is called, and what tells its code from any other.
#ifndef WEFT_CODEGEN_IDENTITY_H
#define WEFT_CODEGEN_IDENTITY_H

#include "llvm/target.h"

#include <weft/op.h>
#include <weft/runtime/device.h>

// "weft_" and the start of `name`, with an underscore for each byte that C would not allow.
const char *entry_name(WeftArena *arena, WeftString name);

typedef struct {
  WeftString text;   // the kernel.func, which parses on its own
  const char *entry; // the same for the same key, and else different
  WeftDigest key;
} KernelIdentity;

// The key covers this build of weft and LLVM, the target, its libraries and driver, and the kernel,
// but for its locations and a number at the end of its name.
KernelIdentity identify_kernel(WeftArena *arena, const WeftOp *func, const Target *target,
                               const WeftDeviceInfo *device);

#endif
