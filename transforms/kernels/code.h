// Writing the body of one kernel. Integer arithmetic folds, so code that is written for any
// schedule leaves no trace of the cases that its own does not have.
#ifndef WEFT_KERNELS_CODE_H
#define WEFT_KERNELS_CODE_H

#include "host.h"

#include <weft/dialect/arith.h>

enum { WARP = 32 };

typedef WEFT_ARRAY(WeftValue *) Values;

// What the host passes: a memref, a scalar or a size.
typedef struct {
  WeftValue *value;
  const WeftSize *size;
  bool is_written;
} Parameter;

typedef struct {
  Host *host;
  WeftBlock *body; // in no region; takes the block's number, then the parameters
  WeftBuilder b;
  const WeftType *index; // i32 or i64
  WEFT_ARRAY(Parameter) parameters;
  WeftMap known; // parameters and constants
  // A memref is passed once to be read and once to be written, so that the code is the same in
  // place or not. Only a batch is too short of parameters for that.
  WeftMap written;
  bool is_batch;

  const WeftSize *blocks, *threads, *cluster, *shared_bytes, *work;
  int max_threads, min_blocks;
} Kernel;

Kernel *kernel_create(Host *host, bool is_narrow);

WeftValue *code_block_id(const Kernel *k); // i32
WeftValue *code_thread_id(Kernel *k);      // i32; 0 on the host
WeftValue *code_pointer(Kernel *k, WeftValue *memref, bool is_written);
WeftValue *code_scalar(Kernel *k, WeftValue *scalar);
// A constant if it is one.
WeftValue *code_size(Kernel *k, const WeftSize *size, const WeftType *type);
// Always a new parameter, so that the code is the same whatever the size.
WeftValue *code_opaque_size(Kernel *k, const WeftSize *size, const WeftType *type);

// Types and constants. One lane is a scalar.

int code_lanes(const WeftValue *value);
const WeftType *code_type(const WeftType *element, int lanes);
const WeftType *code_i32(const Kernel *k);
WeftValue *code_constant(Kernel *k, const WeftAttr *value);
WeftValue *code_int(Kernel *k, const WeftType *type, int64_t value);
WeftValue *code_index(Kernel *k, int64_t value);
WeftValue *code_iota(Kernel *k, int lanes); // of the index type

// Arithmetic. Where vectors meet scalars, the scalars are spread.

WeftValue *code_spread(Kernel *k, WeftValue *value, int lanes);
WeftValue *code_extract(Kernel *k, WeftValue *vector, int first, int count);
WeftValue *code_binary(Kernel *k, WeftScalarCode code, WeftValue *a, WeftValue *b);
WeftValue *code_add(Kernel *k, WeftValue *a, WeftValue *b);
WeftValue *code_sub(Kernel *k, WeftValue *a, WeftValue *b);
WeftValue *code_mul(Kernel *k, WeftValue *a, WeftValue *b);
WeftValue *code_scale(Kernel *k, WeftValue *a, int64_t factor);
WeftValue *code_div(Kernel *k, WeftValue *a, WeftValue *b); // unsigned
WeftValue *code_rem(Kernel *k, WeftValue *a, WeftValue *b); // unsigned
WeftValue *code_compare(Kernel *k, WeftCmpI predicate, WeftValue *a, WeftValue *b);
WeftValue *code_less(Kernel *k, WeftValue *a, WeftValue *b); // signed
WeftValue *code_is_zero(Kernel *k, WeftValue *a);
// A mask of the lanes below `count`, an index that is not negative.
WeftValue *code_first_lanes(Kernel *k, int lanes, WeftValue *count);
// Between two integer types, or two float types.
WeftValue *code_cast(Kernel *k, WeftValue *value, const WeftType *element, bool is_signed);
WeftValue *code_to_index(Kernel *k, WeftValue *value); // unsigned

// A NULL condition is true.
WeftValue *code_and(Kernel *k, WeftValue *a, WeftValue *b);
WeftValue *code_select(Kernel *k, WeftValue *condition, WeftValue *then, WeftValue *other);

// Memory

typedef struct {
  WeftValue *pointer, *offset, *mask;
  int alignment; // 0 means that of one element
} Address;

WeftValue *code_load(Kernel *k, Address from, const WeftType *type);
void code_store(Kernel *k, Address to, WeftValue *value);
WeftValue *code_advance(Kernel *k, WeftValue *pointer, WeftValue *count, int bytes_each);
// An array of the block; for 0 bytes, the one that the launch provides.
WeftValue *code_shared(Kernel *k, int64_t bytes);
WeftValue *code_shuffle(Kernel *k, WeftValue *value, WeftValue *lane, bool is_butterfly);
void code_do(Kernel *k, const WeftOpDef *def); // an op with no operands

// Control flow. Between the begin and the end, the builder stands in the op.

typedef struct {
  WeftOp *op;
  WeftBuilder outside;
} Scope;

// Each replaces the entries of `carried` with their values within the loop, or after it.
Scope code_loop(Kernel *k, WeftValue *from, WeftValue *to, WeftValue *step, Values *carried);
void code_end_loop(Kernel *k, Scope loop, Values *carried);
// After the end, `values` are the new ones if the condition held, and else as at the beginning.
Scope code_if(Kernel *k, WeftValue *condition, const Values *values);
void code_end_if(Kernel *k, Scope branch, Values *values);

#endif
