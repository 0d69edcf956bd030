// The kernel dialect has two levels. kernel.fused holds the tensor ops that run as one unit.
// kernel.func is what one thread does, in ops that are the same for a GPU and for the host.
#ifndef WEFT_DIALECT_KERNEL_H
#define WEFT_DIALECT_KERNEL_H

#include <weft/ir.h>

WEFT_BEGIN_DECLS

extern const WeftDialectDef weft_kernel_dialect;

//===--- Fused tensor ops ------------------------------------------------------------------===//

// kernel.fused has one block, with an argument for each input, that ends in kernel.yield. Either
// its inputs are tensors and scalars and it has results; or they are memrefs and scalars, and it
// stores each yielded tensor `into` a memref of any strides. Block arguments are never memrefs.
extern const WeftOpDef weft_kernel_fused_op, weft_kernel_yield_op;
enum { WEFT_FUSED_INPUTS, WEFT_FUSED_INTO };

WeftBlock *weft_kernel_body(const WeftOp *op); // also of a kernel.func

// The input that a result is made from by nd.scatter or nd.update, or -1. The kernel stores only
// the elements that change, so that output must already hold the input's value. It never reads
// the input, nor uses that position for anything else.
int weft_kernel_updated_operand(const WeftOp *fused, unsigned result);

// Whether `result` may be stored in the very memref that input `operand` is read from.
bool weft_kernel_may_overwrite(const WeftOp *fused, unsigned operand, unsigned result);

// These build the bufferized form. The first takes the body of `fused`, which is left to erase.
WeftOp *weft_kernel_fused_into(WeftBuilder *b, WeftOp *fused, WeftValues inputs, WeftValues into);
WeftOp *weft_kernel_copy(WeftBuilder *b, WeftValue *from, WeftValue *to);

// Whether each element of the op's result depends only on the operands' elements at the same
// row-major position: elementwise ops, reshapes, and views that only move axes of size 1.
bool weft_kernel_keeps_positions(const WeftOp *op);

// Whether the op is an nd.reduce that threads compute together, and not one so short that each
// reader adds it up for itself.
bool weft_kernel_is_shared_reduction(const WeftOp *op);

// Whether the op is an nd.scatter in which just one element of the source can land on any given
// position, so that the result can be computed position by position.
bool weft_kernel_is_pointwise_scatter(const WeftOp *op);

// Whether `slice` is an nd.slice with the starts and steps of the nd.update `update`.
bool weft_kernel_reads_window(const WeftOp *slice, const WeftOp *update);

//===--- Kernels and launches --------------------------------------------------------------===//

// kernel.func @name(%p: !kernel.ptr, %n: i32) attributes {max_threads = 256, lazy} { .. }
//
// Parameters are pointers, integers and floats, never `index`. The one block holds arith and math
// on scalars and vector<N x T>, scf, and the ops below. A GPU kernel has `max_threads`, and may
// have `min_blocks`, the number that a multiprocessor should hold at once. A `lazy` kernel is
// unlikely to run, so compiling it can wait for its first launch.
extern const WeftOpDef weft_kernel_func_op, weft_kernel_return_op;
enum { WEFT_KERNEL_NAME, WEFT_KERNEL_MAX_THREADS, WEFT_KERNEL_MIN_BLOCKS, WEFT_KERNEL_LAZY };

// The kernel receives a pointer to the first element of each of `reads`, then of `writes`, then
// the scalars; an `index` is truncated to its parameter's type. The five leading operands are
// indices: `work` is about how many elements all blocks touch. On the host a block is one thread.
extern const WeftOpDef weft_kernel_launch_op;
enum {
  WEFT_LAUNCH_BLOCKS,
  WEFT_LAUNCH_THREADS,
  WEFT_LAUNCH_CLUSTER,
  WEFT_LAUNCH_SHARED_BYTES,
  WEFT_LAUNCH_WORK,
  WEFT_LAUNCH_READS,
  WEFT_LAUNCH_WRITES,
  WEFT_LAUNCH_SCALARS,
};
enum { WEFT_LAUNCH_KERNEL }; // a symbol reference

// (memref) -> index: the address of the first element, for choosing a kernel by alignment.
extern const WeftOpDef weft_kernel_address_op;

// Kernels take this alignment, in bytes, for granted in what nd.alloc and nd.constant return.
enum { WEFT_KERNEL_ALIGNMENT = 16 };

//===--- Memory ----------------------------------------------------------------------------===//

// !kernel.ptr points to global memory, !kernel.shared_ptr to memory that belongs to one block.
extern const WeftTypeDef weft_kernel_ptr_def, weft_kernel_shared_ptr_def;
const WeftType *weft_kernel_ptr_type(WeftContext *ctx);
const WeftType *weft_kernel_shared_ptr_type(WeftContext *ctx);

// () -> !kernel.shared_ptr, aligned to 64 bytes. With `bytes`, a new array of that size (scratch
// memory, on the host); without, the launch's `shared_bytes`.
extern const WeftOpDef weft_kernel_shared_op;
enum { WEFT_SHARED_BYTES };

// An access moves a scalar or a vector at `pointer[offset]`. The offset is a signed i32 or i64 and
// counts elements; an i1 element is a byte. A vector of offsets gathers or scatters. The optional
// mask is an i1, or has an i1 for each lane: what it turns off touches no memory and loads as
// zero. `alignment` is in bytes. `streaming` hints that the data is not needed again soon.
//
// kernel.load (pointer, offset, mask?) -> value
// kernel.store (pointer, offset, mask?, value)
extern const WeftOpDef weft_kernel_load_op, weft_kernel_store_op;
enum { WEFT_ACCESS_POINTER, WEFT_ACCESS_OFFSET, WEFT_ACCESS_MASK, WEFT_ACCESS_VALUE };
enum { WEFT_ACCESS_ALIGNMENT, WEFT_ACCESS_STREAMING };

// (pointer, bytes: i32 or i64) -> pointer
extern const WeftOpDef weft_kernel_advance_op;

//===--- Vectors ---------------------------------------------------------------------------===//

extern const WeftOpDef weft_kernel_splat_op; // (scalar) -> vector
// (vector) {lane} -> a scalar, or a shorter vector of the lanes from `lane` on
extern const WeftOpDef weft_kernel_extract_op;
enum { WEFT_EXTRACT_LANE };
// (a, b) -> the low and the high half of a0, b0, a1, b1, ...
extern const WeftOpDef weft_kernel_interleave_op;

//===--- Threads ---------------------------------------------------------------------------===//

extern const WeftOpDef weft_kernel_block_id_op; // () -> i32

// (failed: i1) {message}: if true, the run fails with the message. The thread goes on.
extern const WeftOpDef weft_kernel_report_op;
enum { WEFT_REPORT_MESSAGE };

// The rest is for GPUs only.
extern const WeftOpDef weft_kernel_thread_id_op; // () -> i32
extern const WeftOpDef weft_kernel_barrier_op;   // all threads of the block

// (value, lane: i32) -> the value in that lane of the warp, all 32 threads of which take part.
// The value is a scalar or a vector of any element type. With `butterfly`, the lane is this
// thread's own xor `lane`.
extern const WeftOpDef weft_kernel_shuffle_op;
enum { WEFT_SHUFFLE_BUTTERFLY };

// Both are relaxed, at the scope of the device, on scalars.
extern const WeftOpDef weft_kernel_atomic_add_op;   // (pointer, value: a float, i32 or i64)
extern const WeftOpDef weft_kernel_compare_swap_op; // (pointer, expected, value: i8 to i64) -> old

extern const WeftOpDef weft_kernel_prefetch_op; // (pointer): brings its bytes to the cache
// (to: shared_ptr, from: ptr) {bytes = 4, 8 or 16}: starts a copy between aligned addresses.
extern const WeftOpDef weft_kernel_copy_async_op;
enum { WEFT_COPY_BYTES };
extern const WeftOpDef weft_kernel_copy_wait_op; // waits for this thread's copies

// The two halves of a barrier among all threads of a cluster. It makes the mailboxes that were
// opened before it ready for use, and orders no other memory.
extern const WeftOpDef weft_kernel_cluster_arrive_op, weft_kernel_cluster_wait_op;

// A mailbox is 8 aligned bytes of a block's memory that count what the cluster sends to it. A round
// of it ends when one thread has said how many bytes to expect, and they have all arrived.
extern const WeftOpDef weft_kernel_mailbox_open_op;   // (mailbox: shared_ptr)
extern const WeftOpDef weft_kernel_mailbox_expect_op; // (mailbox, bytes: i32)
// (mailbox, parity: i32): waits for the end of a round, counted from 0, that has this parity.
extern const WeftOpDef weft_kernel_mailbox_wait_op;
// (pointer: shared_ptr, mailbox, block: i32, value of 32 or 64 bits): both places are in that block
// of the cluster. A block's number there is its block_id modulo the cluster's size.
extern const WeftOpDef weft_kernel_send_op;

WEFT_END_DECLS

#endif
