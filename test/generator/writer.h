// What the parts of the generator share.
#ifndef WEFT_TEST_WRITER_H
#define WEFT_TEST_WRITER_H

#include "generator.h"

enum { MOST_ELEMENTS = 1500, MOST_DEPTH = 3 };

typedef enum { I1, I8, I16, I32, I64, F16, BF16, F32, F64, ELEMENT_COUNT } Element;

typedef struct Size {
  int64_t value;
  const char *name; // of an `index`, if the type says `?`
} Size;

typedef struct Shape {
  size_t rank;
  Size sizes[MAX_RANK];
} Shape;

typedef struct Tensor {
  const char *name;
  Element element;
  Shape shape;
  bool is_small; // holds only small integers
} Tensor;

typedef struct Memref {
  Tensor contents; // with the memref's name
  int64_t strides[MAX_RANK];
  const char *type;
  bool is_writable, is_row_major;
} Memref;

// An op's result, as hop.control_deps must name it.
typedef struct Named {
  const char *name, *type;
} Named;

typedef struct Writer {
  WeftArena *arena;
  uint64_t random, wrap_random;
  Wrapping wrapping;
  WeftBuffer declarations, body;
  unsigned names, depth;
  int64_t key;
  bool hides_sizes;
  int budget; // of ops; regions and chains get short once it is spent

  // What is in scope.
  WEFT_ARRAY(Tensor) tensors;
  WEFT_ARRAY(Memref) memrefs;
  WEFT_ARRAY(Tensor) futures; // with the future's name
  WEFT_ARRAY(Memref) reads;   // that were read from, in any scope
  const char *iteration;      // the index of an scf.for, or NULL
  Named previous;             // the last op of this block
  WEFT_ARRAY(Tensor) stamps;
} Writer;

// writer.c

int64_t below(Writer *w, int64_t bound);
bool one_in(Writer *w, int64_t odds);
#define PICK(w, array) ((array)[below(w, WEFT_COUNT(array))])
#define TEXT(w, ...) weft_arena_printf((w)->arena, __VA_ARGS__)
// "a, b", or "b" if `list` is empty.
const char *joined(Writer *w, const char *list, const char *item);

const char *new_name(Writer *w);
void line(Writer *w, const char *format, ...) WEFT_PRINTF(2, 3);

// An op is written between these two, which may wrap it in hop.control_deps.
typedef struct Statement {
  const char *name;
  const char *const *types; // of the results
  size_t count;
  unsigned wrappers;
  const char *left_side; // what the op's own line starts with
} Statement;
Statement begin_op(Writer *w, const char *const *types, size_t count);
void end_op(Writer *w, const Statement *statement);
const char *op_result(Writer *w, const Statement *statement, size_t index);
// Writes a whole op with one result, or with none if `type` is NULL, and returns its name.
const char *op(Writer *w, const char *type, const char *format, ...) WEFT_PRINTF(3, 4);

static inline bool is_float(Element element) { return element >= F16; }
const char *element_text(Element element);
int element_bytes(Element element);

// An `index` that the compiler cannot see the value of.
const char *hidden(Writer *w, int64_t value);
// Now and then a hidden one.
Size some_size(Writer *w, int64_t value);
const char *size_text(Writer *w, Size size);
Shape random_shape(Writer *w);
int64_t element_count(Shape shape);
bool is_static(Shape shape);
// In their types, and at run time.
bool same_type(Tensor a, Tensor b);
const char *sizes_text(Writer *w, Shape shape);
const char *ints_text(Writer *w, const int64_t *ints, size_t count);
const char *tensor_type(Writer *w, Tensor tensor);
// `strides` is the text between the brackets, or NULL for no layout.
const char *memref_type(Writer *w, Tensor contents, const char *strides);
const char *unknown_strides(Writer *w, size_t rank);
void shuffle(Writer *w, int64_t *order, size_t count);

// Writes an op that gives a tensor like `like`, and brings that into scope.
Tensor define(Writer *w, Tensor like, const char *format, ...) WEFT_PRINTF(3, 4);
// Mostly a recent one.
Tensor pick_tensor(Writer *w);

// pure_ops.c

typedef struct Slice {
  Shape starts, shape;
  int64_t steps[MAX_RANK];
} Slice;

typedef enum { MAY_REVERSE = 1, MAY_MOVE = 2 } SliceFreedom;
// One that may move starts elsewhere in each iteration, so the values of its starts mean nothing.
Slice random_slice(Writer *w, Shape whole, unsigned freedom);
// Some tensor of this type.
Tensor tensor_like(Writer *w, Tensor like);
// With the same type and only small integers.
Tensor made_small(Writer *w, Tensor tensor);
// Each gives a tensor of the same type.
Tensor write_elementwise(Writer *w, Tensor tensor);
Tensor write_update(Writer *w, Tensor tensor);
Tensor write_scatter(Writer *w, Tensor tensor);
Tensor write_view_round_trip(Writer *w, Tensor tensor);
Tensor write_square_product(Writer *w, Tensor tensor);
// Gives a tensor of any type.
Tensor write_pure_op(Writer *w, Tensor tensor);

// effects.c

// Strides for a new memref; they are row-major unless the shape is static.
Memref random_layout(Writer *w, Tensor contents);
Memref pick_memref(Writer *w);
Memref write_to_memref(Writer *w, Tensor tensor);
Tensor write_read(Writer *w, Memref memref);
// Each gives a tensor of the same type.
Tensor write_auto_functionalized(Writer *w, Tensor tensor);
Tensor write_memory_round_trip(Writer *w, Tensor tensor);
Tensor write_collective(Writer *w, Tensor tensor);
void write_memory_op(Writer *w);
void write_start(Writer *w, Tensor tensor);
Tensor write_wait(Writer *w);
void write_stamp(Writer *w);

// programs.c

// Names the op's first `count` results, which are like `results`, and brings them into scope.
void adopt_results(Writer *w, const Statement *statement, Tensor *results, size_t count);
// An i1 that the compiler cannot see the value of.
const char *write_condition(Writer *w);
void write_statements(Writer *w, int64_t count);
// A tensor of the same type, made from `tensor` by a few ops of any kind.
Tensor evolve(Writer *w, Tensor tensor);

#endif
