// Attributes: the constant data of ops. Like types, they are interned: immutable, equal only if
// their pointers are, and alive as long as their context. Constructors copy their arguments, are
// thread-safe and cannot fail.
#ifndef WEFT_ATTRS_H
#define WEFT_ATTRS_H

#include <weft/affine.h>
#include <weft/location.h>
#include <weft/types.h>

WEFT_BEGIN_DECLS

typedef struct WeftAttrDef WeftAttrDef;

typedef enum WeftAttrKind {
  WEFT_ATTR_UNIT,
  WEFT_ATTR_INTEGER, // `true` and `false` are of type i1
  WEFT_ATTR_FLOAT,
  WEFT_ATTR_STRING,
  WEFT_ATTR_TYPE,
  WEFT_ATTR_ARRAY,
  WEFT_ATTR_DICT,
  WEFT_ATTR_SYMBOL_REF,
  WEFT_ATTR_DENSE_ARRAY, // array<i64: 1, 2>
  WEFT_ATTR_DENSE,       // dense<...> of integers, floats or complex numbers
  WEFT_ATTR_DENSE_STRINGS,
  WEFT_ATTR_DENSE_RESOURCE,
  WEFT_ATTR_SPARSE,
  WEFT_ATTR_AFFINE_MAP,
  WEFT_ATTR_AFFINE_SET,
  WEFT_ATTR_STRIDED,
  WEFT_ATTR_DISTINCT,
  WEFT_ATTR_OPAQUE, // of a dialect that is not registered
  WEFT_ATTR_CUSTOM, // defined by a WeftAttrDef
  WEFT_ATTR_LOC_UNKNOWN,
  WEFT_ATTR_LOC_RANGE, // a position is a range that ends where it starts
  WEFT_ATTR_LOC_NAME,
  WEFT_ATTR_LOC_CALL_SITE,
  WEFT_ATTR_LOC_FUSED,
} WeftAttrKind;

typedef struct WeftNamedAttr {
  const WeftAttr *name; // a string
  const WeftAttr *value;
} WeftNamedAttr;

typedef struct WeftNamedAttrs {
  const WeftNamedAttr *items;
  size_t count;
} WeftNamedAttrs;

// A blob that stands apart from the ops, at the end of a file. Whoever creates it fills in the
// data, which must live as long as the context, before other threads see it.
typedef struct WeftResource {
  WeftString name;
  const void *data; // NULL if the file does not define it
  size_t size;
  uint32_t alignment;
} WeftResource;

struct WeftAttr {
  WeftContext *context;
  WeftAttrKind kind;
  // The type of a number or of dense or sparse data; the element type of a dense array; the value
  // of a type attribute; what follows the colon of a string or an opaque attribute; else NULL.
  const WeftType *type;
  const void *print_cache; // the printer's, which reads and writes it atomically
  union {
    const uint64_t *words; // of an integer or a float, as in <weft/bigint.h>
    WeftString string;     // also ends in a zero byte
    WeftAttrs elements;    // of an array; of dense strings (just one if all are equal)
    WeftNamedAttrs dict;   // sorted by name
    WeftAttrs path;        // of a symbol reference @a::@b, as strings
    // Of a dense array or dense data: little-endian, row-major, weft_type_element_bytes each.
    struct {
      const void *data;
      size_t count; // of stored elements; 1 where all of dense data are equal
    } dense;
    const WeftResource *resource;
    struct {
      const WeftAttr *indices, *values; // both dense
    } sparse;
    struct {
      uint32_t num_dims, num_symbols;
      WeftAffineExprs exprs;   // a map's results or a set's constraints
      const bool *is_equality; // for each constraint: `== 0` rather than `>= 0`
    } affine;
    struct {
      WeftInts strides;
      int64_t offset;
    } strided;
    const WeftAttr *referenced; // by a distinct attribute
    struct {
      WeftString dialect, body; // #dialect<body>
    } opaque;
    struct {
      const WeftAttrDef *def;
      WeftAttrs params; // in the order of the table; NULL for an optional one that is absent
    } custom;
    struct {
      WeftLoc start;
      uint32_t end_line, end_column;
    } range;
    struct {
      const WeftAttr *name;
      WeftLoc child;
    } named;
    struct {
      WeftLoc callee, caller;
    } call_site;
    struct {
      const WeftLoc *locs;
      size_t count;
      const WeftAttr *metadata; // or NULL
    } fused;
  };
};

// Numbers

// An integer or index; `value` is truncated or sign-extended to the type. For a static shaped type,
// this and the functions below that take a value give dense data that repeats it.
const WeftAttr *weft_attr_int(const WeftType *type, int64_t value);
const WeftAttr *weft_attr_i64(WeftContext *ctx, int64_t value);
const WeftAttr *weft_attr_bool(WeftContext *ctx, bool value);
// Rounds `value` to the type.
const WeftAttr *weft_attr_float(const WeftType *type, double value);
// An integer or a float, as `type` says, from its words.
const WeftAttr *weft_attr_from_words(const WeftType *type, const uint64_t *words);
// An integer or a float from its bits.
const WeftAttr *weft_attr_from_bits(const WeftType *type, WeftBits bits);

// The low 128 bits of an integer or a float.
static inline WeftBits weft_attr_bits(const WeftAttr *attr) {
  return attr->type->width > 64 ? (WeftBits)attr->words[1] << 64 | attr->words[0] : attr->words[0];
}

// Sign-extends, unless the type is unsigned or i1. Of a wider integer it gives the low 64 bits.
static inline int64_t weft_attr_int_value(const WeftAttr *attr) {
  if (attr->type->signedness == WEFT_UNSIGNED || weft_type_is_i1(attr->type))
    return (int64_t)attr->words[0];
  return (int64_t)weft_bits_signed(attr->words[0], attr->type->width);
}

static inline bool weft_attr_bool_value(const WeftAttr *attr) { return attr->words[0] != 0; }

static inline double weft_attr_float_value(const WeftAttr *attr) {
  return weft_float_to_double(attr->type->format, weft_attr_bits(attr));
}

// Names and containers

const WeftAttr *weft_attr_unit(WeftContext *ctx);
const WeftAttr *weft_attr_string(WeftContext *ctx, WeftString text);
const WeftAttr *weft_attr_cstring(WeftContext *ctx, const char *text);
// "text" : type. The type `none` is the same as no type.
const WeftAttr *weft_attr_typed_string(WeftString text, const WeftType *type);
const WeftAttr *weft_attr_type(const WeftType *type);
const WeftAttr *weft_attr_array(WeftContext *ctx, WeftAttrs elements);
// @name, where `name` is a string attribute.
const WeftAttr *weft_attr_symbol_ref(const WeftAttr *name);
// @a::@b, where `path` holds at least one string attribute.
const WeftAttr *weft_attr_nested_symbol_ref(WeftAttrs path);

// The string attribute that a reference ends in.
static inline const WeftAttr *weft_attr_symbol_leaf(const WeftAttr *ref) {
  return ref->path.items[ref->path.count - 1];
}

// Entries may come in any order. Of those that share a name, the last counts.
const WeftAttr *weft_attr_dict(WeftContext *ctx, WeftNamedAttrs entries);
// Returns NULL if there is no such entry. `dict` may be NULL, which stands for an empty one.
const WeftAttr *weft_attr_dict_find(const WeftAttr *dict, WeftString name);
// `dict` (which may be NULL) with an entry set, or removed if `value` is NULL.
const WeftAttr *weft_attr_dict_with(const WeftAttr *dict, const WeftAttr *name,
                                    const WeftAttr *value);

// Dense data. Its type is a static shaped type.

const WeftAttr *weft_attr_dense_array(const WeftType *element, const void *data, size_t count);
// array<i64: ...>
const WeftAttr *weft_attr_ints(WeftContext *ctx, WeftInts ints);

static inline WeftInts weft_attr_ints_value(const WeftAttr *attr) {
  WeftInts ints = {(const int64_t *)attr->dense.data, attr->dense.count};
  return ints;
}

// `count` is the number of elements of the type, or 1 to repeat one element.
const WeftAttr *weft_attr_dense(const WeftType *type, const void *data, size_t count);
// The same without a copy: `data` is aligned to 8 bytes and lives as long as the context.
const WeftAttr *weft_attr_dense_adopt(const WeftType *type, const void *data, size_t count);
// Repeats an integer or float attribute. If `type` is not shaped, returns `scalar` itself.
const WeftAttr *weft_attr_splat(const WeftType *type, const WeftAttr *scalar);
// `strings` are string attributes: one for each element, or one for all.
const WeftAttr *weft_attr_dense_strings(const WeftType *type, WeftAttrs strings);
const WeftAttr *weft_attr_sparse(const WeftType *type, const WeftAttr *indices,
                                 const WeftAttr *values);
// Returns a new resource without data, which the context owns.
WeftResource *weft_resource_create(WeftContext *ctx, WeftString name);
const WeftAttr *weft_attr_dense_resource(const WeftType *type, const WeftResource *resource);

// The low 128 bits of an integer or float element of dense data (repeated or not) or a dense array.
WeftBits weft_attr_element_bits(const WeftAttr *attr, size_t index);
// The same element as an attribute.
const WeftAttr *weft_attr_element(const WeftAttr *attr, size_t index);
// The number that `attr` is, or that it repeats; else NULL. `attr` may be NULL.
const WeftAttr *weft_attr_as_splat(const WeftAttr *attr);

// The rest

const WeftAttr *weft_attr_affine_map(WeftContext *ctx, uint32_t num_dims, uint32_t num_symbols,
                                     WeftAffineExprs results);
const WeftAttr *weft_attr_affine_set(WeftContext *ctx, uint32_t num_dims, uint32_t num_symbols,
                                     WeftAffineExprs constraints, const bool *is_equality);
bool weft_attr_is_identity_map(const WeftAttr *attr);
const WeftAttr *weft_attr_strided(WeftContext *ctx, WeftInts strides, int64_t offset);
// Returns a new attribute, equal to no other, on each call.
const WeftAttr *weft_attr_distinct(const WeftAttr *referenced);
// `type` may be NULL.
const WeftAttr *weft_attr_opaque(WeftContext *ctx, WeftString dialect, WeftString body,
                                 const WeftType *type);
const WeftAttr *weft_attr_custom(WeftContext *ctx, const WeftAttrDef *def, WeftAttrs params);

static inline bool weft_attr_is(const WeftAttr *attr, const WeftAttrDef *def) {
  return attr->kind == WEFT_ATTR_CUSTOM && attr->custom.def == def;
}

static inline const WeftAttr *weft_attr_param(const WeftAttr *attr, size_t index) {
  return attr->custom.params.items[index];
}

static inline bool weft_attr_is_location(const WeftAttr *attr) {
  return attr->kind >= WEFT_ATTR_LOC_UNKNOWN;
}

// Says what is wrong with an attribute whose parts are valid, or returns NULL if nothing is.
const char *weft_attr_problem(const WeftAttr *attr);

WEFT_END_DECLS

#endif
