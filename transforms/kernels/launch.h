// Turning the bodies of kernels into kernel.func ops, each distinct one once, and launching them.
#ifndef WEFT_KERNELS_LAUNCH_H
#define WEFT_KERNELS_LAUNCH_H

#include "code.h"

// The kernels of a module.
typedef struct Library {
  WeftOp *module;
  WeftOp *user; // the op of the module that is being lowered; its kernels go before it
  WeftTable kernels;
  int64_t launches;
} Library;

typedef WEFT_ARRAY(Kernel *) Kernels;

// Launches the kernel at the host's builder. This and the others use up their kernels.
void kernel_launch(Kernel *k);
// One kernel whose blocks run those of all the kernels, which have equal threads and no shared
// memory. Those whose code is the same share it.
Kernel *kernel_batch(Kernels kernels);
void kernel_discard(Kernel *k);

#endif
