// Types. They are interned: immutable, equal only if their pointers are, and alive as long as
// their context. Constructors copy their arguments, are thread-safe and cannot fail; call
// weft_type_problem on a type that is made of untrusted parts.
#ifndef WEFT_TYPES_H
#define WEFT_TYPES_H

#include <weft/floats.h>
#include <weft/support.h>

WEFT_BEGIN_DECLS

typedef struct WeftAttr WeftAttr;
typedef struct WeftContext WeftContext;
typedef struct WeftType WeftType;
typedef struct WeftTypeDef WeftTypeDef;

typedef struct WeftTypes {
  const WeftType *const *items;
  size_t count;
} WeftTypes;

typedef struct WeftAttrs {
  const WeftAttr *const *items;
  size_t count;
} WeftAttrs;

#define WEFT_TYPES(...) WEFT_SPAN(WeftTypes, const WeftType *const, __VA_ARGS__)
#define WEFT_ATTRS(...) WEFT_SPAN(WeftAttrs, const WeftAttr *const, __VA_ARGS__)

// A size, stride or offset that is written `?`.
#define WEFT_DYNAMIC INT64_MIN

typedef enum WeftTypeKind {
  WEFT_TYPE_INTEGER,
  WEFT_TYPE_INDEX,
  WEFT_TYPE_FLOAT,
  WEFT_TYPE_NONE,
  WEFT_TYPE_COMPLEX,
  WEFT_TYPE_TUPLE,
  WEFT_TYPE_FUNCTION,
  WEFT_TYPE_VECTOR,
  WEFT_TYPE_TENSOR,
  WEFT_TYPE_MEMREF,
  WEFT_TYPE_OPAQUE, // of a dialect that is not registered
  WEFT_TYPE_CUSTOM, // defined by a WeftTypeDef
} WeftTypeKind;

// What vectors, tensors and memrefs hold besides their element type.
typedef struct WeftShaped {
  WeftInts shape;               // empty if unranked
  bool unranked;                // tensor<*xf32>
  WeftInts scalable;            // the axes of a vector that are in brackets, ascending
  const WeftAttr *encoding;     // of a tensor, or NULL
  const WeftAttr *layout;       // of a memref; NULL is the identity
  const WeftAttr *memory_space; // of a memref; NULL is the default
} WeftShaped;

struct WeftType {
  WeftContext *context;
  WeftTypeKind kind;
  uint32_t width;          // in bits, of an integer, a float or index (64); else 0
  const WeftType *element; // of a shaped or complex type; else NULL
  const void *print_cache; // the printer's, which reads and writes it atomically
  union {
    WeftSignedness signedness; // of an integer or index
    WeftFloatFormat format;    // of a float
    WeftShaped shaped;
    WeftTypes members; // of a tuple
    struct {
      WeftTypes inputs, results;
    } function;
    struct {
      WeftString dialect, body; // !dialect<body>
    } opaque;
    struct {
      const WeftTypeDef *def;
      WeftAttrs params; // in the order of the table; NULL for an optional one that is absent
    } custom;
  };
};

// Constructors

const WeftType *weft_type_int(WeftContext *ctx, uint32_t width); // signless
const WeftType *weft_type_integer(WeftContext *ctx, uint32_t width, WeftSignedness signedness);
const WeftType *weft_type_index(WeftContext *ctx);
const WeftType *weft_type_float(WeftContext *ctx, WeftFloatFormat format);
const WeftType *weft_type_none(WeftContext *ctx);
const WeftType *weft_type_complex(const WeftType *element);
const WeftType *weft_type_tuple(WeftContext *ctx, WeftTypes members);
const WeftType *weft_type_function(WeftContext *ctx, WeftTypes inputs, WeftTypes results);
const WeftType *weft_type_vector(WeftInts shape, const WeftType *element);
const WeftType *weft_type_tensor(WeftInts shape, const WeftType *element);
// Contiguous and row-major.
const WeftType *weft_type_memref(WeftInts shape, const WeftType *element);
// Always has a `strided<...>` layout, in elements.
const WeftType *weft_type_strided_memref(WeftInts shape, const WeftType *element, WeftInts strides,
                                         int64_t offset);
// Any vector, tensor or memref. An identity layout and the memory space 0 become NULL.
const WeftType *weft_type_shaped(WeftTypeKind kind, const WeftType *element, WeftShaped shaped);
const WeftType *weft_type_opaque(WeftContext *ctx, WeftString dialect, WeftString body);
const WeftType *weft_type_custom(WeftContext *ctx, const WeftTypeDef *def, WeftAttrs params);

static inline const WeftType *weft_type_i1(WeftContext *ctx) { return weft_type_int(ctx, 1); }
static inline const WeftType *weft_type_i32(WeftContext *ctx) { return weft_type_int(ctx, 32); }
static inline const WeftType *weft_type_i64(WeftContext *ctx) { return weft_type_int(ctx, 64); }
static inline const WeftType *weft_type_f32(WeftContext *ctx) {
  return weft_type_float(ctx, WEFT_FLOAT_F32);
}
static inline const WeftType *weft_type_f64(WeftContext *ctx) {
  return weft_type_float(ctx, WEFT_FLOAT_F64);
}

// Says what is wrong with a type whose parts are valid, or returns NULL if nothing is.
const char *weft_type_problem(const WeftType *type);

// Questions

static inline bool weft_type_is_integer(const WeftType *type) {
  return type->kind == WEFT_TYPE_INTEGER;
}
static inline bool weft_type_is_index(const WeftType *type) {
  return type->kind == WEFT_TYPE_INDEX;
}
static inline bool weft_type_is_float(const WeftType *type) {
  return type->kind == WEFT_TYPE_FLOAT;
}
static inline bool weft_type_is_vector(const WeftType *type) {
  return type->kind == WEFT_TYPE_VECTOR;
}
static inline bool weft_type_is_tensor(const WeftType *type) {
  return type->kind == WEFT_TYPE_TENSOR;
}
static inline bool weft_type_is_memref(const WeftType *type) {
  return type->kind == WEFT_TYPE_MEMREF;
}

// An integer, index or float.
static inline bool weft_type_is_scalar(const WeftType *type) {
  return type->kind <= WEFT_TYPE_FLOAT;
}

static inline bool weft_type_is_int_or_index(const WeftType *type) {
  return type->kind <= WEFT_TYPE_INDEX;
}

static inline bool weft_type_is_signless(const WeftType *type) {
  return weft_type_is_integer(type) && type->signedness == WEFT_SIGNLESS;
}

static inline bool weft_type_is_i1(const WeftType *type) {
  return weft_type_is_signless(type) && type->width == 1;
}

static inline bool weft_type_is_shaped(const WeftType *type) {
  return type->kind >= WEFT_TYPE_VECTOR && type->kind <= WEFT_TYPE_MEMREF;
}

static inline bool weft_type_is_ranked(const WeftType *type) {
  return weft_type_is_shaped(type) && !type->shaped.unranked;
}

static inline bool weft_type_is(const WeftType *type, const WeftTypeDef *def) {
  return type->kind == WEFT_TYPE_CUSTOM && type->custom.def == def;
}

static inline const WeftAttr *weft_type_param(const WeftType *type, size_t index) {
  return type->custom.params.items[index];
}

bool weft_types_equal(WeftTypes a, WeftTypes b);

// Shapes. Here a type that is not shaped counts as its own element, with rank 0, so that one piece
// of code serves scalars and tensors.

static inline const WeftType *weft_type_element(const WeftType *type) {
  return weft_type_is_shaped(type) ? type->element : type;
}

static inline WeftInts weft_type_shape(const WeftType *type) {
  WeftInts none = {NULL, 0};
  return weft_type_is_shaped(type) ? type->shaped.shape : none;
}

static inline size_t weft_type_rank(const WeftType *type) { return weft_type_shape(type).count; }

// The size of an axis, or WEFT_DYNAMIC.
static inline int64_t weft_type_size(const WeftType *type, size_t axis) {
  return type->shaped.shape.items[axis];
}

// Whether the rank and all sizes are known.
bool weft_type_is_static(const WeftType *type);
// The number of `?` sizes.
size_t weft_type_count_dynamic(const WeftType *type);
// The product of the sizes, or WEFT_DYNAMIC if one is unknown or the product overflows.
int64_t weft_type_count_elements(const WeftType *type);
// The bytes that one element takes in dense data: whole bytes, so 1 for i1.
size_t weft_type_element_bytes(const WeftType *type);
// Whether the two could have the same shape at run time.
bool weft_type_shapes_compatible(const WeftType *a, const WeftType *b);

// The same container (or none) around another element.
const WeftType *weft_type_with_element(const WeftType *type, const WeftType *element);
// The same kind of shaped type with another shape. A memref gets the identity layout.
const WeftType *weft_type_with_shape(const WeftType *type, WeftInts shape);

// Fills a ranked memref's strides, one for each axis, and its offset, in elements; any may be
// WEFT_DYNAMIC, and `offset` may be NULL. Returns false if the layout is neither the identity nor
// `strided<...>`.
bool weft_type_strides(const WeftType *memref, int64_t *strides, int64_t *offset);
// Those of the identity layout: WEFT_DYNAMIC before a dynamic size, or on overflow.
void weft_row_major_strides(WeftInts shape, int64_t *strides);

WEFT_END_DECLS

#endif
