// Provides the code of a plan's kernels: from the cache or from LLVM, now or at the first launch.
#ifndef WEFT_CODEGEN_STORE_H
#define WEFT_CODEGEN_STORE_H

#include "kernels/cache.h"
#include "plan/emit.h"
#include "llvm/jit.h"

// Starts with the first four set. It must stay where it is, and outlive the program.
typedef struct {
  WeftArena *arena; // lives as long as the store, and is the store's alone once the program runs
  WeftDevice *device;
  const Target *target;
  Cache cache;
  Jit *jit;
} KernelStore;

// Gives each kernel its code in `plan`, and counts in `summary` where that came from.
WeftStatus store_provide(KernelStore *store, PlannedKernels kernels, WeftPlan *plan,
                         WeftSummary *summary);
void store_destroy(KernelStore *store);

#endif
