// The interpreter's state, and what the code for each dialect is written in.
//
// An error is reported at the current op and unwinds to weft_interpret, so nothing returns a
// status. An array lives as long as a value is bound to it, or the step that made it lasts.
#ifndef WEFT_INTERPRETER_MACHINE_H
#define WEFT_INTERPRETER_MACHINE_H

#include <setjmp.h>
#include <weft/dialect/nd.h>
#include <weft/interpreter.h>
#include <weft/scalar.h>

typedef struct {
  WeftBits bits;
  bool is_poison;
} Scalar;

// What is known of one byte of memory.
typedef uint16_t Shadow;
enum {
  POISON = 1,
  MARKED = 2,    // while looking for an overlap
  RECEIVING = 4, // a collective in flight writes it
  SENDING = 8,   // the bits from this one up count those that read it
};

// A vector, a tensor or a memref: a strided view of the memory of its `owner`.
typedef struct Array {
  const WeftType *element;
  size_t rank;
  int64_t *sizes, *strides;
  int64_t offset;      // in bytes
  struct Array *owner; // perhaps itself
  size_t references;
  struct Array *next, **link; // among all arrays

  // Of an owner.
  char *data;
  Shadow *shadow;
  size_t bytes;
  bool is_borrowed, is_read_only;
  WeftHostArray exported;
} Array;

// What an SSA value holds: a scalar, an array, a function or, for a token, nothing.
typedef struct {
  Scalar scalar;
  Array *array; // of a future too
  const WeftOp *function;
  Array *sent;    // what the collective behind a future is reading, or NULL
  bool is_filled; // whether it is writing `array`
  bool is_released;
} Value;

typedef struct {
  Value *items;
  size_t count;
} Values;

typedef struct {
  WeftContext *ctx;
  WeftInterpreterOptions options;
  uint64_t random;
  WeftMap handlers, graphs;
  WeftMap *frame;     // the current function's values
  const WeftOp *op;   // that is running,
  WeftArena *scratch; // and the memory of the current step
  WEFT_ARRAY(Array *) temporaries;
  Array *arrays;
  unsigned depth;
  jmp_buf failure;
} Machine;

typedef struct {
  const WeftOpDef *def;
  void (*run)(Machine *m, const WeftOp *op);
} Handler;

// Each ends with {0}.
extern const Handler constant_handlers[], control_handlers[], tensor_handlers[], compute_handlers[],
    memory_handlers[], call_handlers[], collective_handlers[], fused_handlers[];

// machine.c

__attribute__((noreturn)) void machine_fail(Machine *m, const char *format, ...) WEFT_PRINTF(2, 3);

// A step, such as an op or one trip of a loop, has scratch memory and temporary arrays of its own.
typedef struct {
  const WeftOp *op;
  WeftArena *scratch;
  size_t num_temporaries;
} Step;

Step step_begin(Machine *m, const WeftOp *op);
void step_end(Machine *m, Step step);

Value value_of(Machine *m, const WeftValue *value);
Values values_of(Machine *m, WeftUses uses);
// Fails on poison.
WeftBits defined_bits(Machine *m, Scalar scalar);
int64_t index_of(Machine *m, const WeftValue *value);
int64_t mixed_index(Machine *m, WeftMixed entry);
WeftInts mixed_indices(Machine *m, WeftMixedList list);
WeftInts list_indices(Machine *m, const WeftOp *op, unsigned field);

// Fails if an array does not have the sizes and strides that the type states.
void expect_type(Machine *m, const Array *array, const WeftType *type);
void bind_value(Machine *m, const WeftValue *value, Value held);
void bind_results(Machine *m, const WeftOp *op, Values held);

// Runs from the entry block to a terminator without successors, and returns that.
const WeftOp *run_region(Machine *m, const WeftRegion *region, Values arguments);
// The same, but returns the terminator's operands.
Values run_for_values(Machine *m, const WeftRegion *region, Values arguments);
// Between these, values are bound apart from those outside. The first returns what the second
// takes.
WeftMap *frame_enter(Machine *m);
void frame_leave(Machine *m, WeftMap *outer);
// Runs the body of a function, a custom op or a kernel, with values of its own.
Values run_callee(Machine *m, const WeftOp *callee, Values arguments);

static inline Array *array_operand(Machine *m, const WeftOp *op, size_t index) {
  return value_of(m, weft_op_operand(op, index)).array;
}

static inline void give_array(Machine *m, const WeftOp *op, Array *array) {
  bind_value(m, weft_op_result(op, 0), (Value){.array = array});
}

static inline void give_scalar(Machine *m, const WeftOp *op, Scalar scalar) {
  bind_value(m, weft_op_result(op, 0), (Value){.scalar = scalar});
}

// array.c

static inline WeftInts sizes_of(const Array *array) { return weft_ints(array->sizes, array->rank); }
static inline WeftInts strides_of(const Array *array) {
  return weft_ints(array->strides, array->rank);
}

// No `strides` means row-major. The first is left to be filled in, and the second holds poison.
Array *array_create(Machine *m, const WeftType *element, WeftInts sizes, WeftInts strides);
Array *array_create_poisoned(Machine *m, const WeftType *element, WeftInts sizes, WeftInts strides);
Array *array_borrow(Machine *m, const WeftHostArray *host);
// A new view from the same first element, for the caller to adjust. It checks no bounds.
Array *array_view(Machine *m, Array *array, WeftInts sizes, WeftInts strides);
Array *array_permute(Machine *m, Array *array, WeftInts dims);
// These check that they stay within `array`. No `steps` means ones.
Array *array_slice(Machine *m, Array *array, WeftInts starts, WeftInts sizes, WeftInts steps);
Array *array_slice_axis(Machine *m, Array *array, size_t axis, int64_t start, int64_t size);
Array *array_restride(Machine *m, Array *array, const WeftType *element, int64_t offset,
                      WeftInts sizes, WeftInts strides);
int64_t array_count(const Array *array);
// `sizes`, but for that of one axis.
WeftInts with_size(Machine *m, WeftInts sizes, size_t axis, int64_t size);

void array_retain(Array *array);  // may be NULL
void array_release(Array *array); // may be NULL
// Keeps it until the current step ends.
void array_hold(Machine *m, Array *array);
void array_destroy(Array *array);

// elements.c

// Visits each position of a shape, in row-major order.
typedef struct {
  WeftInts sizes;
  bool is_done;
  int64_t at[WEFT_MAX_RANK];
} Cursor;

Cursor cursor_start(WeftInts sizes);
void cursor_advance(Cursor *cursor);
#define WEFT_FOR_POSITIONS(c, array)                                                               \
  for (Cursor c = cursor_start(sizes_of(array)); !c.is_done; cursor_advance(&c))

Scalar load_element(Machine *m, const Array *array, const int64_t *at);
void store_element(Machine *m, Array *array, const int64_t *at, Scalar scalar);

// Between a scalar and an array of one element.
Array *scalar_array(Machine *m, const WeftType *type, Scalar scalar);
Scalar array_item(Machine *m, const Array *array);

void expect_sizes(Machine *m, const Array *array, WeftInts sizes);
void array_fill(Machine *m, Array *array, Scalar scalar);
void array_copy(Machine *m, Array *to, const Array *from);
Array *array_clone(Machine *m, const Array *array, WeftInts strides);
// Adds `amount` to the shadow of each byte of each element.
void array_add_shadow(Array *array, int amount);
bool arrays_identical(const Array *a, const Array *b);
bool arrays_overlap(Array *a, const Array *b);

// elementwise.c

// Poison in gives poison out.
Scalar apply_scalar(WeftScalarOp op, Scalar a, Scalar b);
// A cast between floats; for any other type, `from` and `to` are the same.
Scalar convert_scalar(const WeftType *to, const WeftType *from, Scalar scalar);
void run_elementwise(Machine *m, const WeftOp *op);
Array *constant_array(Machine *m, const WeftAttr *elements);

// tensors.c

// The part of `base` that an nd.update replaces.
Array *update_window(Machine *m, const WeftOp *update, Array *base);

// compute.c

// The op that combines two values of a reduction.
WeftScalarOp reduction_op(WeftReduction kind, const WeftType *type);
// The type that one accumulates in: f64 for floats.
const WeftType *accumulating_type(const WeftType *element);

// matmul.c

void run_matmul(Machine *m, const WeftOp *op);

// interpreter.c

Value import_value(Machine *m, const WeftHostArray *host, const WeftType *type);

// collectives.c

// Lets go of the buffers of a future's collective.
void complete_future(Value future);

#endif
