// The reference interpreter: the oracle for tests, and no back end. It runs func, arith, math, scf,
// cf, nd, hop, coll and kernel.fused, on tensors and memrefs, at any stage before lower-kernels.
//
// It is strict, so that a wrong transformation fails rather than happen to work. Memory that was
// never written holds poison, as does the result of undefined arithmetic. Poison spreads through
// arithmetic, and branching or indexing on it is an error. So is touching memory that was released,
// or that a collective in flight is using.
#ifndef WEFT_INTERPRETER_H
#define WEFT_INTERPRETER_H

#include <weft/op.h>

WEFT_BEGIN_DECLS

// A tensor, a memref or (with rank 0) a scalar, in host memory; or the value of a future.
typedef struct WeftHostArray {
  const WeftType *element; // each takes weft_type_element_bytes
  void *data;              // the first element
  WeftInts sizes;
  WeftInts strides; // in elements; in what the caller gives, none means row-major
  // Set by the interpreter, and laid out as `data` is: non-zero for each byte that holds poison.
  // Such bytes are 0xFF, so that a float is NaN.
  const uint8_t *poison;
} WeftHostArray;

typedef struct WeftHostArrays {
  WeftHostArray *items;
  size_t count;
} WeftHostArrays;

// One side of a message between two ranks. Messages with the same ends and tag arrive in order.
typedef struct WeftHostMessage {
  bool is_receive;
  int peer; // a rank of the world, never this one
  int tag;
  void *data;
  size_t size; // in bytes, and not 0
} WeftHostMessage;

// All zero serves one rank without external ops, in program order. A callback that fails reports
// why, or leaves the interpreter to say that it did.
typedef struct WeftInterpreterOptions {
  // If not 0, each block runs in a random order among those that data, effects and edges allow.
  uint64_t seed;

  int rank, world_size; // a size of 0 means 1
  // Starts all the messages, and returns when all are done. Every collective is built from this.
  WeftStatus (*exchange)(void *user, const WeftHostMessage *messages, size_t count);

  // Runs the hop.custom_op `declaration`, which has no body, on the operands of a call. It fills in
  // `results`, whose memory may come from `scratch`.
  WeftStatus (*custom_op)(void *user, const WeftOp *declaration, WeftHostArrays arguments,
                          WeftHostArrays results, WeftArena *scratch);
  void *user;
} WeftInterpreterOptions;

// Runs a func.func of verified IR, open or closed. Memref arguments are updated in place, and
// `poison` is set in each argument. A result is a view of an argument, or else lives in `arena`.
// `options` may be NULL. Failure is an error located at the op.
WeftStatus weft_interpret(const WeftOp *func, WeftHostArrays arguments,
                          const WeftInterpreterOptions *options, WeftArena *arena,
                          WeftHostArrays *results);

WEFT_END_DECLS

#endif
