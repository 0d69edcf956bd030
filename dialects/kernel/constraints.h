// The demands that the kernel dialect's tables share.
#ifndef WEFT_KERNEL_CONSTRAINTS_H
#define WEFT_KERNEL_CONSTRAINTS_H

#include <weft/dialect/kernel.h>

extern const WeftTypeConstraint kernel_global_ptr, kernel_shared_ptr, kernel_any_ptr;
extern const WeftTypeConstraint kernel_number; // an integer or a float, never an index
extern const WeftTypeConstraint kernel_vector; // of numbers, with one axis
extern const WeftTypeConstraint kernel_data;   // either of those
extern const WeftTypeConstraint kernel_offset; // i32 or i64

// Checks that the op stands in a kernel.func, at any depth.
WeftStatus verify_in_kernel(WeftOp *op);

#endif
