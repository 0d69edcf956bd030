// The launches that do the work of one kernel.fused.
#ifndef WEFT_KERNELS_PLAN_H
#define WEFT_KERNELS_PLAN_H

#include "host.h"

// Builds them at the host's builder. `fused` must store `into` memrefs, and is left to be erased.
WeftStatus plan_launches(Host *host, WeftOp *fused);

#endif
