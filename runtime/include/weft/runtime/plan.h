// Builds a plan: a small register program that launches kernels, calls libraries and communicates.
//
// A *register* holds 64 bits: an integer, or a float's bits. A *slot* holds a counted reference to
// a storage or to a future, or nothing. Writing a slot releases what it held and the end of a run
// releases all, so branches and loops need no ownership analysis: an early release only saves
// memory.
//
// Each call appends to the plan and copies what it is given. The plan grows in an arena, so build
// it inside a weft_guard.
#ifndef WEFT_RUNTIME_PLAN_H
#define WEFT_RUNTIME_PLAN_H

#include <weft/runtime/communicator.h>
#include <weft/support/buffer.h>

WEFT_BEGIN_DECLS

typedef struct WeftPlan WeftPlan;

// Zero-initialized, a register is the constant 0 and a slot is absent.
// clang-format off
typedef struct { uint32_t id; } WeftReg;
typedef struct { uint32_t id; } WeftSlot;
typedef struct { uint32_t id; } WeftLabel;
typedef struct { uint32_t id; } WeftPlanKernel;
typedef struct { uint32_t id; } WeftPlanGroup;
// clang-format on

// An address: `offset` bytes into a storage. Without a slot it is just the register's value.
typedef struct {
  WeftSlot slot;
  WeftReg offset;
} WeftPlace;

typedef struct {
  WeftPlace place;
  DLDataType dtype;
  int rank;
  const WeftReg *sizes, *strides; // In elements.
} WeftPlanTensor;

// Returns NULL if memory runs out.
WeftPlan *weft_plan_create(void);
void weft_plan_destroy(WeftPlan *plan);
// Lists the steps, for people to read. Kernels need no code for this.
void weft_plan_print(const WeftPlan *plan, WeftBuffer *out);

// Sets the text, such as "model.py:12:3", that precedes errors of the steps appended from now on.
void weft_plan_set_location(WeftPlan *plan, const char *location);

//===--- Scalars ---------------------------------------------------------------------------===//

typedef enum {
  WEFT_REG_ADD, // These three wrap.
  WEFT_REG_SUB,
  WEFT_REG_MUL,
  WEFT_REG_CHECKED_ADD, // For sizes: overflow fails the run.
  WEFT_REG_CHECKED_MUL,
  WEFT_REG_DIV, // Truncates. Any division by zero fails the run.
  WEFT_REG_REM,
  WEFT_REG_FLOOR_DIV,
  WEFT_REG_CEIL_DIV,
  WEFT_REG_UDIV,
  WEFT_REG_UREM,
  WEFT_REG_MIN,
  WEFT_REG_MAX,
  WEFT_REG_AND,
  WEFT_REG_OR,
  WEFT_REG_XOR,
  WEFT_REG_SHL, // Shifts take their count modulo 64.
  WEFT_REG_SHR,
  WEFT_REG_USHR,
  WEFT_REG_EQ, // Comparisons give 0 or 1.
  WEFT_REG_NE,
  WEFT_REG_LT,
  WEFT_REG_LE,
  WEFT_REG_ULT,
  WEFT_REG_ULE,
} WeftRegOp;

// Costs nothing at run time. Equal values share a register.
WeftReg weft_plan_constant(WeftPlan *plan, int64_t value);
bool weft_plan_is_constant(const WeftPlan *plan, WeftReg reg, int64_t *value);

// These return a fresh register, or a constant if their operands are constants.
WeftReg weft_plan_compute(WeftPlan *plan, WeftRegOp op, WeftReg left, WeftReg right);
WeftReg weft_plan_select(WeftPlan *plan, WeftReg condition, WeftReg if_true, WeftReg if_false);

// Any other scalar operation, such as float arithmetic. `state` is copied.
typedef WeftStatus WeftScalarFunction(const void *state, const int64_t *operands, int64_t *result,
                                      WeftRunError *error);
WeftReg weft_plan_evaluate(WeftPlan *plan, WeftScalarFunction *function, const void *state,
                           size_t state_size, const WeftReg *operands, size_t count);

// A register that weft_plan_move may write, for values that branches and loops merge.
WeftReg weft_plan_variable(WeftPlan *plan);
void weft_plan_move(WeftPlan *plan, WeftReg variable, WeftReg value);

// Fails the run if `condition` is 0. Each "{}" in the message stands for the next of `values`.
void weft_plan_check(WeftPlan *plan, WeftReg condition, const char *message, const WeftReg *values,
                     size_t count);

//===--- Control flow ----------------------------------------------------------------------===//

WeftLabel weft_plan_label(WeftPlan *plan);
// Makes `label` stand for the next step. Each label is placed once.
void weft_plan_place_label(WeftPlan *plan, WeftLabel label);
void weft_plan_jump(WeftPlan *plan, WeftLabel label);
void weft_plan_jump_if(WeftPlan *plan, WeftReg condition, WeftLabel label);
void weft_plan_jump_unless(WeftPlan *plan, WeftReg condition, WeftLabel label);

//===--- Memory ----------------------------------------------------------------------------===//

// An empty slot.
WeftSlot weft_plan_slot(WeftPlan *plan);
// Makes `to` refer to what `from` does.
void weft_plan_share(WeftPlan *plan, WeftSlot to, WeftSlot from);
void weft_plan_release(WeftPlan *plan, WeftSlot slot);

// Return a new slot with uninitialized memory, and ignore `layout->place`. A small temporary is
// kept for the next run. Use the last for what the embedder gets to see, which then needs to make
// no view.
WeftSlot weft_plan_allocate(WeftPlan *plan, WeftReg bytes);
WeftSlot weft_plan_allocate_temporary(WeftPlan *plan, const WeftPlanTensor *layout);
WeftSlot weft_plan_allocate_tensor(WeftPlan *plan, const WeftPlanTensor *layout);

// A slot with read-only data that is uploaded once, at load. Releasing it does nothing. Copy the
// data to return it.
WeftSlot weft_plan_data(WeftPlan *plan, const void *data, int64_t bytes);

// The address as a number, to choose a kernel by alignment.
WeftReg weft_plan_address(WeftPlan *plan, WeftPlace place);
void weft_plan_copy(WeftPlan *plan, WeftPlace to, WeftPlace from, WeftReg bytes);
// Waits for the stream and reads 1, 2, 4 or 8 bytes, extended with zeros.
WeftReg weft_plan_read(WeftPlan *plan, WeftPlace from, int bytes);

//===--- Kernels ---------------------------------------------------------------------------===//

// Runs blocks [begin, end). Several threads may run disjoint ranges at once.
typedef void WeftHostKernel(const int64_t *args, int64_t begin, int64_t end);

// Declares a kernel, whose code must be set before the plan is loaded. Traces show `name`.
WeftPlanKernel weft_plan_kernel(WeftPlan *plan, const char *name);
// The code must outlive the program.
void weft_plan_set_host_code(WeftPlan *plan, WeftPlanKernel kernel, WeftHostKernel *code);
// `image` is a cubin, or PTX with or without its NUL. Every parameter of `entry` has 64 bits.
void weft_plan_set_device_code(WeftPlan *plan, WeftPlanKernel kernel, const void *image,
                               size_t size, const char *entry);

typedef struct {
  WeftHostKernel *host;
  const void *image; // A cubin, or PTX with its NUL.
  size_t size;
  const char *entry;
} WeftKernelCode;

// Supplies a kernel's code at its first launch, and again if that failed. A program makes one such
// call at a time.
typedef WeftStatus WeftKernelProvider(void *state, WeftKernelCode *code, WeftRunError *error);
void weft_plan_set_lazy_code(WeftPlan *plan, WeftPlanKernel kernel, WeftKernelProvider *provider,
                             void *state);

// A register with the address of a 32-bit word, to be passed to a launch as it is. A kernel that
// stores i + 1 there fails the run with messages[i]: at once on the CPU; on a GPU at the next host
// read or weft_program_synchronize, or else in the next run on that stream.
WeftReg weft_plan_error_word(WeftPlan *plan, const char *const *messages, size_t count);

typedef struct {
  WeftPlanKernel kernel;
  const WeftPlace *args; // A scalar is `{.offset = reg}`.
  size_t arg_count;
  WeftReg blocks; // The grid's x. With none, nothing is launched.
  // CPU: about how many elements all blocks touch, from which the number of threads follows.
  WeftReg work;
  // The rest is for GPUs. A dimension that is left zero-initialized counts as 1.
  WeftReg blocks_y, blocks_z;
  WeftReg threads[3];
  WeftReg cluster; // Blocks in a cluster, along x.
  WeftReg shared_bytes;
  // The kernel runs griddepcontrol.wait before it touches memory, so it may be launched while the
  // kernel before it still runs (sm_90 and later).
  bool dependent;
} WeftPlanLaunch;

void weft_plan_launch(WeftPlan *plan, const WeftPlanLaunch *launch);

//===--- Matrix products -------------------------------------------------------------------===//

// Strides are in elements; that of the batch may be 0. The CPU takes any. A GPU needs either the
// row or the column stride to be 1 and the other to be at least the extent that it steps over.
typedef struct {
  WeftPlace place;
  WeftReg batch_stride, row_stride, column_stride;
} WeftPlanMatrix;

// out[b] = lhs[b] (m by k) * rhs[b] (k by n) + bias. Floats accumulate in at least f32 and round
// once. Integers wrap and bools saturate, on the CPU only. Any size may be 0.
typedef struct {
  DLDataType dtype;
  DLDataType out_dtype; // `dtype`, or f32 for 16-bit floats. Zero-initialized, it is `dtype`.
  WeftReg batch, m, n, k;
  WeftPlanMatrix lhs, rhs, out;
  WeftPlace bias; // If it has a slot: n contiguous elements of `out_dtype`, added to each row.
  bool allow_tf32;
} WeftPlanMatmul;

void weft_plan_matmul(WeftPlan *plan, const WeftPlanMatmul *matmul);

//===--- Collectives -----------------------------------------------------------------------===//

// Declares a process group, once for each name. Loading checks its size.
WeftPlanGroup weft_plan_group(WeftPlan *plan, const char *name, int size);
// This process's rank in the group.
WeftReg weft_plan_group_rank(WeftPlan *plan, WeftPlanGroup group);

// See WeftTransfer. Counts are in elements; the run checks that they fit each other.
typedef struct {
  WeftTransferKind kind;
  WeftCombiner combiner;
  DLDataType dtype;
  WeftPlace input, output;
  WeftReg input_count, output_count;
  WeftReg peer, tag;
  const WeftReg *send_counts, *recv_counts; // all_to_all: one a rank, or NULL for equal parts.
} WeftPlanTransfer;

// Starts the transfers as one group. Returns a new slot with a future, which keeps their storages
// alive until it is waited for. Dropping the last reference to a future waits for it.
WeftSlot weft_plan_start(WeftPlan *plan, WeftPlanGroup group, const WeftPlanTransfer *transfers,
                         size_t count);
// Waiting again does nothing.
void weft_plan_wait(WeftPlan *plan, WeftSlot future);

//===--- Arguments, results and custom ops -------------------------------------------------===//

// As an expected size or stride: any value will do.
#define WEFT_ANY_REG ((WeftReg){UINT32_MAX})

// A value that leaves the plan, or one that has entered it.
typedef struct WeftPlanValue {
  WeftRunKind kind;
  WeftPlanTensor tensor;
  WeftSlot future;
  WeftReg scalar; // A float is the bits of a double.
  const struct WeftPlanValue *items;
  size_t item_count;
} WeftPlanValue;

// What a value that enters the plan must be like. Signed and unsigned integers pass for each
// other. Strides that address nothing (of a size 1, or of an empty tensor) are not checked.
typedef struct {
  WeftRunKind kind; // Not a list. A plain tensor passes for a future.
  DLDataType dtype;
  int rank;
  const WeftReg *sizes;   // Each is the value to equal, or WEFT_ANY_REG.
  const WeftReg *strides; // Likewise, or NULL for row-major.
  bool any_device;        // The plan only passes it on, so it may live on another device.
  bool written;           // For arguments: it must share no byte with another, or with itself.
} WeftPlanPattern;

// Declares the next argument. Arguments are bound before any step runs, so a pattern may expect
// only constants and what earlier arguments bound to WEFT_ANY_REG. The value has a register for
// every size and stride, and a place that is offset 0 of a new slot. Its arrays live as long as the
// plan.
WeftPlanValue weft_plan_argument(WeftPlan *plan, const WeftPlanPattern *pattern);

// Calls the custom op that `name` resolves to at load. `results` are set as for arguments.
void weft_plan_call(WeftPlan *plan, const char *name, const WeftPlanValue *operands,
                    size_t operand_count, const WeftPlanPattern *patterns, WeftPlanValue *results,
                    size_t result_count);

// Ends the run; every path must. Results are not lists, and may view any storage, shared or not.
void weft_plan_return(WeftPlan *plan, const WeftPlanValue *results, size_t count);

WEFT_END_DECLS

#endif
